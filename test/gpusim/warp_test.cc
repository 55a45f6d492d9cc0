// What lanes and warps do together, and the parser's refusals.

#include <gmock/gmock.h>

#include <functional>

#include "gpusim/error.h"
#include "gpusim/ptx_kernel.h"

namespace gpusim {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr uint32_t kThreads = 64;

std::vector<uint64_t> runBlock(const std::string& body) {
  return runPtx(body, 32, std::vector<std::array<uint64_t, 3>>(kThreads));
}

void check(const std::string& body, const std::function<uint32_t(uint32_t)>& expected) {
  const std::vector<uint64_t> results = runBlock(body);
  for (uint32_t t = 0; t < kThreads; ++t) ASSERT_EQ(results[t], expected(t)) << body << " in thread " << t;
}

void checkFails(const std::string& body, const std::string& message) {
  EXPECT_THAT([&] { runBlock(body); }, ThrowsMessage<Error>(HasSubstr(message)));
}

TEST(Warp, Shuffles) {
  check("shfl.sync.up.b32 %d32, %t, 3, 0, -1;", [](auto t) { return t % 32 < 3 ? t : t - 3; });
  check("shfl.sync.down.b32 %d32, %t, 2, 0x181f, -1;", [](auto t) { return t % 8 < 6 ? t + 2 : t; });
  check("shfl.sync.bfly.b32 %d32, %t, 5, 31, -1;", [](auto t) { return t ^ 5; });
  check("shfl.sync.idx.b32 %d32, %t, 19, 0x101f, -1;", [](auto t) { return t / 16 * 16 + 3; });
  check("shfl.sync.up.b32 %x|%p, %t, 1, 0, -1; selp.u32 %d32, 1, 0, %p;", [](auto t) { return t % 32 > 0; });
}

TEST(Warp, VotesMatchesAndReductions) {
  check("setp.lt.u32 %p, %t, 36; vote.sync.ballot.b32 %d32, !%p, -1;", [](auto t) { return t < 32 ? 0 : ~15u; });
  check("setp.lt.u32 %p, %t, 36; vote.sync.uni.pred %p, %p, -1; selp.u32 %d32, 1, 0, %p;",
        [](auto t) { return t < 32; });
  check("and.b32 %x, %t, 3; match.any.sync.b32 %d32, %x, -1;", [](auto t) { return 0x11111111u << t % 4; });
  check("div.u32 %x, %t, 40; match.all.sync.b32 %d32|%p, %x, -1;", [](auto t) { return t < 32 ? ~0u : 0; });
  check("and.b32 %x, %t, 16; shl.b32 %x, 0xffff, %x; redux.sync.add.u32 %d32, %t, %x;",
        [](auto t) { return t / 16 * 256 + 120; });
  check("sub.s32 %x, 5, %t; redux.sync.min.s32 %d32, %x, -1;", [](auto t) { return 5 - (t | 31); });
  check("setp.lt.u32 %p, %t, 41; bar.red.popc.u32 %d32, 0, %p;", [](auto) { return 41; });
  check("setp.eq.u32 %p, %t, 41; bar.red.or.pred %p, 0, %p; selp.u32 %d32, 1, 0, %p;", [](auto) { return 1; });
}

TEST(Warp, ACollectiveWaitsForLanesThatComeByALaterPath) {
  check(R"(setp.lt.u32 %p, %t, 7; mov.u32 %x, 1; @%p bra AWAY;
           BACK: redux.sync.add.u32 %d32, %x, -1; bra END;
           AWAY: mov.u32 %x, 2; bra BACK;
           END:)",
        [](auto t) { return t < 32 ? 39 : 32; });
}

TEST(Warp, LanesReconvergeAfterALoop) {
  check("mov.u32 %x, %t; LOOP: sub.s32 %x, %x, 1; setp.gt.s32 %p, %x, 0; @%p bra LOOP; activemask.b32 %d32;",
        [](auto) { return ~0u; });
}

TEST(Warp, AValueLivesThroughALoopThatDoesNotEndWithIt) {
  check(R"(mov.u32 %y, 3; mov.u32 %d32, 0; mov.u32 %x, 0;
           LOOP: add.u32 %d32, %d32, %y; add.u32 %c32, %x, 1; mov.u32 %x, %c32; setp.le.u32 %p, %x, %t; @%p bra LOOP;)",
        [](auto t) { return 3 * (t + 1); });
}

TEST(Warp, ABranchTable) {
  check(R"(and.b32 %x, %t, 1; mov.u32 %d32, 0; table: .branchtargets A, B; brx.idx %x, table;
           A: add.u32 %d32, %d32, 10; B: add.u32 %d32, %d32, 1;)",
        [](auto t) { return t % 2 ? 1 : 11; });
}

TEST(Warp, Atomics) {
  const std::string start = ".shared .u32 cell; st.shared.u32 [cell], 40; bar.sync 0;";
  const std::string end = "bar.sync 0; ld.shared.u32 %d32, [cell];";
  check(start + "red.shared.add.u32 [cell], %t;" + end, [](auto) { return 40 + 63 * 32; });
  check(start + "neg.s32 %x, %t; atom.shared.min.s32 %x, [cell], %x;" + end, [](auto) { return -63; });
  check(start + "atom.shared.inc.u32 %x, [cell], 49;" + end, [](auto) { return (40 + 64) % 50; });
  check(start + "atom.shared.cas.b32 %d32, [cell], 40, 7;", [](auto t) { return t ? 7 : 40; });
}

TEST(Warp, WhatItLacksIsNamedOnlyWhenReached) {
  checkFails("wgmma.fence.sync.aligned;", "lacks the opcode 'wgmma'");
  checkFails("add.sat.s32 %d32, %t, %t;", "lacks the modifier '.sat'");
  checkFails("mov.u32 %d32, %envreg3;", "lacks '%envreg3'");
  check("mov.u32 %d32, 1; bra END; wgmma.fence.sync.aligned; END:", [](auto) { return 1; });
}

TEST(Parser, RefusesMalformedText) {
  checkFails("add.u32 %d32 %t;", "PTX line 17: expected ';', found '%t'");
  checkFails("mov.u32 %d32, 99999999999999999999;", "expected a number");
  checkFails(".local .align 0 .b8 array[4];", "a power of two");
  checkFails(".local .b8 array[4294967296][4294967296];", "a smaller array");
  checkFails(std::string(100, '{'), "less nesting");
  checkFails("add.u64 %d64, %t, 1;", "'%t' has the wrong width");
}

}  // namespace
}  // namespace gpusim
