#pragma once

#include <charconv>
#include <cmath>
#include <string_view>

#include "formats/error.h"

namespace pixtrack {

/// The whole of `text` as a number from `lowest` to `highest`, or an `Error` that names the option `name`.
template <class T>
T parseNumber(std::string_view name, std::string_view text, T lowest, T highest) {
  const std::string_view digits = text.starts_with('+') ? text.substr(1) : text;
  T value{};
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error != std::errc{} || end != digits.data() + digits.size() || !(value >= lowest && value <= highest)) {
    throw Error("{} takes {} from {} to {}, not '{}'", name,
                std::is_integral_v<T> ? "a whole number, in plain digits," : "a number", lowest, highest, text);
  }
  return value;
}

}  // namespace pixtrack
