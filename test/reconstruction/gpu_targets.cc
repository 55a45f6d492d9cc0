#include "cuda/backend.h"
#include "reconstruction/fixture.h"

namespace pixtrack::test {

std::vector<Target> targets() {
  return {{"single events, plain launches", [] { return makeCudaBackend({.batchSize = 1, .graph = false}); }},
          {"batches, as a graph", [] { return makeCudaBackend({.batchSize = 4, .graph = true}); }}};
}

}  // namespace pixtrack::test
