#include "gpusim/machine/memory.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>

#include "gpusim/machine/lanes.h"

namespace gpusim {
namespace {

constexpr uint64_t kGuardBytes = 1 << 20;
constexpr uint64_t kPageBytes = 4096;
constexpr std::byte kJunk{0xcd};

/// The data, then its shadow if any, then a spare page that keeps host allocations apart.
uint64_t mappedBytes(uint64_t bytes, bool shadowed) { return roundUp(bytes, kPageBytes) * (1 + shadowed) + kPageBytes; }

void unmap(const Region& region) {
  if (region.kind != Region::Kind::kRegistered) munmap(region.data, mappedBytes(region.bytes, region.shadow));
}

}  // namespace

Memory::~Memory() { std::ranges::for_each(regions_, unmap); }

const Region* Memory::allocate(Region::Kind kind, uint64_t bytes, int device) {
  if (bytes > kDeviceWindow) return nullptr;
  const bool hidden = kind == Region::Kind::kDevice || kind == Region::Kind::kConstant;
  const bool shadowed = hidden && shadowed_;
  void* mapped = mmap(nullptr, mappedBytes(bytes, shadowed), PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  uint8_t* shadow = shadowed ? static_cast<uint8_t*>(mapped) + roundUp(bytes, kPageBytes) : nullptr;
  return add({hidden ? next_ : uint64_t(mapped), bytes, static_cast<std::byte*>(mapped), shadow, kind, device});
}

void Memory::adopt(void* host, uint64_t bytes, int device) {
  add({uint64_t(host), bytes, static_cast<std::byte*>(host), nullptr, Region::Kind::kRegistered, device});
}

const Region* Memory::add(Region region) {
  region.stableBegin = next_ + region.begin % 16;
  next_ += roundUp(region.bytes, kPageBytes) + kGuardBytes;
  return &*regions_.insert(after(region.begin), region);
}

void Memory::release(uint64_t begin) {
  const auto region = after(begin) - 1;
  unmap(*region);
  regions_.erase(region);
}

std::vector<Region>::const_iterator Memory::after(uint64_t address) const {
  return std::ranges::upper_bound(regions_, address, {}, &Region::begin);
}

const Region* Memory::find(uint64_t address) const {
  const auto next = after(address);
  return next != regions_.begin() && next[-1].contains(address) ? &next[-1] : nullptr;
}

bool Memory::overlaps(uint64_t begin, uint64_t bytes) const {
  const auto next = after(begin);
  return find(begin) || (next != regions_.end() && next->begin - begin < bytes);
}

std::string Memory::describe(uint64_t address) const {
  const auto next = after(address);
  if (next != regions_.begin() && address - next[-1].begin < next[-1].bytes + kGuardBytes / 2) {
    return fmt::format("byte {} of an allocation of {} bytes", address - next[-1].begin, next[-1].bytes);
  }
  if (next != regions_.end() && next->begin - address < kGuardBytes / 2) {
    return fmt::format("{} bytes before an allocation of {} bytes", next->begin - address, next->bytes);
  }
  return fmt::format("address {:#x}, {}", address,
                     wasDeviceMemory(address) ? "freed or far from any allocation" : "not device memory");
}

Region Memory::view(uint64_t address) const {
  const Region* region = find(address);
  if (!region) return {.data = reinterpret_cast<std::byte*>(address)};
  const uint64_t offset = address - region->begin;
  return {.data = region->data + offset, .shadow = region->shadow ? region->shadow + offset : nullptr};
}

void Memory::copy(uint64_t to, uint64_t from, uint64_t bytes) {
  const Region target = view(to), source = view(from);
  std::memmove(target.data, source.data, bytes);
  if (target.shadow && source.shadow) {
    std::memmove(target.shadow, source.shadow, bytes);
  } else if (target.shadow) {
    std::memset(target.shadow, kWritten, bytes);
  } else if (source.shadow) {
    for (uint64_t i = 0; i < bytes; ++i) target.data[i] = source.shadow[i] ? target.data[i] : kJunk;
  }
}

void Memory::fill(uint64_t to, int value, uint64_t bytes) {
  const Region target = view(to);
  std::memset(target.data, value, bytes);
  if (target.shadow) std::memset(target.shadow, kWritten, bytes);
}

}  // namespace gpusim
