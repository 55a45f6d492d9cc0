#include "physics/links.h"

#include <span>
#include <utility>

#include "serial/hit_lists.h"
#include "serial/lanes.h"
#include "serial/stages.h"

namespace pixtrack {
namespace {

/// Middle hits that are searched together. Neighbours' windows are nearly the same, so their loops predict well.
constexpr int32_t kBlock = 32;

/// Doublets, as (dr, dz) and their partner's row in the hit lists.
struct DoubletRows {
  int32_t size = 0;
  float *dr{}, *dz{};
  int32_t* partner{};

  void columns(auto&& f) { f(dr, dz, partner); }
};

/// A block's doublets in one direction, with a stretch of rows for each middle hit.
struct BlockDoublets {
  DoubletRows rows;
  std::array<int32_t, kBlock> begin, end;
};

/// An inner doublet, and the outer ones of one vector that are in line with it.
struct Match {
  int32_t middle, inner, firstOuter;
  uint32_t lanes;
};

struct Matches {
  int32_t size = 0;
  Match* match{};

  void columns(auto&& f) { f(match); }
};

class LinkFinder {
 public:
  LinkFinder(const Setup& setup, const Hits& hits, Arena& arena)
      : config_(setup.config.links),
        countAll_(setup.countDoublets),
        plan_(planSearches(setup.config)),
        hits_(hits),
        arena_(arena),
        lists_(sortHits(plan_, hits, arena)),
        links_(arena.table<Links>(startingRows(setup, hits.size))),
        matches_(arena.table<Matches>(startingRows(setup, 1024))) {}

  void run(Links& links, LinkCounts& counts) {
    for (const MiddleLayer& layer : plan_.middles) {
      const int32_t end = lists_.binStart[layer.list][kPhiBins];
      for (first_ = lists_.binStart[layer.list][0]; first_ < end; first_ += kBlock) {
        count_ = std::min(kBlock, end - first_);
        const uint32_t withOuter = search<false>(layer.firstOutward, layer.end, ~0U >> (32 - count_), outer_);
        const uint32_t wanted = countAll_ ? ~0U >> (32 - count_) : withOuter;
        const uint32_t withInner = search<true>(layer.firstInward, layer.firstOutward, wanted, inner_);
        pairUp(straightness(config_, layer.theta), withOuter & withInner);
      }
    }
    keepCircles();
    links = links_;
    links.size = linkCount_;
    counts.doublets = countAll_ ? doubletCount_ : 0;
  }

 private:
  /// Builds the doublets of the block's `middles`, a bit each, and returns those that have any.
  template <bool kInward>
  uint32_t search(int32_t firstSearch, int32_t endSearch, uint32_t middles, BlockDoublets& found) {
    // The block spans its first hit's bin to its last's, so that bounds every window.
    const int32_t lowest = toInt(lists_.rows.phi[first_]) & -(1 << kPhiBinShift);
    const int32_t highest = toInt(lists_.rows.phi[first_ + count_ - 1]) | ((1 << kPhiBinShift) - 1);
    size_t room = 2 * kLanes;
    for (int32_t i = firstSearch; i < endSearch; ++i) room += rowsInReach(plan_.searches[i], lowest, highest) + kLanes;
    reserveRows(arena_, found.rows, 0, room * kBlock);
    for (int32_t k = 0; k < kBlock; ++k) found.begin[k] = found.end[k] = k * room;

    for (int32_t i = firstSearch; i < endSearch; ++i) {
      const Search& search = plan_.searches[i];
      withSizeRule(search.cuts.sizeRule, [&](auto rule) {
        scanWindows<kInward, rule()>(search, kInward ? middles : middles & passing(search.middleFilter), found);
      });
    }
    return blockBits([&](int32_t k) { return Ints::load(&found.end[k]) > Ints::load(&found.begin[k]); });
  }

  int32_t rowsInReach(const Search& search, int32_t lowest, int32_t highest) const {
    const int32_t* binStart = lists_.binStart[search.list];
    const int32_t begin = windowAround(lowest, search.maxDphi).firstBin;
    const int32_t end = windowAround(highest, search.maxDphi).endBin;
    const bool straddlesWrap = lowest < search.maxDphi && highest >= search.maxDphi;
    if (!straddlesWrap) return binStart[end] - binStart[begin];
    return binStart[end] - binStart[0] + binStart[plan_.binStarts() - 1] - binStart[begin];
  }

  template <class Test>
  static uint32_t blockBits(Test&& test) {
    uint32_t bits = 0;
    for (int32_t k = 0; k < kBlock; k += kLanes) bits |= test(k).bits() << k;
    return bits;
  }

  uint32_t passing(const HitFilter& filter) const {
    const SortedHits& rows = lists_.rows;
    return blockBits([&](int32_t k) {
      return filter(Floats::load(rows.z + first_ + k), Floats::load(rows.clusterSize + first_ + k));
    });
  }

