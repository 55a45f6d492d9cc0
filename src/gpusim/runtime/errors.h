#pragma once

#include <driver_types.h>

#include <string_view>

namespace gpusim {

/// Throws an Error if CUDA has no error of this name.
cudaError_t errorNamed(std::string_view name);

}  // namespace gpusim
