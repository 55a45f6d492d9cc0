#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace pixtrack {

/// A failure whose message is for the user: the problem, its cause and, where there is one, the remedy.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> text, Args&&... args)
      : std::runtime_error(fmt::format(text, std::forward<Args>(args)...)) {}
};

/// One event is past a limit. The job goes on with the others.
class EventRefused : public Error {
 public:
  using Error::Error;
};

}  // namespace pixtrack
