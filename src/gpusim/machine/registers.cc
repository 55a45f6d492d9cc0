// nvcc names thousands of registers in a kernel. Sharing their room keeps a warp's state in the host's cache.

#include <algorithm>
#include <numeric>
#include <queue>

#include "gpusim/machine/program.h"

namespace gpusim {
namespace {

struct Life {
  uint32_t first = ~0u;
  uint32_t last = 0;
  std::vector<uint32_t> reads;
  std::vector<uint32_t> writes;

  void include(uint32_t pc) {
    first = std::min(first, pc);
    last = std::max(last, pc);
  }
};

template <class Visit>
void forRegisters(Instruction& instruction, Visit visit) {
  if (!instruction.guard.constant) visit(instruction.guard, false);
  for (Operand& operand : std::span(instruction.in.data(), instruction.inputs)) {
    if (!operand.constant) visit(operand, false);
  }
  for (Operand& operand : std::span(instruction.out.data(), instruction.outputs)) visit(operand, true);
}

/// The control-flow graph. Each instruction belongs to the run that begins at the last branch target before it.
struct Flow {
  std::vector<std::vector<uint32_t>> comesFrom;
  std::vector<uint32_t> runStart;

  explicit Flow(const Function& function) : comesFrom(function.code.size()), runStart(function.code.size()) {
    const auto& code = function.code;
    for (uint32_t pc = 0; pc < code.size(); ++pc) {
      if (code[pc].control == Control::kBranch) comesFrom[code[pc].immediate].push_back(pc);
      if (code[pc].control != Control::kTableBranch) continue;
      for (uint32_t target : function.branchTables[code[pc].immediate]) comesFrom[target].push_back(pc);
    }
    for (uint32_t pc = 1; pc < code.size(); ++pc) {
      const Control before = code[pc - 1].control;
      const bool leaves = before == Control::kBranch || before == Control::kReturn || before == Control::kExit;
      runStart[pc] = comesFrom[pc].empty() ? runStart[pc - 1] : pc;
      if (runStart[pc] == pc && (!leaves || code[pc - 1].guarded)) comesFrom[pc].push_back(pc - 1);
    }
  }
};

/// Walks back from each read to the writes that it may see.
void extendOverLoops(std::vector<Life>& lives, const Flow& flow) {
  std::vector<const Life*> liveAtStart(flow.runStart.size());
  for (Life& life : lives) {
    std::vector<uint32_t> pending = std::move(life.reads);
    while (!pending.empty()) {
      const uint32_t pc = pending.back();
      pending.pop_back();
      const uint32_t start = flow.runStart[pc];
      life.include(pc);
      const auto write = std::ranges::lower_bound(life.writes, start);
      if ((write != life.writes.end() && *write < pc) || liveAtStart[start] == &life) continue;
      liveAtStart[start] = &life;
      life.include(start);
      for (uint32_t from : flow.comesFrom[start]) {
        if (!std::ranges::binary_search(life.writes, from)) pending.push_back(from);
      }
    }
  }
}

}  // namespace

void placeRegisters(Function& function, std::span<const uint8_t> widths) {
  std::vector<Life> lives(widths.size());
  for (uint32_t pc = 0; pc < function.code.size(); ++pc) {
    forRegisters(function.code[pc], [&](const Operand& operand, bool written) {
      Life& life = lives[operand.offset];
      life.include(pc);
      if (!written) life.reads.push_back(pc);
      if (written && !function.code[pc].guarded) life.writes.push_back(pc);
    });
  }
  extendOverLoops(lives, Flow(function));

  std::vector<uint32_t> order(lives.size()), offsets(lives.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](uint32_t index) { return std::pair(lives[index].first, index); });
  using Tenant = std::pair<uint32_t, uint32_t>;  // the last use, and the offset
  std::map<uint8_t, std::priority_queue<Tenant, std::vector<Tenant>, std::greater<>>> rooms;
  for (uint32_t index : order) {
    if (lives[index].first > lives[index].last) continue;
    auto& tenants = rooms[widths[index]];
    if (!tenants.empty() && tenants.top().first < lives[index].first) {
      offsets[index] = tenants.top().second;
      tenants.pop();
    } else {
      offsets[index] = function.registerBytes;
      function.registerBytes += std::max<uint32_t>(widths[index] * kLanes, sizeof(Storage));
    }
    tenants.emplace(lives[index].last, offsets[index]);
  }
  for (Instruction& instruction : function.code) {
    forRegisters(instruction, [&](Operand& operand, bool) { operand.offset = offsets[operand.offset]; });
  }
}

}  // namespace gpusim
