#include "gpusim/suite.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <boost/program_options/parsers.hpp>
#include <list>
#include <nlohmann/json.hpp>
#include <sstream>

#include "gpusim/output_file.h"

namespace gpusim {
namespace {

using Json = nlohmann::ordered_json;

struct Run {
  int line = 0;
  std::string command;
  std::vector<std::string> words;
  int status = 0;
  Json kernels = Json::array();
};

std::vector<Run> readSuite(const std::string& path) {
  std::ifstream file(path);
  if (!file) fail("--suite: cannot read '{}'", path);
  std::vector<Run> runs;
  int number = 0;
  for (std::string line; std::getline(file, line);) {
    if (++number == 1) boost::erase_first(line, "\xef\xbb\xbf");
    boost::trim(line);
    if (line.empty() || line[0] == '#') continue;
    Run& run = runs.emplace_back(Run{number, line, {}});
    try {
      run.words = boost::program_options::split_unix(line);
    } catch (const std::exception& error) {
      fail("{}:{}: {}", path, number, error.what());
    }
    if (!line.starts_with('-')) run.words.insert(run.words.begin(), "--");
  }
  if (runs.empty()) fail("--suite: '{}' names no program", path);
  return runs;
}

/// A run in progress. Its output is shown only if it fails.
class Child {
 public:
  Child(Run& run, const std::vector<std::string>& common) : run_(run) {
    std::string pattern = std::filesystem::temp_directory_path() / "gpusim-XXXXXX";
    if (!mkdtemp(pattern.data())) fail("cannot make '{}': {}", pattern, std::strerror(errno));
    folder_ = pattern;
    std::vector<std::string> words{"gpusim", "--counters", folder_ / "counters"};
    words.insert(words.end(), common.begin(), common.end());
    words.insert(words.end(), run.words.begin(), run.words.end());
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, (folder_ / "output").c_str(), O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    const int error = posix_spawn(&id, "/proc/self/exe", &actions, nullptr, argumentVector(words).data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error) fail("cannot start '{}': {}", run.command, std::strerror(error));
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

  void collect(int status) {
    run_.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    if (std::ifstream counters(folder_ / "counters"); counters) run_.kernels = Json::parse(counters)["kernels"];
    if (run_.status == 0) return;
    fmt::print(stderr, "gpusim: line {} ({}) ended with status {}:\n{}", run_.line, run_.command, run_.status,
               (std::ostringstream() << std::ifstream(folder_ / "output").rdbuf()).str());
  }

  pid_t id = 0;

 private:
  Run& run_;
  std::filesystem::path folder_;
};

/// Text is quoted, and marked as text where a spreadsheet would take it for a formula.
std::string cell(const Json& value) {
  if (!value.is_string()) return value.is_null() ? "" : value.dump();
  const std::string text = value;
  const bool formula = text.find_first_of("=+-@\t\r") == 0;
  return fmt::format("\"{}{}\"", formula ? "'" : "", boost::replace_all_copy(text, "\"", "\"\""));
}

std::string csvOf(const std::vector<Run>& runs) {
  std::vector<Json> rows;
  Json columns;
  for (const Run& run : runs) {
    for (const Json& kernel : run.kernels.empty() ? Json::array({Json::object()}) : run.kernels) {
      Json& row = rows.emplace_back(Json{{"line", run.line}, {"command", run.command}, {"status", run.status}});
      row.update(kernel);
      row.erase("stalls");
      columns.update(row);
    }
  }
  std::string text;
  for (const auto& column : columns.items()) text += column.key() + ",";
  for (const Json& row : rows) {
    text.back() = '\n';
    for (const auto& column : columns.items()) text += cell(row.value(column.key(), Json())) + ",";
  }
  text.back() = '\n';
  return text;
}

}  // namespace

bool runSuite(const Options& options) {
  std::vector<Run> runs = readSuite(options.suite);
  std::list<Child> children;
  for (auto next = runs.begin(); next != runs.end() || !children.empty();) {
    if (next != runs.end() && std::ssize(children) < options.settings.timing.threads) {
      children.emplace_back(*next++, options.passedOn);
      continue;
    }
    int status = 0;
    const auto child = std::ranges::find(children, wait(&status), &Child::id);
    if (child == children.end()) fail("lost track of a program of the suite: {}", std::strerror(errno));
    child->collect(status);
    children.erase(child);
  }
  options.csv.empty() ? fmt::print("{}", csvOf(runs)) : OutputFile(options.csv).commit(csvOf(runs));
  return std::ranges::all_of(runs, [](const Run& run) { return run.status == 0; });
}

}  // namespace gpusim
