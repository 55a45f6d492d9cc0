#pragma once

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "gpusim/error.h"

namespace gpusim {

/// A file that appears whole or not at all. A pipe or a terminal is written in place.
class OutputFile {
 public:
  explicit OutputFile(const std::string& path)
      : path_(path),
        inPlace_(std::filesystem::is_symlink(path) ||
                 (std::filesystem::exists(path) && !std::filesystem::is_regular_file(path))),
        draft_(inPlace_ ? path : fmt::format("{}.{}.part", path, getpid())),
        stream_(draft_, std::ios::binary | (inPlace_ ? std::ios::app : std::ios::trunc)) {
    if (!stream_) refuse();
  }
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile() {
    if (!inPlace_) std::remove(draft_.c_str());
  }

  void commit(std::string_view content) {
    if (inPlace_ && std::filesystem::is_regular_file(path_)) std::filesystem::resize_file(path_, 0);
    stream_ << content;
    stream_.close();
    if (!stream_ || (!inPlace_ && std::rename(draft_.c_str(), path_.c_str()) != 0)) refuse();
  }

 private:
  [[noreturn]] void refuse() const { fail("cannot write '{}': {}", path_, std::strerror(errno)); }

  std::string path_;
  bool inPlace_;
  std::string draft_;
  std::ofstream stream_;
};

}  // namespace gpusim
