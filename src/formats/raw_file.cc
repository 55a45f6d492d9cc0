#include "formats/raw_file.h"

#include <sstream>

#include "formats/error.h"
#include "formats/huge_pages.h"

namespace pixtrack {
namespace {

constexpr size_t roundUp(size_t value, size_t step) { return (value + step - 1) / step * step; }

}  // namespace

RawEvents::RawEvents(const std::string& bytes) {
  std::istringstream file(bytes);
  for (uint64_t left = bytes.size(); left > 0;) read(file, left);
}

void RawEvents::read(std::istream& file, uint64_t& bytesLeft) {
  const auto need = [&](uint64_t bytes) {
    if (bytes > bytesLeft) throw Error("the file ends inside the event");
  };
  const auto take = [&](void* to, uint64_t bytes) {
    need(bytes);
    if (!file.read(static_cast<char*>(to), bytes)) throw Error("the file cannot be read to the event's end");
    bytesLeft -= bytes;
  };
  const size_t start = ends_.empty() ? 0 : ends_.back();
  const auto growTo = [&](size_t size) {
    if (size > RawEvent::kMaxWords) throw Error("the event is above the limit of 1 GiB");
    words_.resize(start + size);
  };

  uint32_t feds = 0;
  take(&feds, sizeof feds);
  need(uint64_t{feds} * 8);
  size_t size = roundUp(1 + size_t{3} * feds, 2);
  growTo(size);
  words_[start] = feds;
  for (size_t fed = 0; fed < feds; ++fed) {
    uint32_t header[2];
    take(header, sizeof header);
    const auto [id, bytes] = header;
    need(bytes);
    const size_t begin = size;
    size += bytes / 8 * 2;
    growTo(size);
    take(words_.data() + start + begin, bytes / 8 * 8);
    if (uint64_t ignored; bytes % 8 != 0) take(&ignored, bytes % 8);
    uint32_t* range = &words_[start + 1 + 3 * fed];
    range[0] = id;
    range[1] = begin;
    range[2] = size;
  }
  ends_.push_back(start + roundUp(size, RawEvent::kAlignment));
  words_.resize(ends_.back() + RawEvent::kAlignment);
}

void RawEvents::reserve(uint64_t fileBytes) {
  words_.reserve((fileBytes + fileBytes / 32) / sizeof(uint32_t) + 1024);
  adviseHugePages(words_.data(), words_.capacity() * sizeof(uint32_t));
}

void RawEvents::clear() {
  words_.clear();
  ends_.clear();
}

RawEvent RawEvents::operator[](size_t index) const {
  const size_t begin = index == 0 ? 0 : ends_[index - 1];
  return {words_.data() + begin, static_cast<uint32_t>(ends_[index] - begin)};
}

}  // namespace pixtrack
