#pragma once

#include <atomic>
#include <cstddef>
#include <filesystem>
#include <string>

#include "program/event_loop.h"

namespace pixtrack {

/// The cores that this process may run on.
int usableCores();

/// Runs tasks on exactly this many TBB threads, the calling one included.
Parallel tbbThreads(int threads);

/// The bytes that the system has available, or the limit of this process's control group if that is lower.
size_t availableHostMemory(const std::filesystem::path& root = "/");

std::string hostName();
std::string processorName();

/// From now on a closed pipe or a limit on file size shows as an error, so it gets a message and leaves no partial
/// file.
void makeFailedWritesErrors();

/// From now on Ctrl-C and SIGTERM only set this flag. A second one, over a second later, ends the process.
const std::atomic<bool>& catchInterrupts();
/// The exit status that a shell expects after that.
int interruptedStatus();

}  // namespace pixtrack
