#pragma once

#include <cstring>
#include <string>
#include <vector>

#include "gpusim/machine/launch.h"

namespace gpusim {

/// Runs a few lines of PTX in one block. Each thread starts with its own %a, %b and %c, and ends by storing %d.
/// They come in three widths, as %a16, %a32 and %a64. %t is the thread's index, %p and %q are predicates, and %x and
/// %y are spare.
inline std::vector<uint64_t> runPtx(const std::string& body, int resultBits,
                                    const std::vector<std::array<uint64_t, 3>>& inputs) {
  const std::string text = R"(
.version 8.0
.target sm_90
.address_size 64
.visible .entry snippet(.param .u64 data) {
  .reg .b16 %a16, %b16, %c16, %d16;
  .reg .b32 %a32, %b32, %c32, %d32, %t, %x, %y;
  .reg .b64 %a64, %b64, %c64, %d64, %row;
  .reg .pred %p, %q;
  mov.u32 %t, %tid.x;
  ld.param.u64 %row, [data];
  mad.wide.u32 %row, %t, 24, %row;
  ld.global.u64 %a64, [%row];    ld.global.u32 %a32, [%row];    ld.global.u16 %a16, [%row];
  ld.global.u64 %b64, [%row+8];  ld.global.u32 %b32, [%row+8];  ld.global.u16 %b16, [%row+8];
  ld.global.u64 %c64, [%row+16]; ld.global.u32 %c32, [%row+16]; ld.global.u16 %c16, [%row+16];
  st.global.u64 [%row], 0;
)" + body + "\nst.global.u" +
                           std::to_string(resultBits) + " [%row], %d" + std::to_string(resultBits) + ";\n}";
  const ptx::Module module = ptx::parse(text);
  Kernel kernel;
  link(kernel, module, module.functions.at("snippet"), {});
  Memory memory(true);
  std::vector rows = inputs;
  const uint64_t bytes = rows.size() * sizeof rows[0],
                 address = memory.allocate(Region::Kind::kDevice, bytes, 0)->begin;
  memory.copy(address, uint64_t(rows.data()), bytes);
  Launch launch;
  launch.kernel = &kernel;
  launch.block[0] = rows.size();
  launch.parameters.resize(sizeof address);
  storeTo(launch.parameters.data(), address);
  run(launch, memory);
  memory.copy(uint64_t(rows.data()), address, bytes);
  std::vector<uint64_t> results;
  results.reserve(rows.size());
  for (const auto& row : rows) results.push_back(row[0]);
  return results;
}

}  // namespace gpusim
