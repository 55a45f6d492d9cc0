#include "cuda/stages.h"
#include "cuda/warp.cuh"
#include "physics/pixels.h"

namespace pixtrack {
namespace kernels {

/// A block for each FED.
__global__ void decodePixels(const __grid_constant__ PixelConfig config, const DeviceInput input,
                             const Device<Pixels> output, const PerEvent<ModuleRange> allRanges,
                             const Counters<DigiCounts> allCounts) {
  const uint32_t slot = blockIdx.y;
  const RawEvent raw = input.event(slot);
  const uint32_t feds = raw.size > 0 ? raw.feds() : 0;
  const ConditionsView& conditions = input.conditions;
  const Pixels pixels = output.room(slot);
  ModuleRange* ranges = allRanges[slot];
  DigiCounts& counts = allCounts[slot];
  const auto countError = [&](int error) { atomicAdd(&counts.errors[error - kFirstStatusWord], 1); };

  for (uint32_t index = blockIdx.x; index < feds; index += gridDim.x) {
    const FedRange fed = raw.fed(index);
    const uint32_t firstWord = raw.fed(0).begin;
    const int32_t cabling = cablingOf(conditions, fed.id);
    const FedRange payload = cabling < 0 ? FedRange{}
                                         : payloadOf(
                                               raw.words, fed,
                                               [&](int error) {
                                                 if (threadIdx.x == 0) countError(error);
                                               });
    if (threadIdx.x == 0) {
      atomicAdd(&counts.digis, payload.end - payload.begin);
      if (index == feds - 1) output.rows[slot] = fed.end - firstWord;
    }

    for (uint32_t i = fed.begin + threadIdx.x; i - laneIndex() < fed.end; i += blockDim.x) {
      int32_t key = kNone, charge = 0;
      if (i >= payload.begin && i < payload.end) {
        const auto word = static_cast<int32_t>(__ldg(raw.words + i));
        const int32_t chip = __ldg(conditions.chips + (cabling + chipEntryOf(word)));
        const PixelAddress<int32_t> address = decodeAddress(word, chip);
        const int32_t codes = __ldg(conditions.gainCodes + address.gainEntry);
        if (!address.valid) {
          if (const int error = errorOf(word, chip)) countError(error);
        } else if (!isDeadOrNoisy(conditions.gainScale, codes)) {
          key = address.key;
          charge = chargeOf(config, conditions.gainScale, word, key, codes);
        }
      }
      const uint32_t row = i - firstWord;
      if (i < fed.end) {
        pixels.key[row] = key;
        pixels.charge[row] = charge;
      }
      // Only the first lane of a module's stretch widens its range.
      const int32_t module = key >> kKeyModuleShift;
      const bool starts = __shfl_up_sync(kWholeWarp, module, 1) != module || laneIndex() == 0;
      const unsigned laterStarts = __ballot_sync(kWholeWarp, starts) >> 1 | 1U << (kWarpSize - 1);
      if (starts && key != kNone) {
        atomicMax(&ranges[module].invertedBegin, ~row);
        atomicMax(&ranges[module].end, row + __ffs(laterStarts >> laneIndex()));
      }
    }
  }
}

}  // namespace kernels

void decodePixels(const Setup& setup, const DeviceInput& input, Batch& batch, Device<Pixels>& pixels,
                  const PerEvent<ModuleRange>& ranges, const Counters<DigiCounts>& counts) {
  constexpr unsigned kPixelFeds = 108;
  pixels = batch.table<Pixels>(input.maxWords);
  batch.launch("decodePixels", kernels::decodePixels, {{kPixelFeds, batch.slots()}, batch.width(64, 512)},
               setup.config.pixels, input, pixels, ranges, counts);
}

}  // namespace pixtrack
