#pragma once

#include <filesystem>
#include <memory>

#include "framework/plugin.h"
#include "framework/ranks.h"

// Code that is loaded at run time, and stays loaded.
namespace pixtrack {

/// Calls the library's `pixtrackAddPlugins`.
void loadPlugins(const std::filesystem::path& library, Registry& registry);

/// Joins the other ranks through the MPI module if a launcher started several, and is a lone process otherwise.
std::unique_ptr<Ranks> joinRanks();

}  // namespace pixtrack
