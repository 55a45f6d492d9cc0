#pragma once

#include <memory>
#include <string>

#include "framework/stream.h"

namespace pixtrack {

/// What sets one of the programs apart.
struct Program {
  std::string name;
  std::unique_ptr<Backend> (*makeGpuBackend)(const GpuOptions&) = nullptr;
  int defaultBatchSize = 1;  ///< a program for which it is 1 neither batches nor uses graphs
};

/// Does all that the command line asks, reports any failure, and returns the exit status.
int runProgram(const Program& program, int argc, char** argv);

}  // namespace pixtrack
