#include "program/machine.h"

#include <fcntl.h>
#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

#include "program/text.h"

namespace pixtrack {
namespace {

namespace fs = std::filesystem;

/// What follows the colon on the first line that starts with `name`.
std::string procField(const fs::path& path, std::string_view name) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(name)) return std::string(trimmed(line.substr(line.find(':') + 1)));
  }
  return {};
}

/// The lowest limit of `group` and its parents.
size_t groupLimit(const fs::path& mount, fs::path group, const char* fileName) {
  size_t lowest = SIZE_MAX;
  for (group = group.relative_path();; group = group.parent_path()) {
    if (size_t limit = 0; std::ifstream(mount / group / fileName) >> limit) lowest = std::min(lowest, limit);
    if (group.empty()) return lowest;
  }
}

std::atomic<bool> interrupted = false;
std::atomic<int> firstSignal = 0;
std::atomic<Clock::time_point> firstSignalTime;

// Some launchers send one request twice, to the process and to its group.
void onInterrupt(int signal) {
  if (int none = 0; firstSignal.compare_exchange_strong(none, signal)) {
    firstSignalTime = Clock::now();
    interrupted = true;
  } else if (interrupted && Clock::now() - firstSignalTime.load() > std::chrono::seconds(1)) {
    _exit(128 + signal);
  }
}

}  // namespace

int usableCores() { return tbb::info::default_concurrency(); }

Parallel tbbThreads(int threads) {
  auto limit = std::make_shared<tbb::global_control>(tbb::global_control::max_allowed_parallelism, threads);
  auto arena = std::make_shared<tbb::task_arena>(threads);
  return [limit, arena](int tasks, const std::function<void(int)>& task) {
    arena->execute([&] { tbb::parallel_for(0, tasks, task, tbb::simple_partitioner()); });
  };
}

size_t availableHostMemory(const fs::path& root) {
  const std::string kilobytes = procField(root / "proc/meminfo", "MemAvailable");
  size_t available = kilobytes.empty() ? sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) : std::stoull(kilobytes) << 10;
  const fs::path mount = root / "sys/fs/cgroup";
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, group;
       std::getline(groups, id, ':') && std::getline(groups, controllers, ':') && std::getline(groups, group);) {
    if (controllers.empty()) available = std::min(available, groupLimit(mount, group, "memory.max"));
    if (controllers == "memory") {
      available = std::min(available, groupLimit(mount / "memory", group, "memory.limit_in_bytes"));
    }
  }
  return available;
}

std::string hostName() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string processorName() { return procField("/proc/cpuinfo", "model name"); }

void makeFailedWritesErrors() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // An output file would otherwise take a closed stream's number, and with it the messages.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
}

const std::atomic<bool>& catchInterrupts() {
  struct sigaction action{};
  action.sa_handler = onInterrupt;
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
  return interrupted;
}

int interruptedStatus() { return 128 + (interrupted ? firstSignal.load() : SIGINT); }

}  // namespace pixtrack
