// Each instruction against the host's arithmetic, on edge cases and random bits.

#include <gtest/gtest.h>

#include <bit>
#include <cfenv>
#include <cmath>
#include <functional>
#include <random>

#include "gpusim/ptx_kernel.h"

namespace gpusim {
namespace {

using U16 = uint16_t;
using U32 = uint32_t;
using U64 = uint64_t;
using S16 = int16_t;
using S32 = int32_t;
using S64 = int64_t;
using Row = std::array<U64, 3>;

template <class T>
T as(U64 bits) {
  return loadFrom<T>(&bits);
}

template <class T>
U64 bitsOf(T value) {
  U64 bits = 0;
  storeTo(&bits, value);
  return bits;
}

/// 1000 threads, so that the last warp is partial.
const std::vector<Row>& inputs() {
  static const std::vector<Row> rows = [] {
    std::vector<U64> edges{0,   1,      7,          31,         32,         33,           63,     64,
                           255, 0x8000, 0x7fffffff, 0x80000000, 0xffffffff, U64(1) << 63, ~U64(0)};
    for (double x : {-0., 0.5, 1.5, 2.5, -2.5, 1e-40, 1e-310, 3e9, -3e9, 1e19, 1e38, double(INFINITY), double(NAN)}) {
      edges.insert(edges.end(), {bitsOf(x), bitsOf(float(x))});
    }
    std::mt19937_64 random(1);
    std::vector<Row> result(1000);
    for (Row& row : result) {
      for (U64& bits : row) {
        const double real = std::normal_distribution(0., 100.)(random);
        bits = std::array{edges[random() % edges.size()], U64(random()), bitsOf(real), bitsOf(float(real)),
                          random() % 40}[random() % 5];
      }
    }
    for (size_t i = 0; i < edges.size(); ++i) result[i] = {edges[i], edges[i], edges[i]};
    result.back() = {U64(1) << 63, ~U64(0), 0};
    result.end()[-2] = {0x80000000, ~U64(0), 0};
    return result;
  }();
  return rows;
}

void compare(const std::string& body, int bits, bool isFloat, const std::function<U64(const Row&)>& host) {
  const std::vector<U64> results = runPtx(body, bits, inputs());
  const auto isNan = [&](U64 x) {
    return isFloat && (bits == 32 ? std::isnan(as<float>(x)) : std::isnan(as<double>(x)));
  };
  for (size_t i = 0; i < results.size(); ++i) {
    const Row& row = inputs()[i];
    if (isNan(results[i]) && isNan(host(row))) continue;
    ASSERT_EQ(results[i], host(row)) << body << std::hex << " of " << row[0] << ", " << row[1] << ", " << row[2];
  }
}

/// A bare opcode gets the operands that the host's function has.
template <class Result, class... Arguments>
void check(std::string body, Result (*host)(Arguments...)) {
  if (body.back() != ';') {
    char name = 'a';
    body += " %d" + std::to_string(8 * sizeof(Result));
    ((body += std::string(", %") + name++ + std::to_string(8 * sizeof(Arguments))), ...);
    body += ";";
  }
  compare(body, 8 * sizeof(Result), std::is_floating_point_v<Result>, [=](const Row& row) {
    return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
      return bitsOf(host(as<Arguments>(row[kIndex])...));
    }(std::index_sequence_for<Arguments...>{});
  });
}

template <class T>
void checkIntegers(const std::string& type) {
  using U = std::make_unsigned_t<T>;
  using Wide = std::conditional_t<std::is_signed_v<T>, __int128_t, __uint128_t>;
  constexpr U32 kBits = 8 * sizeof(T);
  check("add" + type, +[](T a, T b) { return T(U64(a) + b); });
  check("sub" + type, +[](T a, T b) { return T(U64(a) - b); });
  check("mul.lo" + type, +[](T a, T b) { return T(U64(a) * b); });
  check("mad.hi" + type, +[](T a, T b, T c) { return T((Wide(a) * b >> kBits) + c); });
  check("div" + type, +[](T a, T b) { return b ? T(Wide(a) / b) : T(-1); });
  check("rem" + type, +[](T a, T b) { return b ? T(Wide(a) % b) : T(-1); });
  check("min" + type, +[](T a, T b) { return std::min(a, b); });
  check("max" + type, +[](T a, T b) { return std::max(a, b); });
  check("sad" + type, +[](T a, T b, T c) { return T(U64(c) + std::max(a, b) - std::min(a, b)); });
  check("shr" + type, +[](T a, U32 n) { return T(Wide(a) >> std::min(n, +kBits)); });
  check("shl.b" + type.substr(2), +[](U a, U32 n) { return U(__uint128_t(a) << std::min(n, +kBits)); });
  const std::string operands =
      type + " %p, %a" + type.substr(2) + ", %b" + type.substr(2) + "; selp.u32 %d32, 1, 0, %p;";
  check("setp.ne" + operands, +[](T a, T b) { return U32(a != b); });
  check("setp.le" + operands, +[](T a, T b) { return U32(a <= b); });
  check("setp.gt" + operands, +[](T a, T b) { return U32(a > b); });
  check("setp.ge" + operands, +[](T a, T b) { return U32(a >= b); });
  check("cvt.rn.f32" + type, +[](T a) { return float(a); });
  check("cvt.rn.f64" + type, +[](T a) { return double(a); });
  check("cvt.s64" + type, +[](T a) { return S64(a); });
  check("cvt.u16" + type, +[](T a) { return U16(a); });
  check("cvt.sat.s16" + type, +[](T a) { return S16(std::clamp<__int128_t>(a, -32768, 32767)); });
}

TEST(Arithmetic, Integers) {
  checkIntegers<U16>(".u16");
  checkIntegers<S16>(".s16");
  checkIntegers<U32>(".u32");
  checkIntegers<S32>(".s32");
  checkIntegers<U64>(".u64");
  checkIntegers<S64>(".s64");
  check("mul.wide.s32", +[](S32 a, S32 b) { return S64(a) * b; });
  check("mul.wide.s16", +[](S16 a, S16 b) { return S32(a) * b; });
  check("mad.wide.u32", +[](U32 a, U32 b, U64 c) { return U64(a) * b + c; });
  check("mul24.lo.s32", +[](U32 a, U32 b) { return U32(S64(S32(a << 8) >> 8) * (S32(b << 8) >> 8)); });
  check("abs.s32", +[](S32 a) { return U32(std::abs(S64(a))); });
  check("neg.s64", +[](U64 a) { return -a; });
  check("cvt.s32.s8", +[](U32 a) { return S32(int8_t(a)); });
  check("cvt.s64.s32 %d64, %a64;", +[](S32 a) { return S64(a); });
  check("add.cc.u32 %x, %a32, %b32; addc.u32 %d32, %c32, 0;", +[](U32 a, U32 b, U32 c) { return c + (a + b < a); });
  check("sub.cc.u64 %d64, %a64, %b64; subc.u64 %d64, %c64, 0;", +[](U64 a, U64 b, U64 c) { return c - (a < b); });
  check(
      "mad.lo.cc.u32 %x, %a32, %b32, %c32; madc.hi.u32 %y, %a32, %b32, 0; mov.b64 %d64, {%x, %y};",
      +[](U32 a, U32 b, U32 c) { return U64(a) * b + c; });
  check(
      "dp4a.u32.s32", +[](U32 a, U32 b, U32 c) {
        for (int at = 0; at < 32; at += 8) c += uint8_t(a >> at) * int8_t(b >> at);
        return c;
      });
}

/// Builds a word from a rule for each of its bits.
U32 byBits(const std::function<bool(U32)>& rule) {
  U32 word = 0;
  for (U32 bit = 0; bit < 32; ++bit) word |= U32(rule(bit)) << bit;
  return word;
}

TEST(Arithmetic, Bits) {
  check("xor.b64", +[](U64 a, U64 b) { return a ^ b; });
  check("not.b16", +[](U16 a) { return U16(~a); });
  check("cnot.b32", +[](U32 a) { return U32(!a); });
  check("lop3.b32 %d32, %a32, %b32, %c32, 0xca;", +[](U32 a, U32 b, U32 c) { return (a & b) | (~a & c); });
  check("popc.b64", +[](U64 a) { return std::popcount(a); });
  check("clz.b32", +[](U32 a) { return std::countl_zero(a); });
  check("brev.b32", +[](U32 a) { return byBits([=](U32 i) { return a >> (31 - i) & 1; }); });
  check("bfind.s32", +[](S32 a) { return 31 - std::countl_zero(U32(a < 0 ? ~a : a)); });
  check("bfind.shiftamt.u64", +[](U64 a) { return a ? std::countl_zero(a) : -1; });
  check("shf.l.wrap.b32 %d32, %a32, %a32, %b32;", +[](U32 a, U32 n) { return std::rotl(a, n % 32); });
  check("shf.r.clamp.b32", +[](U32 a, U32 b, U32 n) { return U32((U64(b) << 32 | a) >> std::min(n, 32u)); });
  check("prmt.b32 %d32, %a32, %b32, 0x0123;", +[](U32 a) { return __builtin_bswap32(a); });
  check("prmt.b32 %d32, %a32, %b32, 0xddd5;", +[](U32, U32 b) { return S32(int8_t(b >> 8)); });
  check(
      "bfe.s32", +[](U32 a, U32 start, U32 length) {
        start &= 255, length &= 255;
        return byBits([=](U32 i) { return length && a >> std::min(start + std::min(i, length - 1), 31u) & 1; });
      });
  check(
      "bfi.b32 %d32, %a32, %b32, %c32, 5;", +[](U32 a, U32 b, U32 start) {
        start &= 255;
        return byBits([=](U32 i) { return (i >= start && i < start + 5 ? a >> (i - start) : b >> i) & 1; });
      });
  check("fns.b32 %d32, %a32, 0, 2;", +[](U32 a) { return (a &= a - 1) ? std::countr_zero(a) : -1; });
  check(
      "bmsk.clamp.b32",
      +[](U32 start, U32 length) { return byBits([=](U32 i) { return i >= start && i - start < length; }); });
  check("mov.b64 {%x, %d32}, %a64;", +[](U64 a) { return U32(a >> 32); });
}

template <int kMode, class T>
T rounded(const std::function<T()>& operation) {
  std::fesetround(kMode);
  const volatile T result = operation();
  std::fesetround(FE_TONEAREST);
  return result;
}

template <class T>
void checkFloats(const std::string& type) {
  check("add.rn" + type, +[](T a, T b) { return a + b; });
  check("sub" + type, +[](T a, T b) { return a - b; });
  check("mul" + type, +[](T a, T b) { return a * b; });
  check("div.rn" + type, +[](T a, T b) { return a / b; });
  check("fma.rn" + type, +[](T a, T b, T c) { return std::fma(a, b, c); });
  check("sqrt.rn" + type, +[](T a) { return std::sqrt(a); });
  check("rcp.rn" + type, +[](T a) { return 1 / a; });
  check("neg" + type, +[](T a) { return -a; });
  check("abs" + type, +[](T a) { return std::abs(a); });
  check("copysign" + type, +[](T a, T b) { return std::copysign(b, a); });
  check("min" + type, +[](T a, T b) { return std::isnan(a) || b < a || (a == b && std::signbit(b)) ? b : a; });
  check("max" + type, +[](T a, T b) { return std::isnan(a) || b > a || (a == b && std::signbit(a)) ? b : a; });
  check("add.rz" + type, +[](T a, T b) { return rounded<FE_TOWARDZERO, T>([&] { return a + b; }); });
  check("div.rp" + type, +[](T a, T b) { return rounded<FE_UPWARD, T>([&] { return a / b; }); });
  check("fma.rm" + type, +[](T a, T b, T c) { return rounded<FE_DOWNWARD, T>([&] { return std::fma(a, b, c); }); });
  check("cvt.rni" + type + type, +[](T a) { return std::nearbyint(a); });
  check("cvt.rmi" + type + type, +[](T a) { return std::floor(a); });
  check("cvt.rz" + type + ".s64", +[](S64 a) { return rounded<FE_TOWARDZERO, T>([&] { return T(a); }); });
  check(
      "cvt.rzi.s32" + type, +[](T a) {
        return std::isnan(a) ? (sizeof a == 8 ? INT32_MIN : 0) : S32(std::clamp<double>(a, INT32_MIN, INT32_MAX));
      });
  const std::string operands =
      type + " %p, %a" + type.substr(2) + ", %b" + type.substr(2) + "; selp.u32 %d32, 1, 0, %p;";
  check("setp.ne" + operands, +[](T a, T b) { return U32(std::islessgreater(a, b)); });
  check("setp.neu" + operands, +[](T a, T b) { return U32(a != b); });
  check("setp.equ" + operands, +[](T a, T b) { return U32(a == b || std::isunordered(a, b)); });
  check("setp.ge" + operands, +[](T a, T b) { return U32(a >= b); });
  check("setp.ltu" + operands, +[](T a, T b) { return U32(!(a >= b)); });
  check("setp.leu" + operands, +[](T a, T b) { return U32(!(a > b)); });
  check("setp.gtu" + operands, +[](T a, T b) { return U32(!(a <= b)); });
  check("setp.geu" + operands, +[](T a, T b) { return U32(!(a < b)); });
  check("setp.nan" + operands, +[](T a, T b) { return U32(std::isunordered(a, b)); });
}

TEST(Arithmetic, Floats) {
  checkFloats<float>(".f32");
  checkFloats<double>(".f64");
  check("cvt.f64.f32", +[](float a) { return double(a); });
  check("cvt.rn.f32.f64", +[](double a) { return float(a); });
  check("cvt.rp.f32.f64", +[](double a) { return rounded<FE_UPWARD, float>([&] { return float(a); }); });
  check("cvt.sat.f32.f32", +[](float a) { return a > 0 ? std::min(a, 1.f) : 0.f; });
  check("cvt.rpi.u32.f32", +[](float a) { return a > 0 ? U32(std::min<double>(std::ceil(a), UINT32_MAX)) : 0; });
  check("mul.ftz.f32 %d32, %a32, 0f3f800000;", +[](float a) { return std::fpclassify(a) == FP_SUBNORMAL ? a * 0 : a; });
  check("sqrt.rn.f32 %d32, -1.0;", +[] { return 0x7fffffff; });
}

TEST(Arithmetic, GuardsKeepTheOtherLanes) {
  check(
      "setp.lt.s32 %p|%q, %a32, %b32; mov.b64 %d64, %c64; @!%q add.s64 %d64, %a64, 1;",
      +[](U64 a, U64 b, U64 c) { return S32(a) < S32(b) ? a + 1 : c; });
  check(
      "setp.lt.u32 %p, %a32, 9; setp.gt.and.f32 %p, %b32, 0.0, !%p; mov.b32 %d32, %c32; @%p neg.f32 %d32, %b32;",
      +[](U32 a, float b, float c) { return a >= 9 && b > 0 ? -b : c; });
}

}  // namespace
}  // namespace gpusim
