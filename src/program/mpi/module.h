#pragma once

#include "framework/ranks.h"

/// Starts MPI, which ends when the caller deletes the result. It is in a module of its own, so that a run without a
/// launcher needs neither the MPI library nor the time that it takes to start.
extern "C" pixtrack::Ranks* pixtrackJoinRanks();
