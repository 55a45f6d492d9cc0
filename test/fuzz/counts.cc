#include <cstring>

#include "formats/byte_writer.h"
#include "fuzz/fuzzer.h"
#include "validation/monitors.h"
#include "validation/small_event.h"

// The input is one event's three reference files, end to end. The event passes only if they hold its own counts.
namespace pixtrack::test {

std::string seed() {
  std::string bytes;
  append(bytes, std::array<uint32_t, 5>{4, 10, 7, 4, 1});
  return bytes;
}

void fuzz(const std::string& input) {
  const TemporaryFile digiClusters(input.substr(0, 12), "digicluster.bin");
  const TemporaryFile tracks(input.substr(std::min<size_t>(12, input.size()), 4), "tracks.bin");
  const TemporaryFile vertices(input.substr(std::min<size_t>(16, input.size())), "vertices.bin");
  const Report report = SmallEvent().showTo(*makeCountValidator(tracks.path.parent_path(), 1, ""));
  uint32_t expectedVertices = 0;
  std::memcpy(&expectedVertices, &input.at(16), sizeof expectedVertices);
  const bool matches = input.starts_with(seed().substr(0, 16)) && expectedVertices <= 2;
  expectNo(report.failed == matches ? "the verdict is wrong" : "");
}

}  // namespace pixtrack::test
