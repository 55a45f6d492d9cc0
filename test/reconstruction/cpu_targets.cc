#include "reconstruction/fixture.h"
#include "serial/backend.h"

namespace pixtrack::test {

std::vector<Target> targets() {
  std::vector<Target> all;
  for (const std::string& name : usableInstructionSets())
    all.push_back({name, [name] { return makeCpuBackend(name); }});
  return all;
}

}  // namespace pixtrack::test
