// A program with its own event loop:  ./reconstruct DATA_DIRECTORY

#include <fmt/core.h>

#include <fstream>

#include "formats/conditions_files.h"
#include "formats/files.h"
#include "formats/raw_file.h"
#include "serial/reconstructor.h"

using namespace pixtrack;

int main(int argc, char** argv) try {
  const std::filesystem::path directory = argc > 1 ? argv[1] : "data/sample";
  const Setup setup{.conditions = readConditions(directory)};
  Reconstructor reconstruct(setup);

  uint64_t bytesLeft = fileSize(directory / "raw.bin");
  std::ifstream file(directory / "raw.bin", std::ios::binary);
  for (RawEvents events; bytesLeft > 0; events.clear()) {
    events.read(file, bytesLeft);
    const Reconstruction& found = reconstruct(events[0]);
    fmt::print("{} hits, {} tracks, {} vertices\n", found.hits.size, found.tracks.size, found.vertices.size);
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "reconstruct: {}\n", error.what());
  return 1;
}
