#include <fmt/core.h>
#include <gtest/gtest.h>

#include <numbers>

#include "support/events.h"
#include "support/job.h"

namespace pixtrack::test {
namespace {

constexpr std::array kNames{"phi", "tip", "q/pt", "cot theta", "zip"};
constexpr std::array kVariances{kVarPhi, kVarTip, kVarQpt, kVarCot, kVarZip};

/// The half-width that holds 68% of the errors.
double width(std::vector<double> errors) {
  const auto edge = errors.begin() + errors.size() * 68 / 100;
  std::ranges::nth_element(errors, edge);
  return *edge;
}

struct Errors {
  std::array<std::vector<double>, kNames.size()> residuals, pulls;
};

/// Of the good tracks of simulated pions, shot ten at a time and far enough apart to tell which is which.
Errors errorsOf(FitMethod method, double lowestPt, double highestPt) {
  constexpr int kShots = 10;
  constexpr double kTurn = 2 * std::numbers::pi;
  Setup setup{eventGenerator().conditions()};
  setup.config.fit.method = method;
  Random random(1, 0);
  Errors errors;
  for (int event = 0; event < 200; ++event) {
    std::array<Shot, kShots> shots;
    for (int i = 0; i < kShots; ++i) {
      shots[i] = {random.uniform(lowestPt, highestPt), (i + event / 200.0) * kTurn / kShots,
                  std::sinh(random.uniform(-2.5, 2.5)), random.uniform(-5, 5), random.sign()};
    }
    for (const Track& track : reconstruct(setup, pack(shoot(shots, random))).tracks) {
      for (const Shot& shot : shots) {
        const auto& fit = track.fit;
        const std::array residuals{std::remainder(fit[kPhi] - shot.phi, kTurn), double{fit[kTip]},
                                   fit[kQOverPt] - shot.charge / shot.pt, fit[kCotTheta] - shot.cotTheta,
                                   fit[kZip] - shot.z};
        if (track.quality != Quality::kLoose || std::abs(residuals[0]) > 0.1) continue;
        for (size_t k = 0; k < kNames.size(); ++k) {
          errors.residuals[k].push_back(std::abs(residuals[k]));
          errors.pulls[k].push_back(std::abs(residuals[k]) / std::sqrt(fit[kVariances[k]]));
        }
      }
    }
  }
  return errors;
}

TEST(RiemannFit, IsAsCloseToTheTruthAsTheBrokenLine) {
  for (const auto& [lowest, highest] : {std::pair(0.5, 1.0), std::pair(1.0, 3.0), std::pair(10.0, 50.0)}) {
    const Errors usual = errorsOf(FitMethod::kBrokenLine, lowest, highest);
    const Errors riemann = errorsOf(FitMethod::kRiemann, lowest, highest);
    ASSERT_GT(riemann.residuals[0].size(), 1000);
    for (size_t k = 0; k < kNames.size(); ++k) {
      const double resolution = width(riemann.residuals[k]), pull = width(riemann.pulls[k]);
      const std::string name = fmt::format("{} from {} to {} GeV", kNames[k], lowest, highest);
      fmt::print("{}: resolution {:.4g} against {:.4g}, pull {:.2f} against {:.2f}\n", name, resolution,
                 width(usual.residuals[k]), pull, width(usual.pulls[k]));
      EXPECT_NEAR(resolution / width(usual.residuals[k]), 1, 0.05) << name;
      EXPECT_NEAR(pull / width(usual.pulls[k]), 1, 0.15) << name;
    }
  }
}

}  // namespace
}  // namespace pixtrack::test
