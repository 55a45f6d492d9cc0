#include <algorithm>
#include <charconv>

#include "formats/error.h"
#include "formats/products.h"
#include "validation/float_text.h"
#include "validation/monitors.h"
#include "validation/ordered_writer.h"

namespace pixtrack {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 4> kHeaders{
    "event,modules,digis,clusters,tracks,good_tracks,vertices\n",
    "event,hit,module,x_local,y_local,var_x,var_y,x,y,z,r,iphi,charge,size_x,size_y\n",
    "event,track,quality,n_hits,hit0,hit1,hit2,hit3,hit4,phi,tip,q_over_pt,cot_theta,zip,pt,eta,chi2,var_phi,"
    "cov_phi_tip,cov_phi_qpt,var_tip,cov_tip_qpt,var_qpt,var_cot,cov_cot_zip,var_zip,vertex\n",
    "event,vertex,z,weight,chi2,ndof,pt2\n"};

constexpr std::array<std::string_view, 3> kQualityNames{"bad", "duplicate", "loose"};

/// One event's rows of one file, in a buffer that is kept for the next event.
class Rows {
 public:
  void clear() { size_ = 0; }
  std::string_view text() const { return {buffer_.data(), size_}; }

  template <class... T>
  void cells(T... values) {
    const size_t room = size_ + sizeof...(T) * kLongestCell;
    if (room > buffer_.size()) buffer_.resize(room + room / 2);
    char* end = buffer_.data() + size_;
    ((end = put(end, values), *end++ = ','), ...);
    size_ = end - buffer_.data();
  }

  /// Adds the last cells of a row.
  void row(auto... values) {
    cells(values...);
    buffer_[size_ - 1] = '\n';
  }

 private:
  static constexpr size_t kLongestCell = kFloatRoom;

  static char* put(char* to, std::string_view text) { return std::ranges::copy(text, to).out; }
  static char* put(char* to, float number) { return writeFloat(to, number); }
  static char* put(char* to, auto number) { return std::to_chars(to, to + kLongestCell, number).ptr; }

  std::vector<char> buffer_;
  size_t size_ = 0;
};

class CsvPlugin {
 public:
  explicit CsvPlugin(OrderedWriter& writer) : writer_(&writer) {}

  void operator()(const Event& event, const DigiCounts& digis, const Hits& hits, const Tracks& tracks, const Fits& fits,
                  const Qualities& qualities, const Vertices& vertices, const TrackVertices& owners) {
    if (event.warmup) return;
    for (Rows* rows : {&counts_, &hits_, &tracks_, &vertices_}) rows->clear();
    const auto good = std::count(qualities.quality, qualities.quality + tracks.size, Quality::kLoose);
    counts_.row(event.number, digis.modules, digis.digis, digis.clusters, tracks.size, good, vertices.size);
    for (int32_t hit = 0; hit < hits.size; ++hit) {
      hits_.row(event.number, hit, hits.module[hit], hits.xLocal[hit], hits.yLocal[hit], hits.varX[hit], hits.varY[hit],
                hits.x[hit], hits.y[hit], hits.z[hit], hits.r[hit], hits.iphi[hit], hits.charge[hit], hits.sizeX[hit],
                hits.sizeY[hit]);
    }
    addTracks(event, tracks, fits, qualities, owners);
    for (int32_t vertex = 0; vertex < vertices.size; ++vertex) {
      vertices_.row(event.number, vertex, vertices.z[vertex], vertices.weight[vertex], vertices.chi2[vertex],
                    vertices.ndof[vertex], vertices.pt2[vertex]);
    }
    writer_->write(event.number, std::array{counts_.text(), hits_.text(), tracks_.text(), vertices_.text()});
  }

 private:
  struct TrackKey {
    std::array<int32_t, kMaxTrackHits> hits;
    int32_t track;
  };

  void addTracks(const Event& event, const Tracks& tracks, const Fits& fits, const Qualities& qualities,
                 const TrackVertices& owners) {
    order_.resize(tracks.size);
    for (int32_t track = 0; track < tracks.size; ++track) {
      order_[track].track = track;
      for (int index = 0; index < kMaxTrackHits; ++index) order_[track].hits[index] = tracks.hit[index][track];
    }
    std::ranges::sort(order_, {}, &TrackKey::hits);

    const auto values = fits.values();
    for (int32_t number = 0; const auto& [hits, track] : order_) {
      tracks_.cells(event.number, number++, kQualityNames[static_cast<int>(qualities.quality[track])],
                    int{tracks.nHits[track]}, hits[0], hits[1], hits[2], hits[3], hits[4]);
      const int32_t fit = tracks.fit[track];
      const bool fitted = fit != kNone && fits.status[fit] != FitStatus::kFailed;
      for (const float* column : values) fitted ? tracks_.cells(column[fit]) : tracks_.cells(std::string_view());
      tracks_.row(owners.vertex[track]);
    }
  }

  OrderedWriter* writer_;
  Rows counts_, hits_, tracks_, vertices_;
  std::vector<TrackKey> order_;
};

std::array<fs::path, 4> pathsIn(const fs::path& directory) {
  std::error_code error;
  fs::create_directories(directory, error);
  if (error) throw Error("cannot make the folder {}: {}", directory.string(), error.message());
  return {directory / "counts.csv", directory / "hits.csv", directory / "tracks.csv", directory / "vertices.csv"};
}

class CsvOutput : public Monitor {
 public:
  // The headers take the place of the event before the first.
  CsvOutput(const fs::path& directory, int64_t firstEvent) : writer_(pathsIn(directory), firstEvent - 1) {
    writer_.write(firstEvent - 1, kHeaders);
  }

  void addPlugin(Registry& registry) override { registry.add("output", CsvPlugin(writer_)); }
  void skip(const Event& event) override { writer_.write(event.number, {}); }
  void cancel() override { writer_.cancel(); }
  void finish(Ranks& /*ranks*/, Report& report) override {
    for (OutputFile& file : writer_.files()) report.files.push_back(&file);
  }

 private:
  OrderedWriter writer_;
};

}  // namespace

std::unique_ptr<Monitor> makeCsvOutput(const fs::path& directory, int64_t firstEvent) {
  return std::make_unique<CsvOutput>(directory, firstEvent);
}

}  // namespace pixtrack
