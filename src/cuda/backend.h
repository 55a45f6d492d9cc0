#pragma once

#include <memory>

#include "framework/stream.h"

namespace pixtrack {

/// `options.batchSize` must be positive. Throws `NoGpu`, or an `Error` if there is a GPU that cannot be used.
std::unique_ptr<Backend> makeCudaBackend(const GpuOptions& options);

}  // namespace pixtrack
