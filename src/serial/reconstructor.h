#pragma once

#include <memory>

#include "formats/products.h"
#include "serial/backend.h"

namespace pixtrack {

/// Views of everything that was found in an event.
struct Reconstruction {
  DigiCounts digis;
  Hits hits;
  DoubletCounts doublets;
  Tracks tracks;
  Fits fits;
  Qualities qualities;
  Vertices vertices;
  TrackVertices trackVertices;
};

/// Reconstructs one event at a time, for programs with an event loop of their own. Use one for each thread.
class Reconstructor {
 public:
  /// `setup` must outlive it.
  explicit Reconstructor(const Setup& setup, std::unique_ptr<Backend> backend = makeCpuBackend());
  Reconstructor(const Reconstructor&) = delete;
  Reconstructor& operator=(const Reconstructor&) = delete;

  /// The result is valid until the next call. Throws an `EventRefused` for an event past a limit.
  const Reconstruction& operator()(RawEvent raw);

 private:
  std::unique_ptr<Backend> backend_;
  std::unique_ptr<Stream> stream_;
  Reconstruction result_;
};

}  // namespace pixtrack
