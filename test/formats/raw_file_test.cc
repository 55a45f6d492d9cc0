#include "formats/raw_file.h"

#include <gmock/gmock.h>

#include <sstream>

#include "formats/error.h"
#include "support/feds.h"
#include "support/file_layout.h"

namespace pixtrack::test {
namespace {

const std::string kEvent = toBytes({frame(1200, std::array{1U, 2U, 3U}), {1201, {}}, frame(7, std::array{4U, 5U})});

auto endsEarly() { return testing::ThrowsMessage<Error>(testing::HasSubstr("ends inside the event")); }

std::vector<uint32_t> wordsOf(RawEvent event, uint32_t fed) {
  return {event.words + event.fed(fed).begin, event.words + event.fed(fed).end};
}

TEST(RawFile, KeepsEveryFedOfEveryEvent) {
  const RawEvents events(kEvent + toBytes({}) + kEvent);
  ASSERT_EQ(events.size(), 3);
  EXPECT_EQ(events[1].feds(), 0);
  ASSERT_EQ(events[2].feds(), 3);
  EXPECT_EQ(events[2].fed(2).id, 7);
  EXPECT_THAT(wordsOf(events[2], 0), testing::ElementsAre(1200 << 8, 0x5U << 28, 1, 2, 3, 0, 0, 0xAU << 28 | 4));
  EXPECT_THAT(wordsOf(events[2], 1), testing::IsEmpty());
  EXPECT_GE(events.memory().data() + events.memory().size(), events[2].words + events[2].size + RawEvent::kAlignment);
}

TEST(RawFile, IgnoresBytesAfterTheLastWholeWord) {
  for (uint32_t extra = 1; extra < 8; ++extra) {
    std::string bytes = kEvent;
    poke<uint32_t>(bytes, 8, 32 + extra);
    bytes.insert(12 + 32, extra, '\xFF');
    EXPECT_TRUE(std::ranges::equal(RawEvents(bytes).memory(), RawEvents(kEvent).memory()));
  }
}

TEST(RawFile, AFileCutAnywhereInsideAnEventIsRefused) {
  for (size_t size = 1; size < kEvent.size(); ++size) {
    EXPECT_THAT([&] { RawEvents(kEvent + kEvent.substr(0, size)); }, endsEarly()) << size;
  }
}

TEST(RawFile, ClaimedSizesAllocateNothing) {
  for (const size_t at : {0, 8}) {
    for (const uint32_t claim : {1U << 26, ~0U}) {
      std::string bytes = kEvent;
      poke(bytes, at, claim);
      RawEvents events;
      std::istringstream file(bytes);
      uint64_t left = bytes.size();
      EXPECT_THAT([&] { events.read(file, left); }, endsEarly());
      EXPECT_LT(events.memory().size(), bytes.size());
    }
  }
}

TEST(RawFile, AnEventAboveTheLimitIsRefusedBeforeItIsRead) {
  std::string bytes = kEvent;
  poke(bytes, 8, 1U << 30);
  std::istringstream file(bytes);
  uint64_t left = uint64_t{1} << 40;
  EXPECT_THAT([&] { RawEvents().read(file, left); }, testing::ThrowsMessage<Error>(testing::HasSubstr("1 GiB")));
}

}  // namespace
}  // namespace pixtrack::test
