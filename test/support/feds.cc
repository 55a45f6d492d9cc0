#include "support/feds.h"

#include "formats/byte_writer.h"
#include "support/file_layout.h"

namespace pixtrack::test {

std::vector<uint32_t> Fed::payload() const {
  std::vector<uint32_t> halves;
  for (size_t i = 1; i + 1 < words.size(); ++i)
    halves.insert(halves.end(), {uint32_t(words[i]), uint32_t(words[i] >> 32)});
  return halves;
}

Fed frame(uint32_t id, std::span<const uint32_t> payload) {
  Fed fed{id, {header(id)}};
  for (size_t i = 0; i < payload.size(); i += 2) {
    fed.words.push_back(payload[i] | uint64_t{i + 1 < payload.size() ? payload[i + 1] : 0} << 32);
  }
  fed.words.push_back(trailer(fed.words.size() + 1));
  return fed;
}

std::string toBytes(const Feds& feds) {
  std::string bytes;
  append<uint32_t>(bytes, feds.size());
  for (const Fed& fed : feds) {
    append<uint32_t, uint32_t>(bytes, fed.id, 8 * fed.words.size());
    appendAll(bytes, fed.words);
  }
  return bytes;
}

Feds toFeds(const std::string& bytes) {
  Feds feds(peek<uint32_t>(bytes, 0));
  size_t at = 4;
  for (Fed& fed : feds) {
    fed.id = peek<uint32_t>(bytes, at);
    const uint32_t length = peek<uint32_t>(bytes, at + 4);
    for (uint32_t i = 0; i < length / 8; ++i) fed.words.push_back(peek<uint64_t>(bytes, at + 8 + 8 * i));
    at += 8 + length;
  }
  return feds;
}

}  // namespace pixtrack::test
