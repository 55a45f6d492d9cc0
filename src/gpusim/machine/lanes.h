#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace gpusim {

inline constexpr int kLanes = 32;

/// Bit i stands for lane i.
using Mask = uint32_t;
inline constexpr Mask kAllLanes = ~Mask(0);

template <class T>
using Lanes = std::array<T, kLanes>;

/// Registers narrower than 32 bits take 32, of which the upper ones mean nothing.
template <class T>
using Stored = std::conditional_t<(sizeof(T) < 4), uint32_t, T>;

template <class T>
using Bits = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;

/// A table, because compilers vectorise a look-up better than a shift by the lane.
template <class T>
inline constexpr Lanes<T> kLaneBit = [] {
  Lanes<T> bits{};
  for (int lane = 0; lane < kLanes; ++lane) bits[lane] = T(1) << lane;
  return bits;
}();

constexpr Mask laneBit(int lane) { return Mask(1) << lane; }
constexpr int firstLane(Mask mask) { return std::countr_zero(mask); }
constexpr uint64_t roundUp(uint64_t value, uint64_t step) { return (value + step - 1) / step * step; }

template <class Visit>
[[gnu::always_inline]] inline void forLanes(Mask mask, Visit visit) {
  for (; mask; mask &= mask - 1) visit(firstLane(mask));
}

/// The lanes that pass a test on values of type T.
template <class T, class Test>
[[gnu::always_inline]] inline Mask lanesWhere(Test test) {
  Bits<T> mask = 0;
  for (int lane = 0; lane < kLanes; ++lane) mask |= -Bits<T>(test(lane)) & kLaneBit<Bits<T>>[lane];
  return mask;
}

// Left to themselves, compilers move these few vectors through the stack in halves.
template <class T>
struct Chunk {
  using Vector [[gnu::vector_size(32), gnu::aligned(4), gnu::may_alias]] = Bits<T>;
  static constexpr int kLanes = 32 / sizeof(T);

  static Vector& at(T* lanes) { return *reinterpret_cast<Vector*>(lanes); }
  static const Vector& at(const T* lanes) { return *reinterpret_cast<const Vector*>(lanes); }
};

template <class T>
[[gnu::always_inline]] inline void copyLanes(T* to, const T* from) {
  using C = Chunk<T>;
  for (int lane = 0; lane < kLanes; lane += C::kLanes) C::at(to + lane) = C::at(from + lane);
}

/// to[i] = bit i of mask ? chosen[i] : other[i]
template <class T>
[[gnu::always_inline]] inline void select(T* to, Mask mask, const T* chosen, const T* other) {
  using C = Chunk<T>;
  for (int lane = 0; lane < kLanes; lane += C::kLanes) {
    const auto idle = (Chunk<Bits<T>>::at(&kLaneBit<Bits<T>>[lane]) & Bits<T>(mask)) == 0;
    C::at(to + lane) = idle ? C::at(other + lane) : C::at(chosen + lane);
  }
}

template <class T>
T loadFrom(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
void storeTo(void* to, T value) {
  std::memcpy(to, &value, sizeof value);
}

}  // namespace gpusim
