#include "physics/math.h"

#include <gtest/gtest.h>

#include "generator/random.h"

namespace pixtrack {
namespace {

TEST(Math, ThePolynomialsAreAsAccurateAsTheyClaim) {
  generator::Random random(1, 0);
  const auto anySize = [&] { return std::exp(random.uniform(-20, 20)); };
  for (int i = 0; i < 100'000; ++i) {
    const double size = anySize(), x = size * (i % 2 == 0 ? 1 : -1), y = anySize() * (i % 4 < 2 ? 1 : -1);
    ASSERT_NEAR(arcTangent(y, x) / std::atan2(y, x), 1, 1e-12) << y << ' ' << x;
    ASSERT_NEAR(logarithm(size), std::log(size), 1e-12) << size;
    ASSERT_NEAR(inverseSinh(x), std::asinh(x), 1e-12) << x;
  }
}

TEST(Math, TheArcTangentIsExactOnTheAxes) {
  EXPECT_EQ(arcTangent(0.0, 2.0), 0);
  EXPECT_EQ(arcTangent(2.0, 0.0), std::numbers::pi / 2);
  EXPECT_EQ(arcTangent(0.0, -2.0), std::numbers::pi);
  EXPECT_EQ(arcTangent(-2.0, 0.0), -std::numbers::pi / 2);
}

TEST(Math, WhatIsNotFiniteStaysSo) {
  for (const double value : {NAN, INFINITY}) {
    EXPECT_FALSE(std::isfinite(logarithm(value)));
    EXPECT_FALSE(std::isfinite(inverseSinh(value)));
  }
}

}  // namespace
}  // namespace pixtrack
