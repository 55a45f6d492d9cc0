#include "program/run_record.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "program/machine.h"

namespace pixtrack {
namespace {

using Json = nlohmann::ordered_json;

Json toJson(const TimingSummary& timing) {
  Json plugins = Json::array(), kernels = Json::array();
  for (const auto& entry : timing.plugins) {
    plugins.push_back({{"name", entry.plugin}, {"microseconds", entry.microseconds}});
  }
  for (const auto& entry : timing.kernels) {
    kernels.push_back({{"name", entry.kernel}, {"plugin", entry.plugin}, {"microseconds", entry.microseconds}});
  }
  const auto [median, p99, max] = timing.latency;
  return {{"plugins", plugins}, {"kernels", kernels}, {"latency", {{"median", median}, {"p99", p99}, {"max", max}}}};
}

}  // namespace

std::string toJson(const RunRecord& record) {
  Json result = {
      {"hostname", hostName()},
      {"threads", record.threads},
      {"streams", record.streams},
      {"events", record.events},
      {"throughput", record.throughput()},
      {"cpueff", record.cpuPercent},
      {"seconds", record.seconds},
      {"startTime", record.startTime},
      {"stopTime", record.startTime + record.seconds},
      {"backend", record.gpus.empty() ? "cpu" : "cuda"},
      {"description", record.backendDescription},
      {"batchSize", record.batchSize},
      {"ranks", record.ranks},
      {"version", PIXTRACK_VERSION},
      {"hardware", {{"cpu", processorName()}, {"gpus", record.gpus}}},
      {"data",
       {{"path", record.data.path.string()},
        {"description", record.data.description},
        {"events", record.eventsInFile},
        {"checksum", fmt::format("{:016x}", record.checksum)}}},
      {"refused", record.refused},
  };
  if (!record.digest.empty()) result["digest"] = record.digest;
  for (const auto& [name, total] : record.statistics) result["statistics"][name] = total;
  if (record.timing) result["timing"] = toJson(*record.timing);
  const Json file = {{"program", record.program},
                     {"args", fmt::format("{}", fmt::join(record.arguments, " "))},
                     {"results", Json::array({result})}};
  // A path need not be valid UTF-8.
  return file.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace pixtrack
