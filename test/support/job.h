#pragma once

#include <memory>
#include <span>
#include <vector>

#include "formats/raw_file.h"
#include "framework/stream.h"
#include "support/feds.h"
#include "support/result.h"

namespace pixtrack::test {

/// Events on one new stream of a back end, in batches of the back end's size.
class Job {
 public:
  Job(Backend& backend, const Setup& setup, std::span<const Feds> events, int streamIndex = 0);
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  /// Returns false if no batch is left.
  bool startBatch();
  void finishBatch();
  /// Runs the batches that are left, and gives a result for each event.
  std::vector<Result> results();

 private:
  RawEvents raw_;
  std::vector<Event> events_;
  std::vector<Result> results_;
  size_t batchSize_, started_ = 0;
  std::unique_ptr<Stream> stream_;
};

/// On a new stream of the fastest instruction set.
Result reconstruct(const Setup& setup, const Feds& event);

}  // namespace pixtrack::test
