#include "program/timing.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <sstream>

namespace pixtrack {
namespace {

// A bin is the top of a float's bits: 128 bins for each doubling, from a nanosecond to three days.
constexpr int kDroppedBits = 16;
constexpr uint32_t kFirstBin = std::bit_cast<uint32_t>(1.0F) >> kDroppedBits;
constexpr uint32_t kBins = 48 * 128;

uint32_t binOf(Clock::duration latency) {
  const float nanoseconds = std::max(1.0F, std::chrono::duration<float, std::nano>(latency).count());
  return std::min((std::bit_cast<uint32_t>(nanoseconds) >> kDroppedBits) - kFirstBin, kBins - 1);
}

double microsecondsAtCentre(uint32_t bin) {
  return std::bit_cast<float>((bin + kFirstBin) << kDroppedBits | 1 << (kDroppedBits - 1)) / 1e3;
}

void add(std::vector<TimingSummary::Entry>& entries, const TimingSummary::Entry& part) {
  const auto same = [&](const auto& entry) { return entry.plugin == part.plugin && entry.kernel == part.kernel; };
  const auto entry = std::ranges::find_if(entries, same);
  if (entry == entries.end()) {
    entries.push_back(part);
  } else {
    entry->microseconds += part.microseconds;
  }
}

}  // namespace

LatencyHistogram::LatencyHistogram() : tally_(kBins) {}

decltype(Pass::onBatch) LatencyHistogram::filler() {
  return [share = tally_.share()](size_t events, Clock::duration latency) mutable { share[binOf(latency)] += events; };
}

Latency LatencyHistogram::total(Ranks& ranks) const {
  std::vector<uint64_t> upTo = tally_.total(ranks);
  std::partial_sum(upTo.begin(), upTo.end(), upTo.begin());
  if (upTo.back() == 0) return {};
  const auto percentile = [&](uint64_t percent) {
    return microsecondsAtCentre(std::ranges::lower_bound(upTo, (upTo.back() * percent + 99) / 100) - upTo.begin());
  };
  return {percentile(50), percentile(99), percentile(100)};
}

TimingSummary summarize(const std::vector<Timing>& timings, Latency latency, int64_t events, Ranks& ranks) {
  std::string mine;
  for (const Timing& timing : timings) mine += fmt::format("{}\t{}\t{} ", timing.plugin, timing.kernel, timing.seconds);

  TimingSummary summary{{}, {}, latency};
  for (const std::string& text : ranks.gather(mine)) {
    std::istringstream fields(text);
    for (Timing timing; std::getline(fields >> std::ws, timing.plugin, '\t') &&
                        std::getline(fields, timing.kernel, '\t') && fields >> timing.seconds;) {
      const double microseconds = timing.seconds * 1e6 / std::max<int64_t>(events, 1);
      add(summary.plugins, {timing.plugin, "", microseconds});
      if (!timing.kernel.empty()) add(summary.kernels, {timing.plugin, timing.kernel, microseconds});
    }
  }
  return summary;
}

std::string formatTiming(const TimingSummary& summary) {
  double total = 0;
  for (const auto& plugin : summary.plugins) total += plugin.microseconds;
  std::string text = fmt::format("{:<24}{:>14}{:>9}\n", "Timing", "us an event", "share");
  const auto addRow = [&](const std::string& name, double microseconds) {
    text += fmt::format(" {:<23}{:>14.3f}{:>8.1f}%\n", name, microseconds, total > 0 ? 100 * microseconds / total : 0);
  };
  for (const auto& plugin : summary.plugins) {
    addRow(plugin.plugin, plugin.microseconds);
    for (const auto& kernel : summary.kernels) {
      if (kernel.plugin == plugin.plugin) addRow("  " + kernel.kernel, kernel.microseconds);
    }
  }
  addRow("all", total);
  const Latency& latency = summary.latency;
  return text + fmt::format("Latency of an event: median {:.1f} us, 99th percentile {:.1f} us, largest {:.1f} us\n",
                            latency.median, latency.p99, latency.max);
}

}  // namespace pixtrack