  /// Rows past a window's end fail the cut on dphi, so the last vector needs no mask.
  template <bool kInward, SizeRule kRule>
  __attribute__((noinline)) void scanWindows(const Search& search, uint32_t middles, BlockDoublets& found) {
    const PairCuts cuts = search.cuts;
    const int32_t maxDphi = search.maxDphi, first = first_;
    const SortedHits rows = lists_.rows;
    const DoubletRows out = found.rows;
    const int32_t* binStart = lists_.binStart[search.list];
    int64_t added = 0;
    for (; middles != 0; middles &= middles - 1) {
      const int32_t k = std::countr_zero(middles), row = first + k;
      const PhiWindow window = windowAround(toInt(rows.phi[row]), maxDphi);
      const DoubletHit<Floats> middle{rows.z[row], rows.r[row], window.phi, rows.clusterSize[row]};
      size_t size = found.end[k];
      const size_t begin = binStart[window.firstBin], end = binStart[window.endBin];
      Ints partnerRow = Ints::from(begin);
      for (size_t i = begin; i < end; i += kLanes, partnerRow = partnerRow + kLanes) {
        const DoubletHit<Floats> partner{Floats::load(rows.z + i), Floats::load(rows.r + i), Floats::load(rows.phi + i),
                                         Floats::load(rows.clusterSize + i)};
        const auto &inner = kInward ? partner : middle, &outer = kInward ? middle : partner;
        const auto passes = isDoublet<kRule>(cuts, inner, outer);
        (outer.r - inner.r).compress(passes, out.dr + size);
        (outer.z - inner.z).compress(passes, out.dz + size);
        partnerRow.compress(passes, out.partner + size);
        size += passes.count();
      }
      added += size - std::exchange(found.end[k], size);
    }
    if (search.counted) doubletCount_ += added;
  }

  /// Appends a candidate link for each inner and outer doublet of the `middles` that are in line in r-z.
  __attribute__((noinline)) void pairUp(float limit, uint32_t middles) {
    const DoubletRows inner = inner_.rows, outer = outer_.rows;
    size_t count = 0;
    for (; middles != 0; middles &= middles - 1) {
      const int32_t k = std::countr_zero(middles);
      const int32_t innerBegin = inner_.begin[k], innerEnd = inner_.end[k], outerEnd = outer_.end[k];
      for (int32_t o = outer_.begin[k]; o < outerEnd; o += kLanes) {
        if (count + (innerEnd - innerBegin) > static_cast<size_t>(matches_.size)) [[unlikely]] {
          expandMatches(std::exchange(count, 0));
          reserveRows(arena_, matches_, 0, innerEnd - innerBegin);
        }
        Match* matches = matches_.match;
        const Floats dz = select(Ints::from(o) < outerEnd, Floats::load(outer.dz + o), NAN);
        const Vector2<Floats> outward{select(Ints::from(o) < outerEnd, Floats::load(outer.dr + o), NAN), dz};
        for (int32_t i = innerBegin; i < innerEnd; ++i) {
          const uint32_t lanes = isStraight<Floats>(limit, {inner.dr[i], inner.dz[i]}, outward).bits();
          matches[count] = {k, i, o, lanes};
          count += lanes != 0;
        }
      }
    }
    expandMatches(count);
  }

  void expandMatches(size_t count) {
    if (linkCount_ + count * kLanes > static_cast<size_t>(links_.size)) keepCircles();
    reserveRows(arena_, links_, linkCount_, linkCount_ + count * kLanes);
    const int32_t* hit = lists_.rows.hit;
    const Links links = links_;
    int32_t size = linkCount_;
    for (const Match& match : std::span(matches_.match, count)) {
      const int32_t inner = hit[inner_.rows.partner[match.inner]], middle = hit[first_ + match.middle];
      uint32_t lanes = match.lanes;
      do {
        links.inner[size] = inner;
        links.middle[size] = middle;
        links.outer[size++] = hit[outer_.rows.partner[match.firstOuter + std::countr_zero(lanes)]];
        lanes &= lanes - 1;
      } while (lanes != 0);
    }
    linkCount_ = size;
  }

  /// Drops the candidates since the last call that fail the cut in x-y.
  void keepCircles() {
    const Links links = links_;
    const int32_t end = linkCount_, endOfB1 = layerStarts(hits_)[kB2];
    const auto position = [&](Ints hit) {
      return Vector2<Floats>{Floats::gather(hits_.x, hit), Floats::gather(hits_.y, hit)};
    };
    int32_t size = checkedCount_;
    for (int32_t i = checkedCount_; i < end; i += kLanes) {
      const auto present = Ints::from(i) < end;
      const auto hitsOf = [&](const int32_t* column) { return select(present, Ints::load(column + i), 0); };
      const Ints inner = hitsOf(links.inner), middle = hitsOf(links.middle), outer = hitsOf(links.outer);
      const Floats maxDca = select(inner < endOfB1, Floats(config_.maxDcaB1), config_.maxDca);
      const auto passes =
          present && isCircleFromBeam(config_, maxDca, position(inner), position(middle), position(outer));
      inner.compress(passes, links.inner + size);
      middle.compress(passes, links.middle + size);
      outer.compress(passes, links.outer + size);
      size += passes.count();
    }
    checkedCount_ = linkCount_ = size;
  }

  const LinkConfig config_;
  const bool countAll_;
  const SearchPlan plan_;
  const Hits& hits_;
  Arena& arena_;
  const HitLists lists_;
  Links links_;
  Matches matches_;
  BlockDoublets inner_{}, outer_{};
  int32_t first_ = 0, count_ = 0;  ///< the block's rows in the hit lists
  int32_t linkCount_ = 0, checkedCount_ = 0;
  int64_t doubletCount_ = 0;
};

}  // namespace

void findLinks(const Setup& setup, const Hits& hits, Arena& arena, Links& links, LinkCounts& counts) {
  LinkFinder(setup, hits, arena).run(links, counts);
}

}  // namespace pixtrack
