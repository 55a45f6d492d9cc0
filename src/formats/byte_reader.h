#pragma once

#include <cmath>
#include <cstring>
#include <string_view>

#include "formats/error.h"

namespace pixtrack {

/// Reads the little-endian fields of a binary file, and names the file and field that is missing or senseless.
class ByteReader {
 public:
  ByteReader(std::string_view file, std::string_view bytes) : file_(file), bytes_(bytes) {}

  std::string_view take(uint64_t size, std::string_view field) {
    if (size > bytes_.size()) throw Error("{} is cut short: it ends inside {}", file_, field);
    const std::string_view taken = bytes_.substr(0, size);
    bytes_.remove_prefix(size);
    return taken;
  }

  template <class T>
  T read(std::string_view field) {
    return elementOf<T>(take(sizeof(T), field), 0);
  }

  /// A float whose magnitude is at most `limit`.
  float readFloat(std::string_view field, float limit) {
    const auto value = read<float>(field);
    if (!(std::abs(value) <= limit)) reject(field, value);
    return value;
  }

  [[noreturn]] void reject(std::string_view field, auto value) const {
    throw Error("{} is inconsistent: {} cannot be {}", file_, field, value);
  }

  void expectEnd() const {
    if (!bytes_.empty()) throw Error("{} has the wrong size: {} bytes follow its last field", file_, bytes_.size());
  }

  template <class T>
  static T elementOf(std::string_view array, size_t index) {
    T value;
    std::memcpy(&value, array.data() + index * sizeof(T), sizeof(T));
    return value;
  }

 private:
  std::string_view file_, bytes_;
};

}  // namespace pixtrack
