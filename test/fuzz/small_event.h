#pragma once

#include "support/events.h"

namespace pixtrack::test {

/// Six tracks from one vertex, in as few FEDs and words as they take.
inline const Feds& smallEvent() {
  static const Feds event = [] {
    Random random(1, 0);
    std::vector<Shot> shots(6);
    for (int i = 0; i < 6; ++i) shots[i] = {2, 0.3 + 0.01 * i, 0.1 + 0.07 * i * i, 1, random.sign()};
    Feds feds = pack(shoot(shots, random));
    std::erase_if(feds, [](const Fed& fed) { return fed.payload().empty(); });
    return feds;
  }();
  return event;
}

}  // namespace pixtrack::test
