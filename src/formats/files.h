#pragma once

#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>

namespace pixtrack {

/// Throws an `Error` that names the file and the cause if it is missing or no regular file.
uint64_t fileSize(const std::filesystem::path& path);

/// The whole of a small file. One above 256 MiB is refused.
std::string readFile(const std::filesystem::path& path);

/// A file that appears whole, on `commit`, or not at all. Until then an earlier file of its name is untouched.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  /// Ends the writing. Close all files of a set before committing any, as a full disk may show only here.
  void close();
  void commit();

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path path_, temporary_;
  std::FILE* file_;
};

/// The `data` folder beside the program `argv0`, found without following a link to the program.
std::filesystem::path dataFolderBeside(const char* argv0);

}  // namespace pixtrack
