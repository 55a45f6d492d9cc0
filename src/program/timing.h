#pragma once

#include <string>
#include <vector>

#include "framework/stream.h"
#include "framework/tally.h"
#include "program/event_loop.h"

namespace pixtrack {

/// In microseconds, to within half a percent.
struct Latency {
  double median = 0, p99 = 0, max = 0;
};

/// Counts latencies in narrow bins, so that its memory does not grow with the job.
class LatencyHistogram {
 public:
  LatencyHistogram();

  decltype(Pass::onBatch) filler();
  Latency total(Ranks& ranks) const;

 private:
  Tally tally_;
};

/// Mean times an event.
struct TimingSummary {
  struct Entry {
    std::string plugin, kernel;
    double microseconds = 0;
  };
  std::vector<Entry> plugins, kernels;  ///< a GPU plugin's time is that of its kernels
  Latency latency;
};

/// Adds up the `timings` of all streams and ranks, which saw `events` events in all.
TimingSummary summarize(const std::vector<Timing>& timings, Latency latency, int64_t events, Ranks& ranks);

std::string formatTiming(const TimingSummary& summary);

}  // namespace pixtrack
