// Stands in for libnvidia-ml: two cards that draw a steady 100 W and 200 W. Only the second counts its energy.
#include <stdio.h>
#include <time.h>

enum { kNotSupported = 3 };
typedef long Card;

int nvmlDeviceGetCount_v2(unsigned* count) { return *count = 2, 0; }
int nvmlDeviceGetHandleByIndex_v2(unsigned index, Card* card) { return *card = index + 1, 0; }
int nvmlDeviceGetName(Card card, char* text, unsigned size) { return snprintf(text, size, "Card %ld", card) < 0; }
int nvmlDeviceGetUUID(Card card, char* text, unsigned size) { return snprintf(text, size, "GPU-%ldabc", card) < 0; }
int nvmlSystemGetDriverVersion(char* text, unsigned size) { return snprintf(text, size, "580.1") < 0; }
int nvmlDeviceGetPowerUsage(Card card, unsigned* milliwatts) { return *milliwatts = 100000 * card, 0; }
int nvmlDeviceGetTemperature(Card card, int sensor, unsigned* degrees) { return *degrees = 50, 0; }
int nvmlDeviceGetClockInfo(Card card, int clock, unsigned* megahertz) {
  return *megahertz = clock == 1 ? 1380 : 877, 0;
}
int nvmlDeviceGetUtilizationRates(Card card, unsigned* percents) { return percents[0] = 90, percents[1] = 10, 0; }
int nvmlDeviceGetComputeRunningProcesses_v3(Card card, unsigned* count, void* processes) { return *count = 0, 0; }

int nvmlDeviceGetTotalEnergyConsumption(Card card, unsigned long long* millijoules) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  *millijoules = 200000ull * now.tv_sec + now.tv_nsec / 5000;
  return card == 2 ? 0 : kNotSupported;
}
