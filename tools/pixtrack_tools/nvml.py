"""Reads NVIDIA GPUs through the driver's management library. Nothing here changes a card's settings."""

import ctypes
import functools
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from . import ToolError

SM_CLOCK, MEMORY_CLOCK, CORE_SENSOR = 1, 2, 0


class ProcessInfo(ctypes.Structure):
    _fields_ = (("pid", ctypes.c_uint), ("memory", ctypes.c_ulonglong), ("instances", ctypes.c_uint * 2))


@functools.cache
def library() -> ctypes.CDLL | None:
    try:
        nvml = ctypes.CDLL("libnvidia-ml.so.1")
    except OSError:
        return None
    return nvml if nvml.nvmlInit_v2() == 0 else None


def call(function: str, *arguments: object) -> bool:
    nvml = library()
    return hasattr(nvml, function) and getattr(nvml, function)(*arguments) == 0


def text(function: str, *arguments: object) -> str:
    buffer = ctypes.create_string_buffer(96)
    call(function, *arguments, buffer, len(buffer))
    return buffer.value.decode()


@dataclass(frozen=True)
class Gpu:
    """Readings that a card does not offer are None."""

    index: int  # as in nvidia-smi
    handle: ctypes.c_void_p

    def number(self, function: str, *arguments: object) -> int | None:
        values = (ctypes.c_uint * 2)()
        return int(values[0]) if call(function, self.handle, *arguments, values) else None

    def name(self) -> str:
        return text("nvmlDeviceGetName", self.handle)

    def uuid(self) -> str:
        return text("nvmlDeviceGetUUID", self.handle)

    def utilization(self) -> int | None:
        return self.number("nvmlDeviceGetUtilizationRates")

    def temperature(self) -> int | None:
        return self.number("nvmlDeviceGetTemperature", CORE_SENSOR)

    def megahertz(self, clock: int) -> int | None:
        return self.number("nvmlDeviceGetClockInfo", clock)

    def watts(self) -> float | None:
        milliwatts = self.number("nvmlDeviceGetPowerUsage")
        return None if milliwatts is None else milliwatts / 1e3

    def joules(self) -> float | None:
        total = ctypes.c_ulonglong()
        known = call("nvmlDeviceGetTotalEnergyConsumption", self.handle, ctypes.byref(total))
        return total.value / 1e3 if known else None

    def megabytes_used_by(self, pids: Sequence[int]) -> float:
        processes = (ProcessInfo * 256)()
        count = ctypes.c_uint(len(processes))
        call("nvmlDeviceGetComputeRunningProcesses_v3", self.handle, ctypes.byref(count), processes)
        return float(sum(process.memory for process in processes[: count.value] if process.pid in pids) / 2**20)


def driver_version() -> str:
    return text("nvmlSystemGetDriverVersion")


def all_gpus() -> list[Gpu]:
    count = ctypes.c_uint()
    call("nvmlDeviceGetCount_v2", ctypes.byref(count))
    gpus = [Gpu(index, ctypes.c_void_p()) for index in range(count.value)]
    return [gpu for gpu in gpus if call("nvmlDeviceGetHandleByIndex_v2", gpu.index, ctypes.byref(gpu.handle))]


def visible_gpus(environment: Mapping[str, str] = os.environ) -> list[Gpu]:
    """Those in CUDA_VISIBLE_DEVICES. Its numbers are taken in bus order, which is CUDA's own among equal cards."""
    if "CUDA_VISIBLE_DEVICES" not in environment:
        return all_gpus()
    names = environment["CUDA_VISIBLE_DEVICES"].replace(",", " ").split()
    return [gpu for name in names for gpu in all_gpus() if name == str(gpu.index) or gpu.uuid().startswith(name)]


def select_gpus(indices: Sequence[int]) -> dict[str, str]:
    """The environment that gives a program these GPUs, and leaves it the inherited ones if there are none."""
    if not indices:
        return {}
    allowed = [gpu.index for gpu in visible_gpus()]
    if refused := [index for index in indices if index not in allowed]:
        limit = " within CUDA_VISIBLE_DEVICES" if "CUDA_VISIBLE_DEVICES" in os.environ else ""
        raise ToolError(f"cudaDevices asks for GPU {refused[0]}, but the GPUs{limit} are: {allowed or 'none'}")
    return {"CUDA_DEVICE_ORDER": "PCI_BUS_ID", "CUDA_VISIBLE_DEVICES": ",".join(map(str, indices))}
