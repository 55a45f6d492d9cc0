#include <fmt/core.h>

#include "formats/products.h"
#include "framework/tally.h"
#include "validation/monitors.h"

namespace pixtrack {
namespace {

constexpr int kTypes = kRawErrorEnd - kFirstStatusWord;

std::string_view describe(int type) {
  switch (type) {
    case kWrongFedId:
      return "wrong FED id in the header";
    case kMissingTrailer:
      return "missing trailer";
    case kWrongLength:
      return "wrong length in the trailer";
    case kNoSuchLink:
      return "no such link; word skipped";
    case kNoSuchChip:
      return "no such chip; word skipped";
    case kNoSuchPixel:
      return "no such pixel; word skipped";
    case kFailedCrc:
      return "failed CRC; FED skipped";
    default:
      return "status word; skipped";
  }
}

class RawErrorCounter : public Monitor {
 public:
  void addPlugin(Registry& registry) override {
    registry.add("rawErrors", [share = tally_.share()](const Event& event, const DigiCounts& digis) mutable {
      const std::span counters = share.counters();
      if (event.warmup) return;
      for (int type = 0; type < kTypes; ++type) counters[type] += digis.errors[type];
    });
  }

  void finish(Ranks& ranks, Report& report) override {
    std::string lines;
    uint64_t all = 0;
    for (int type = kFirstStatusWord; const uint64_t count : tally_.total(ranks)) {
      if (count > 0) {
        lines += fmt::format(" type {} ({}): {}\n", type, describe(type), count);
        report.statistics.emplace_back(fmt::format("rawErrors{}", type), count);
      }
      all += count;
      ++type;
    }
    report.statistics.emplace_back("rawErrors", all);
    report.text += fmt::format("Raw-data errors: {}\n{}", all, lines);
  }

 private:
  Tally tally_{kTypes};
};

}  // namespace

std::unique_ptr<Monitor> makeRawErrorCounter() { return std::make_unique<RawErrorCounter>(); }

}  // namespace pixtrack
