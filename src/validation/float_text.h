#pragma once

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>

// Floats are most of the time that --output takes, and the search for the shortest digits is most of theirs.
namespace pixtrack {

/// The room that `writeFloat` needs, which is more than it keeps.
inline constexpr int kFloatRoom = 24;

/// The digits of a number below 10^8, a byte each, the first in the lowest. Each step halves every group at once.
inline uint64_t eightDigits(uint32_t number) {
  const uint64_t fours = number / 10000 | uint64_t{number % 10000} << 32;
  const uint64_t hundreds = (fours * 10486 >> 20) & 0x7F0000007F;
  const uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
  const uint64_t tens = (twos * 103 >> 10) & 0x000F000F000F000F;
  return tens | (twos - 10 * tens) << 8;
}

/// Writes at most nine significant digits, which always read back exactly, and returns their end.
inline char* writeFloat(char* to, float value) {
  static_assert(std::endian::native == std::endian::little);
  static constexpr std::array kPowers{1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8, 1e9,
                                      1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18};
  const double magnitude = std::fabs(value);
  if (!(magnitude >= 1e-9 && magnitude < 1e7)) return std::to_chars(to, to + kFloatRoom, value).ptr;

  // 1233 / 4096 is log10(2), so this guess of the decimal exponent is right or one too low.
  int exponent = (static_cast<int>(std::bit_cast<uint64_t>(magnitude) >> 52) - 1023) * 1233 >> 12;
  exponent += magnitude * kPowers[8 - exponent] >= 999'999'999.5;
  const auto nine = static_cast<uint32_t>(magnitude * kPowers[8 - exponent] + 0.5);  // NOLINT(*-incorrect-roundings)
  const uint64_t rest = eightDigits(nine % 100'000'000), restText = rest | 0x3030303030303030;
  const int restLength = 8 - std::countl_zero(rest) / 8;

  *to = '-';
  to += value < 0;
  const bool scientific = exponent < -4, belowOne = exponent < 0 && !scientific;
  if (belowOne) {
    std::memset(to, '0', 8);
    to[1] = '.';
    to += 1 - exponent;
  }
  *to++ = static_cast<char>('0' + nine / 100'000'000);
  std::memcpy(to, &restText, 8);
  if (belowOne) return to + restLength;

  const int whole = scientific ? 0 : exponent;
  const uint64_t fraction = restText >> 8 * whole;
  to[whole] = '.';
  std::memcpy(to + whole + 1, &fraction, 8);
  to += restLength > whole ? restLength + 1 : whole;
  if (!scientific) return to;
  const std::array suffix{'e', '-', '0', static_cast<char>('0' - exponent)};
  std::memcpy(to, suffix.data(), suffix.size());
  return to + suffix.size();
}

}  // namespace pixtrack
