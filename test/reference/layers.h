#pragma once

#include <algorithm>
#include <array>
#include <utility>

namespace pixtrack::reference {

/// 0 to 3 in the barrel, 4 to 6 at positive z and 7 to 9 at negative z.
inline int layerOfModule(int module) {
  constexpr std::array kEnds{96, 320, 672, 1184, 1296, 1408, 1520, 1632, 1744, 1856};
  return std::ranges::upper_bound(kEnds, module) - kEnds.begin();
}

// clang-format off
inline constexpr std::array<std::pair<int, int>, 19> kPairs{{
    {0, 1}, {0, 4}, {0, 7}, {1, 2}, {1, 4}, {1, 7}, {4, 5}, {7, 8}, {2, 3}, {2, 4}, {2, 7}, {5, 6}, {8, 9},
    {0, 2}, {1, 3}, {0, 5}, {0, 8}, {4, 6}, {7, 9},
}};
// clang-format on

}  // namespace pixtrack::reference
