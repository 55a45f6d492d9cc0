#include "formats/truth.h"

#include "fuzz/fuzzer.h"
#include "support/temporary_folder.h"

// The input is a truth.bin. If it is accepted, writing it again must give the same bytes.
namespace pixtrack::test {

std::string seed() { return truthBytes({{{0, 0, 1}}, {{0.3F, 1, 0.5F, 0, 2}}, {{3, 10, 20}, {100, -5, 7}}}); }

void fuzz(const std::string& input) {
  const TemporaryFolder folder;
  const TruthFile truth(folder.write("truth.bin", input));
  std::string again;
  for (size_t event = 0; event < truth.size(); ++event) again += truthBytes(truth[event]);
  expectNo(again == input ? "" : "the file was not read as it was written");
}

}  // namespace pixtrack::test
