#pragma once

#include <array>
#include <cstdint>

#include "formats/detector.h"
#include "formats/portable.h"

// What the plugins hand to one another. A table is a view of columns in a stream's arena, valid until the stream's
// next event. Its `columns(f)` passes them all to `f`, which is how tables are allocated and copied.
namespace pixtrack {

/// Marks an absent hit, fit or vertex.
inline constexpr int32_t kNone = -1;

/// An event with more hits is refused. Pile-up 500 gives less than a tenth of this.
inline constexpr int32_t kMaxHits = 1 << 21;

inline constexpr int kMinTrackHits = 3;
inline constexpr int kMaxTrackHits = 5;
inline constexpr int kMaxTrackDoublets = kMaxTrackHits - 1;

struct DigiCounts {
  int32_t digis = 0;    ///< payload words of the FEDs that were read
  int32_t modules = 0;  ///< modules with a pixel
  int32_t clusters = 0;
  std::array<int32_t, kRawErrorEnd - kFirstStatusWord> errors{};  ///< by `RawError`, from `kFirstStatusWord`
};

/// In any order. A row with no charge is a gap, not a pixel.
struct Pixels {
  int32_t size = 0;
  int32_t* key{};  ///< see `pixelKey`
  uint16_t* charge{};

  PIXTRACK_INLINE void columns(auto&& f) { f(key, charge); }
};

/// The clusters that pass the charge cut.
struct Clusters {
  int32_t size = 0;
  int32_t* low{};   ///< the key of the corner with the lowest row and column
  int32_t* high{};  ///< and of the opposite one
  float *chargeLowRow{}, *chargeHighRow{}, *chargeLowColumn{}, *chargeHighColumn{};
  int64_t* charge{};

  PIXTRACK_INLINE void columns(auto&& f) {
    f(low, high, chargeLowRow, chargeHighRow, chargeLowColumn, chargeHighColumn, charge);
  }
};

/// Numbered by module, then by their cluster's first pixel. Lengths are in cm, from the beam spot.
struct Hits {
  int32_t size = 0;
  int32_t* module{};
  float *xLocal{}, *yLocal{}, *varX{}, *varY{}, *x{}, *y{}, *z{}, *r{};
  int16_t* iphi{};             ///< 32768 is pi
  int16_t *sizeX{}, *sizeY{};  ///< in eighths of a pixel, negative at the module's edge
  int64_t* charge{};

  PIXTRACK_INLINE void columns(auto&& f) {
    f(module, xLocal, yLocal, varX, varY, x, y, z, r, iphi, sizeX, sizeY, charge);
  }
};

/// Pairs of doublets that share their middle hit and pass the link cuts, in any order.
struct Links {
  int32_t size = 0;
  int32_t *inner{}, *middle{}, *outer{};

  PIXTRACK_INLINE void columns(auto&& f) { f(inner, middle, outer); }
};

struct DoubletCounts {
  int64_t all = 0;  ///< counted only if `Setup::countDoublets` is set, as most doublets are otherwise never built
  int32_t links = 0;
  int32_t linked = 0;
  // These two are also counted only then.
  int32_t killed = 0;
  int32_t inTracks = 0;
};

/// In any order, which differs between back ends; a track's hits identify it.
struct Tracks {
  int32_t size = 0;
  std::array<int32_t*, kMaxTrackHits> hit{};  ///< from the inside out, then `kNone`
  uint8_t* nHits{};
  int32_t* fit{};  ///< its row in `Fits`, or `kNone` for a duplicate of a longer track

  PIXTRACK_INLINE void columns(auto&& f) { f(hit[0], hit[1], hit[2], hit[3], hit[4], nHits, fit); }
};

enum class FitStatus : uint8_t {
  kFailed,  ///< a result was not finite; all are set to 0
  kRejected,
  kAccepted,
};

struct Fits {
  int32_t size = 0;
  float *phi{}, *tip{}, *qOverPt{}, *cotTheta{}, *zip{}, *pt{}, *eta{}, *chi2{};
  float *varPhi{}, *covPhiTip{}, *covPhiQpt{}, *varTip{}, *covTipQpt{}, *varQpt{}, *varCot{}, *covCotZip{}, *varZip{};
  FitStatus* status{};

  static constexpr int kValues = 17;
  /// The float columns, in the order of tracks.csv.
  PIXTRACK_INLINE std::array<float*, kValues> values() const {
    return {phi,       tip,       qOverPt, cotTheta,  zip,    pt,     eta,       chi2,  varPhi,
            covPhiTip, covPhiQpt, varTip,  covTipQpt, varQpt, varCot, covCotZip, varZip};
  }
  PIXTRACK_INLINE void columns(auto&& f) {
    f(phi, tip, qOverPt, cotTheta, zip, pt, eta, chi2, varPhi, covPhiTip, covPhiQpt, varTip, covTipQpt, varQpt, varCot,
      covCotZip, varZip, status);
  }
};

/// The good tracks are those that stay loose.
enum class Quality : uint8_t { kBad, kDuplicate, kLoose };

/// A row for each track.
struct Qualities {
  int32_t size = 0;
  Quality* quality{};

  PIXTRACK_INLINE void columns(auto&& f) { f(quality); }
};

/// By falling pt2.
struct Vertices {
  int32_t size = 0;
  float *z{}, *weight{}, *chi2{}, *pt2{};
  int32_t* ndof{};

  PIXTRACK_INLINE void columns(auto&& f) { f(z, weight, chi2, pt2, ndof); }
};

/// A row for each track.
struct TrackVertices {
  int32_t size = 0;
  int32_t* vertex{};  ///< or `kNone`

  PIXTRACK_INLINE void columns(auto&& f) { f(vertex); }
};

}  // namespace pixtrack
