#include <optional>

#include "formats/error.h"
#include "validation/monitors.h"
#include "validation/truth_report.h"

namespace pixtrack {
namespace {

namespace fs = std::filesystem;

TruthFile openTruth(const fs::path& path, size_t events) {
  if (!fs::exists(path)) throw Error("--truth needs {}, which only the samples of `generate` have", path.string());
  TruthFile file(path);
  if (file.size() != events) {
    throw Error("{} does not match raw.bin: it has {} events, not {}", path.string(), file.size(), events);
  }
  return file;
}

class TruthComparison : public Monitor {
 public:
  TruthComparison(const fs::path& directory, int64_t events, const fs::path& file, const Ranks& ranks)
      : truth_(openTruth(directory / "truth.bin", events)) {
    if (ranks.rank() == 0) json_.emplace(file);
  }

  void addPlugin(Registry& registry) override {
    registry.add("truth", [this](const Event& event, const Setup& setup, const Hits& hits, const Tracks& tracks,
                                 const Fits& fits, const Qualities& qualities, const Vertices& vertices,
                                 const TrackVertices& trackVertices) {
      if (event.warmup) return;
      performance_.add(truth_[event.indexInFile], {hits, tracks, fits, qualities, vertices, trackVertices},
                       setup.conditions.layout);
    });
  }

  void finish(Ranks& ranks, Report& report) override {
    performance_.sumOver(ranks);
    if (!json_) return;
    report.text += truthTables(performance_);
    json_->write(truthJson(performance_));
    report.files.push_back(&*json_);
  }

 private:
  TruthFile truth_;
  TruthPerformance performance_;
  std::optional<OutputFile> json_;
};

}  // namespace

std::unique_ptr<Monitor> makeTruthComparison(const fs::path& directory, int64_t events, const fs::path& file,
                                             const Ranks& ranks) {
  return std::make_unique<TruthComparison>(directory, events, file, ranks);
}

}  // namespace pixtrack
