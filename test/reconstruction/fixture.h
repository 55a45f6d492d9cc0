#pragma once

#include <gtest/gtest.h>

#include <functional>

#include "support/events.h"
#include "support/job.h"

namespace pixtrack::test {

struct Target {
  std::string name;
  std::function<std::unique_ptr<Backend>()> make;
};

/// The back ends under test. Each test program has its own.
std::vector<Target> targets();

class EveryBackend : public testing::Test {
 protected:
  /// Reconstructs each event on the CPU and audits it against the plain rules. Then expects the same bits from every
  /// target: for the first event alone and first in its job, and for all of them in a job between ordinary events.
  std::vector<Result> checkAll(const std::vector<Feds>& events);
  Result check(const Feds& event) { return checkAll({event})[0]; }

  /// Expects `wanted` from one job on every target.
  void expectEverywhere(const std::vector<Feds>& events, const std::vector<Result>& wanted) const;
  /// Lets the test change the conditions.
  void alter(const std::function<void(ConditionsFiles&)>& change);

  ConditionsFiles files = detector();
  pixtrack::Setup setup{.conditions = eventGenerator().conditions(), .countDoublets = true};
  Config& config = setup.config;
};

}  // namespace pixtrack::test
