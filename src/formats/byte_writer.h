#pragma once

#include <string>
#include <type_traits>
#include <vector>

namespace pixtrack {

/// Appends the little-endian bytes of values that have no padding.
template <class... T>
void append(std::string& bytes, const T&... values) {
  static_assert((std::is_trivially_copyable_v<T> && ...));
  (bytes.append(reinterpret_cast<const char*>(&values), sizeof(T)), ...);
}

template <class T>
void appendAll(std::string& bytes, const std::vector<T>& values) {
  static_assert(std::is_trivially_copyable_v<T>);
  bytes.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
}

}  // namespace pixtrack
