#include "gpusim/trace/trace.h"

#include <algorithm>

namespace gpusim {

void finishWarps(BlockTrace& block, const Operation& barrier, const Operation& exit) {
  std::vector<size_t> passed;
  passed.reserve(block.warps.size());
  for (const auto& steps : block.warps) {
    passed.push_back(
        std::ranges::count_if(steps, [](const Step& step) { return step.operation->opcode == Opcode::BAR; }));
  }
  const size_t most = std::ranges::max(passed);
  for (size_t warp = 0; warp < passed.size(); ++warp) {
    std::vector<Step>& steps = block.warps[warp];
    steps.insert(steps.end(), most - passed[warp], {.operation = &barrier});
    steps.push_back({.operation = &exit, .active = kAllLanes});
    steps.shrink_to_fit();
  }
}

std::string_view nameOf(Opcode opcode) {
#define GPUSIM_CASE(name, number) \
  case Opcode::name:              \
    return #name;
  switch (opcode) { GPUSIM_OPCODES(GPUSIM_CASE) }
  return "?";
}

}  // namespace gpusim
