#pragma once

#include <memory>
#include <string_view>

#include "gpusim/machine/program.h"

namespace gpusim {

class Block;
struct Grid;

/// One call of a function by some lanes.
struct Frame {
  const Function* function = nullptr;
  Frame* caller = nullptr;
  uint32_t callPc = 0;
  int depth = 0;
  int number = 0;  ///< among the frames of its warp
  Mask lanes = 0;  ///< that have yet to return
  uint64_t stackOffset = 0;
  std::vector<Storage> registers;
};

/// Lanes that stand at the same instruction.
struct Path {
  Frame* frame = nullptr;
  uint32_t pc = 0;
  Mask lanes = 0;

  const Instruction& instruction() const { return frame->function->code[pc]; }
  bool meets(const Path& other) const { return frame == other.frame && pc == other.pc; }
};

/// 32 threads. Of the paths that they split into, the deepest call and then the lowest instruction runs first.
class Warp {
 public:
  Warp(Block& block, int index);

  void start();
  /// Runs until all lanes finish or wait at a barrier, or else until loops use up the fuel, and then returns true.
  bool run(int fuel);
  bool finished() const { return live_ == 0; }
  std::span<const Path> waiting() const { return waiting_; }
  /// The lanes of a waiting path that give `true` to a reducing barrier.
  Mask votes(const Path& path);
  void passBarrier();

  template <class T>
  const Stored<T>* read(const Operand& operand) const {
    return reinterpret_cast<const Stored<T>*>(banks_[operand.constant] + operand.offset);
  }
  template <class T>
  Stored<T>* target(const Operand& operand) {
    return reinterpret_cast<Stored<T>*>(banks_[0] + operand.offset);
  }
  template <class T>
  [[gnu::always_inline]] void write(const Operand& operand, const T* values, Mask mask) {
    T* to = target<T>(operand);
    mask == kAllLanes ? copyLanes(to, values) : select(to, mask, values, to);
  }
  template <class T>
  void broadcast(const Operand& operand, T value, Mask mask) {
    alignas(32) Lanes<T> values;
    values.fill(value);
    write(operand, values.data(), mask);
  }
  Mask predicate(const Operand& operand) const { return *read<Mask>(operand) ^ -Mask(operand.negated); }
  void setPredicate(const Operand& operand, Mask value, Mask mask) {
    Mask& to = *target<Mask>(operand);
    to = (to & ~mask) | (value & mask);
  }
  /// One lane of an operand of either width.
  uint64_t bits(const Operand& operand, int lane) const {
    return operand.width == 8 ? read<uint64_t>(operand)[lane] : read<uint32_t>(operand)[lane];
  }
  void setBits(const Operand& operand, int lane, uint64_t value) {
    if (operand.width == 8) target<uint64_t>(operand)[lane] = value;
    if (operand.width == 4) target<uint32_t>(operand)[lane] = value;
  }

  const Kernel& kernel() const;
  const Frame& frame() const { return *frame_; }
  Mask live() const { return live_; }
  /// A lane's part of a slot in the current frame.
  std::byte* local(int lane, Slot slot) { return &stack[stackAt(*frame_, lane) + slot.offset]; }
  void markWritten(int lane, Slot slot);

  /// Notes a look at memory that the warp may be spinning on, which shortens its turn.
  void poll();
  void noteStore(const Instruction& store, Mask lanes) {
    lastStore_ = &store;
    lastStoreLanes_ = lanes;
  }
  std::string describe(const Instruction& instruction, int lane) const;
  [[noreturn]] void fault(const Instruction& instruction, int lane, std::string_view problem) const;

  Block& block;
  Grid& grid;
  const int index;
  std::array<Lanes<uint32_t>, 3> threadIndex{};
  std::vector<std::byte> stack;  ///< lane after lane
  std::vector<uint8_t> stackShadow;

 private:
  template <bool kObserved>
  void follow(Path path);
  void steer(Path path, const Instruction& instruction, Mask enabled);
  void schedule(Path path);
  void wait(Path path);
  void enter(Frame& frame);
  void issue(const Instruction& instruction, Mask active, Mask enabled);
  void gather(Path path, const Instruction& instruction);
  Mask readyLanes(const Instruction& instruction, Mask lanes, Mask present) const;
  bool resolveWaits();
  void resume(Path path);
  void relieveStarvedLanes();
  void call(Path path, const Instruction& instruction);
  void leave(Path path);
  void exit(Mask lanes);
  Frame& openFrame(const Function& function, const Path& from);
  void pass(std::span<const Slot> to, const Frame& toFrame, std::span<const Slot> from, const Frame& fromFrame,
            Mask lanes);
  uint64_t stackAt(const Frame& frame, int lane) const { return lane * stackBytes_ + frame.stackOffset; }

  std::array<std::byte*, 2> banks_{};  // the registers and the constants
  Frame* frame_ = nullptr;
  uint64_t stackBytes_;
  Mask threads_ = 0;
  Mask live_ = 0;
  int fuel_ = 0;
  int starvation_ = 0;
  std::vector<Path> ready_;    // the next to run is last
  std::vector<Path> waiting_;  // for other lanes or at a barrier
  std::vector<Path> resting_;  // set aside while they spin
  std::vector<std::unique_ptr<Frame>> frames_;
  const Instruction* lastStore_ = nullptr;
  Mask lastStoreLanes_ = 0;
};

}  // namespace gpusim
