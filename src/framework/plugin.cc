#include "framework/plugin.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>
#include <boost/core/demangle.hpp>

#include "formats/error.h"

namespace pixtrack {
namespace {

std::string nameOf(std::type_index type) {
  return boost::algorithm::erase_all_copy(boost::core::demangle(type.name()), "pixtrack::");
}

bool contains(const auto& range, const auto& value) { return std::ranges::find(range, value) != range.end(); }

}  // namespace

void Registry::insert(Plugin plugin) {
  const auto existing = std::ranges::find(plugins_, plugin.name, &Plugin::name);
  if (existing == plugins_.end()) {
    plugins_.push_back(std::move(plugin));
  } else {
    *existing = std::move(plugin);
  }
}

bool Registry::isService(std::type_index type) const { return contains(services_, type); }

std::vector<std::string> Registry::productNames(const std::vector<std::type_index>& types) const {
  std::vector<std::string> names;
  for (const std::type_index type : types) {
    if (!isService(type)) names.push_back(nameOf(type));
  }
  return names;
}

const Plugin& Registry::producer(std::type_index product, const Plugin& reader) const {
  const auto writesIt = [&](const Plugin& plugin) { return contains(plugin.writes, product); };
  const auto first = std::ranges::find_if(plugins_, writesIt);
  if (first == plugins_.end()) {
    throw Error("plugin {} reads {}, which no plugin of this back end writes", reader.name, nameOf(product));
  }
  if (const auto second = std::find_if(first + 1, plugins_.end(), writesIt); second != plugins_.end()) {
    throw Error("plugins {} and {} both write {}; to replace a plugin, use its name", first->name, second->name,
                nameOf(product));
  }
  if (reader.place == Place::kDevice && first->place == Place::kHost) {
    throw Error("GPU plugin {} reads {} from host plugin {}, but the GPU never waits for the host", reader.name,
                nameOf(product), first->name);
  }
  return *first;
}

void Registry::appendWithInputs(const Plugin& plugin, std::vector<std::string>& path, std::vector<Plugin>& plan) const {
  if (std::ranges::find(plan, plugin.name, &Plugin::name) != plan.end()) return;
  if (const auto start = std::ranges::find(path, plugin.name); start != path.end()) {
    throw Error("the plugins form a cycle: {} needs {}", fmt::join(start, path.end(), " needs "), plugin.name);
  }
  path.push_back(plugin.name);
  for (const std::type_index product : plugin.reads) {
    if (!isService(product)) appendWithInputs(producer(product, plugin), path, plan);
  }
  for (const std::type_index product : plugin.writes) {
    if (!isService(product)) producer(product, plugin);
  }
  path.pop_back();
  plan.push_back(plugin);
}

std::vector<Plugin> Registry::plan(const std::string& stopAfter) const {
  std::vector<Plugin> plan;
  std::vector<std::string> path, names;
  for (const Plugin& plugin : plugins_) {
    if (stopAfter.empty() ? !plugin.onDemand : plugin.name == stopAfter) appendWithInputs(plugin, path, plan);
    if (!plugin.onDemand) names.push_back(plugin.name);
  }
  if (!stopAfter.empty() && plan.empty()) {
    throw Error("there is no plugin named '{}'; the plugins are {}", stopAfter, fmt::join(names, ", "));
  }
  return plan;
}

}  // namespace pixtrack
