#pragma once

#include <sys/mman.h>

#include <memory>

namespace pixtrack {

/// Saves page faults and address translations in a large block. It is only advice, so a refusal does no harm.
inline void adviseHugePages(void* memory, size_t bytes) {
  constexpr size_t kHugePage = 2 << 20;
  if (std::align(kHugePage, kHugePage, memory, bytes) != nullptr)
    madvise(memory, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
}

}  // namespace pixtrack
