#pragma once

#include <algorithm>
#include <string_view>
#include <utility>

#include "gpusim/error.h"

namespace gpusim::ptx {

/// Splits PTX into words (names, numbers, directives, opcodes), strings and single marks.
class Lexer {
 public:
  explicit Lexer(std::string_view text) : text_(text) { token_ = scan(); }

  bool done() const { return token_.empty(); }
  std::string_view peek() const { return token_; }

  std::string_view next() {
    if (done()) refuse("more text");
    return std::exchange(token_, scan());
  }

  bool take(std::string_view token) {
    if (token_ != token) return false;
    next();
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) refuse(fmt::format("'{}'", token));
  }

  std::string_view word() {
    if (done() || !inWord(token_[0])) refuse("a name");
    return next();
  }

  [[noreturn]] void refuse(std::string_view expected) const {
    const auto line = 1 + std::count(text_.begin(), text_.begin() + at_, '\n');
    fail("PTX line {}: expected {}, found '{}'", line, expected, token_.substr(0, 60));
  }

 private:
  static bool inWord(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == '$' ||
           c == '%' || c == '.';
  }

  bool ahead(std::string_view mark) const { return text_.substr(at_).starts_with(mark); }

  void skipPast(std::string_view mark) {
    const size_t found = text_.find(mark, at_ + 1);
    at_ = found == std::string_view::npos ? text_.size() : found + mark.size();
  }

  std::string_view scan() {
    while (at_ < text_.size()) {
      if (static_cast<unsigned char>(text_[at_]) <= ' ') {
        ++at_;
      } else if (ahead("//") || ahead("/*")) {
        skipPast(ahead("//") ? "\n" : "*/");
      } else {
        break;
      }
    }
    const size_t begin = at_;
    while (at_ < text_.size() && (inWord(text_[at_]) || ahead("::"))) at_ += text_[at_] == ':' ? 2 : 1;
    if (at_ == begin && ahead("\"")) skipPast("\"");
    if (at_ == begin && at_ < text_.size()) ++at_;
    return text_.substr(begin, at_ - begin);
  }

  std::string_view text_;
  std::string_view token_;
  size_t at_ = 0;
};

}  // namespace gpusim::ptx
