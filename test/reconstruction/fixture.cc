#include "reconstruction/fixture.h"

#include "reference/reference.h"

namespace pixtrack::test {

std::vector<Result> EveryBackend::checkAll(const std::vector<Feds>& events) {
  std::vector<Result> results;
  for (const Feds& event : events) {
    results.push_back(reconstruct(setup, event));
    EXPECT_EQ(reference::audit(files, config, event, results.back()), "") << "event " << results.size() - 1;
  }
  expectEverywhere({events[0]}, {results[0]});

  // Jobs seldom count doublets, and then take a shorter path.
  std::vector<Feds> job = events;
  std::vector<Result> wanted = results;
  for (Result& result : wanted) result.doublets = {.links = result.doublets.links, .linked = result.doublets.linked};
  setup.countDoublets = false;
  job.insert(job.begin(), ordinaryEvent(0));
  wanted.insert(wanted.begin(), reconstruct(setup, job.front()));
  job.push_back(ordinaryEvent(1));
  wanted.push_back(reconstruct(setup, job.back()));
  expectEverywhere(job, wanted);
  setup.countDoublets = true;
  return results;
}

void EveryBackend::expectEverywhere(const std::vector<Feds>& events, const std::vector<Result>& wanted) const {
  for (const Target& target : targets()) {
    const std::vector<Result> found = Job(*target.make(), setup, events).results();
    for (size_t i = 0; i < events.size(); ++i) {
      EXPECT_EQ(difference(found[i], wanted[i]), "") << target.name << ", event " << i << " of " << events.size();
    }
  }
}

void EveryBackend::alter(const std::function<void(ConditionsFiles&)>& change) {
  change(files);
  setup.conditions = parseConditions(files);
}

}  // namespace pixtrack::test
