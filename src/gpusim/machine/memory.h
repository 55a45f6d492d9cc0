#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace gpusim {

// Nothing on the host is mapped at these addresses, so host code that follows a device pointer crashes, as it should.
inline constexpr uint64_t kWindowBytes = uint64_t(1) << 32;
inline constexpr uint64_t kSharedWindow = 0x1f00'0000'0000;
inline constexpr uint64_t kLocalWindow = kSharedWindow + 2 * kWindowBytes;
inline constexpr uint64_t kParameterWindow = kLocalWindow + 2 * kWindowBytes;
inline constexpr uint64_t kCodeWindow = kParameterWindow + 2 * kWindowBytes;
inline constexpr uint64_t kDeviceWindow = 0x2000'0000'0000;

/// What is known of a byte. Each byte of memory has one of these in its shadow.
enum Shadow : uint8_t { kUnwritten = 0, kWritten = 1, kGuard = 2 };

/// One allocation that kernels can reach.
struct Region {
  enum class Kind { kDevice, kConstant, kManaged, kPinned, kRegistered };

  uint64_t begin = 0;
  uint64_t bytes = 0;
  std::byte* data = nullptr;
  uint8_t* shadow = nullptr;  ///< null where the host writes unseen, or when the check is off
  Kind kind = Kind::kDevice;
  int device = 0;
  uint64_t stableBegin = 0;  ///< stands for `begin` in traces, since the host's addresses change from run to run

  bool onHost() const { return kind == Kind::kPinned || kind == Kind::kRegistered; }
  bool contains(uint64_t address) const { return address - begin < bytes; }
  bool holds(uint64_t address, uint64_t count) const { return contains(address) && count <= begin + bytes - address; }
};

/// All allocations of all devices. Addresses lie far apart and are never used twice.
class Memory {
 public:
  explicit Memory(bool shadowed) : shadowed_(shadowed) {}
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  ~Memory();

  /// Null if the host has no room. The result is valid until the next allocation or release.
  const Region* allocate(Region::Kind kind, uint64_t bytes, int device);
  void adopt(void* host, uint64_t bytes, int device);
  void release(uint64_t begin);

  const Region* find(uint64_t address) const;
  const Region* find(uint64_t address, uint32_t& hint) const {
    if (hint < regions_.size() && regions_[hint].contains(address)) return &regions_[hint];
    const Region* region = find(address);
    if (region) hint = region - regions_.data();
    return region;
  }
  bool wasDeviceMemory(uint64_t address) const { return address >= kDeviceWindow && address < next_; }
  bool overlaps(uint64_t begin, uint64_t bytes) const;
  /// Where an address lies relative to the nearest allocation.
  std::string describe(uint64_t address) const;

  /// An address in no region is the host's. Unwritten bytes stay so on a device, and reach the host as junk.
  void copy(uint64_t to, uint64_t from, uint64_t bytes);
  void fill(uint64_t to, int value, uint64_t bytes);

 private:
  const Region* add(Region region);
  std::vector<Region>::const_iterator after(uint64_t address) const;
  Region view(uint64_t address) const;

  bool shadowed_;
  std::vector<Region> regions_;  // by address
  uint64_t next_ = kDeviceWindow;
};

}  // namespace gpusim
