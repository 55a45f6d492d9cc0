#pragma once

#include <span>

#include "gpusim/machine/program.h"
#include "gpusim/trace/trace.h"

namespace gpusim {

/// The machine instructions that a kernel's PTX roughly becomes, each with a PC of its own.
class Lowering {
 public:
  explicit Lowering(const Kernel& kernel);

  /// What is issued for an instruction, apart from its accesses to memory.
  std::span<const Operation> issued(const Instruction& instruction, bool enabled) const;
  /// Null where a GPU uses registers instead.
  const Operation* access(const Instruction& instruction, Space space) const;
  const Operation& barrier() const { return operations_.end()[-2]; }
  const Operation& exit() const { return operations_.back(); }

 private:
  struct Range {
    uint32_t begin = 0;
    uint32_t end = 0;
    bool accesses = false;
  };

  void lower(const Function& function);
  Operation& append(Opcode opcode);

  std::vector<Operation> operations_;
  std::vector<Range> ranges_;  // by the instruction's id
  int registers_ = 0;
};

}  // namespace gpusim
