#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace pixtrack {

/// The processes that share a job. This class is a lone process; under mpirun the MPI module overrides it.
/// All ranks must make the same calls to `wait`, `sum` and `gather`, in the same order, from the main thread.
class Ranks {
 public:
  virtual ~Ranks() = default;

  virtual int rank() const { return 0; }
  virtual int size() const { return 1; }
  virtual int rankOnNode() const { return 0; }
  virtual int sizeOnNode() const { return 1; }

  /// Returns when every rank has called it.
  virtual void wait() {}
  /// Replaces each value by its sum over the ranks, modulo 2^64.
  virtual void sum(std::span<uint64_t> /*values*/) {}
  /// Every rank's text, by rank.
  virtual std::vector<std::string> gather(const std::string& text) { return {text}; }
  /// Ends all ranks after a failure of this one, which the others would wait for.
  virtual void abort() {}
};

}  // namespace pixtrack
