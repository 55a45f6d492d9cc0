#pragma once

#include <gmock/gmock.h>

#include <string>

#include "formats/error.h"
#include "support/temporary_folder.h"

namespace pixtrack {

/// Matches a function that throws an `Error` with `text` in its message.
inline auto failsWith(const std::string& text) { return testing::ThrowsMessage<Error>(testing::HasSubstr(text)); }

/// The words as a binary file holds them.
inline std::string bytesOf(const std::vector<uint32_t>& words) {
  return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint32_t)};
}

}  // namespace pixtrack
