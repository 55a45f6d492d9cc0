#include "formats/files.h"

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <utility>

#include "formats/error.h"

namespace pixtrack {

namespace fs = std::filesystem;

namespace {

// The final rename would take the place of a link, a pipe or a device such as /dev/null.
fs::path replaceable(fs::path path) {
  std::error_code absent;
  if (!fs::exists(path, absent)) return path;
  if (!fs::is_regular_file(path)) throw Error("cannot write {}: it is not a regular file", path.string());
  return fs::is_symlink(path) ? fs::canonical(path) : path;
}

}  // namespace

uint64_t fileSize(const fs::path& path) {
  std::error_code error;
  const uint64_t size = fs::file_size(path, error);
  if (error) throw Error("cannot read {}: {}", path.string(), error.message());
  return size;
}

std::string readFile(const fs::path& path) {
  constexpr uint64_t kLimit = 256 << 20;
  const uint64_t size = fileSize(path);
  if (size > kLimit) throw Error("{} has the wrong size: {} bytes is too many for this file", path.string(), size);
  std::string bytes(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), size)) {
    throw Error("cannot read {}: {}", path.string(), std::strerror(errno));
  }
  return bytes;
}

OutputFile::OutputFile(fs::path path)
    : path_(replaceable(std::move(path))),
      temporary_(fmt::format("{}.{}.partial", path_.string(), getpid())),
      file_(std::fopen(temporary_.c_str(), "wb")) {
  if (file_ == nullptr) fail();
}

OutputFile::~OutputFile() {
  if (file_ != nullptr) std::fclose(file_);
  std::remove(temporary_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  if (!bytes.empty() && std::fwrite(bytes.data(), bytes.size(), 1, file_) != 1) fail();
}

void OutputFile::close() {
  if (file_ != nullptr && std::fclose(std::exchange(file_, nullptr)) != 0) fail();
}

void OutputFile::commit() {
  close();
  if (std::rename(temporary_.c_str(), path_.c_str()) != 0) fail();
}

void OutputFile::fail() const { throw Error("cannot write {}: {}", path_.string(), std::strerror(errno)); }

fs::path dataFolderBeside(const char* argv0) {
  const fs::path invoked(argv0);
  return (invoked.has_parent_path() ? invoked : fs::canonical("/proc/self/exe")).parent_path() / "data";
}

}  // namespace pixtrack
