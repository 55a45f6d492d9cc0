#include "cuda/backend.h"

#include <cstdlib>

#include "cuda/gpu_stream.h"
#include "cuda/stages.h"

namespace pixtrack {
namespace {

/// The conditions in one GPU's memory.
class DeviceConditions {
 public:
  explicit DeviceConditions(const Conditions& conditions) : view_(conditions.view()) {
    view_.fedCabling = upload(conditions.fedCabling);
    view_.chips = upload(conditions.chips);
    view_.gainCodes = upload(conditions.gainCodes);
    view_.modules = upload(conditions.modules);
    // A copy from pageable memory may return before it has arrived.
    check(cudaDeviceSynchronize(), "upload the conditions");
  }

  const ConditionsView& view() const { return view_; }

 private:
  template <class T>
  const T* upload(const std::vector<T>& values) {
    if (values.empty()) return nullptr;
    const size_t bytes = values.size() * sizeof(T);
    std::byte* memory = arrays_.emplace_back(allocateDevice(bytes)).get();
    check(cudaMemcpy(memory, values.data(), bytes, cudaMemcpyHostToDevice), "upload the conditions");
    return reinterpret_cast<const T*>(memory);
  }

  std::vector<DeviceMemory> arrays_;
  ConditionsView view_;
};

/// The runtime gives one answer for a missing driver and for an old one, and one for absent GPUs and for hidden ones.
int countDevices() {
  int count = 0, driverVersion = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess && count > 0) return count;
  cudaDriverGetVersion(&driverVersion);
  if (driverVersion == 0) throw NoGpu("no NVIDIA driver is installed");
  if (status != cudaErrorNoDevice) check(status, "start");
  if (const char* visible = std::getenv("CUDA_VISIBLE_DEVICES")) {
    throw Error("no GPU is visible with CUDA_VISIBLE_DEVICES='{}'", visible);
  }
  throw NoGpu("the NVIDIA driver finds no GPU");
}

class CudaBackend final : public Backend {
 public:
  explicit CudaBackend(const GpuOptions& options) : options_(options), visibleDevices_(countDevices()) {
    for (int device = 0; device < visibleDevices_; ++device) {
      if (options.onlyDevice < 0 || options.onlyDevice % visibleDevices_ == device) devices_.push_back(device);
    }
    conditions_.resize(devices_.size());
  }

  std::vector<std::string> devices() const override {
    std::vector<std::string> names;
    for (const int device : devices_) {
      cudaDeviceProp properties{};
      check(cudaGetDeviceProperties(&properties, device), "describe a GPU");
      names.emplace_back(properties.name);
    }
    return names;
  }

  std::string description() const override {
    int runtime = 0, driver = 0;
    check(cudaRuntimeGetVersion(&runtime), "give its version");
    check(cudaDriverGetVersion(&driver), "give the driver's version");
    return fmt::format("CUDA {}.{}, driver {}.{}", runtime / 1000, runtime % 1000 / 10, driver / 1000,
                       driver % 1000 / 10);
  }

  int batchSize() const override { return options_.batchSize; }

  size_t freeMemory() const override {
    size_t least = SIZE_MAX;
    for (const int device : devices_) {
      size_t free = 0, total = 0;
      check(cudaSetDevice(device), "select a GPU");
      check(cudaMemGetInfo(&free, &total), "report its free memory");
      least = std::min(least, free);
    }
    return least;
  }

  void addPlugins(Registry& registry) const override {
    HostChain::addServices(registry);
    registry.addServices<Batch, DeviceInput, FinishedSlot>();
    addGpuPlugins(registry);
  }

  void prepareInput(std::span<const uint32_t> memory) override {
    if (memory.empty()) return;
    auto* words = const_cast<uint32_t*>(memory.data());
    check(cudaSetDevice(devices_.front()), "select a GPU");
    check(cudaHostRegister(words, memory.size_bytes(), cudaHostRegisterPortable), "pin the input");
    pinnedInput_.emplace_back(words);
  }

  std::unique_ptr<Stream> makeStream(int index, const Setup& setup, const std::vector<Plugin>& plan) override {
    const size_t which = index % devices_.size();
    check(cudaSetDevice(devices_[which]), "select a GPU");
    if (!conditions_[which]) conditions_[which].emplace(setup.conditions);
    return std::make_unique<GpuStream>(visibleDevices_ > 1 ? devices_[which] : GpuStream::kOnlyDevice, options_, setup,
                                       conditions_[which]->view(), plan);
  }

 private:
  GpuOptions options_;
  int visibleDevices_;
  std::vector<int> devices_;
  std::vector<std::optional<DeviceConditions>> conditions_;
  std::vector<Owned<uint32_t*, cudaHostUnregister>> pinnedInput_;
};

}  // namespace

std::unique_ptr<Backend> makeCudaBackend(const GpuOptions& options) { return std::make_unique<CudaBackend>(options); }

}  // namespace pixtrack
