#include "validation/ordered_writer.h"

namespace pixtrack {
namespace {

size_t bytesOf(const auto& texts) {
  size_t bytes = 0;
  for (const auto& text : texts) bytes += text.size();
  return bytes;
}

}  // namespace

OrderedWriter::OrderedWriter(std::span<const std::filesystem::path> paths, int64_t firstEvent, size_t maxParkedBytes)
    : files_(paths.begin(), paths.end()), maxParkedBytes_(maxParkedBytes), next_(firstEvent) {}

void OrderedWriter::append(const auto& texts) {
  for (auto file = files_.begin(); const auto& text : texts) (file++)->write(text);
  ++next_;
}

void OrderedWriter::write(int64_t event, std::span<const std::string_view> texts) {
  const size_t bytes = bytesOf(texts);
  std::unique_lock lock(mutex_);
  advanced_.wait(lock, [&] { return cancelled_ || event <= next_ || parkedBytes_ + bytes <= maxParkedBytes_; });
  if (cancelled_ || event < next_) return;
  if (event > next_) {
    if (parked_.try_emplace(event, texts.begin(), texts.end()).second) parkedBytes_ += bytes;
    return;
  }
  append(texts);
  while (const auto parked = parked_.extract(next_)) {
    parkedBytes_ -= bytesOf(parked.mapped());
    append(parked.mapped());
  }
  advanced_.notify_all();
}

void OrderedWriter::cancel() {
  const std::lock_guard lock(mutex_);
  cancelled_ = true;
  advanced_.notify_all();
}

}  // namespace pixtrack
