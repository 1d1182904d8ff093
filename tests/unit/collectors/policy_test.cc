#include "collectors/policy/policy.h"

#include <gtest/gtest.h>

#include <array>

#include "collectors/policy/collection_set.h"
#include "tests/unit/collectors/policy_simulation.h"

namespace g1gc::policy {
namespace {

constexpr double kGoalNs = 5 * kNsPerMs;
constexpr Load kLight{};
constexpr Load kHeavy{.survival = 0.5, .ns_per_traced_byte = 2};

Options with_goal(double pause_ms) {
  Options options;
  options.pause_ms = pause_ms;
  return options;
}

// A program with this much live data, some time after it has begun to leak.
Simulation settled(size_t live_bytes, const Load& load, const Options& options = {},
                   Abilities abilities = Simulation::kG1) {
  Simulation simulation(options, abilities);
  simulation.grow(live_bytes);
  simulation.run(load, 4 * kGiB);
  return simulation;
}

TEST(Estimate, FollowsAStepAndAllowsForScatter) {
  Estimate estimate(99);
  for (int i = 0; i < 30; ++i) estimate.add(10);
  EXPECT_DOUBLE_EQ(estimate.high(), 10);
  for (int i = 0; i < 30; ++i) estimate.add(i % 2 != 0 ? 15 : 25);
  EXPECT_NEAR(estimate.mean(), 20, 1);
  EXPECT_GT(estimate.high(), 25);
}

TEST(Policy, SteadyLoadSettlesJustWithinTheGoal) {
  const Observed observed = settled(256 * kMiB, kHeavy).run(kHeavy, 2 * kGiB);
  EXPECT_LE(observed.pause_percentile_ns(1), kGoalNs);
  EXPECT_GE(observed.pause_percentile_ns(0.5), kGoalNs / 2);
  EXPECT_EQ(observed.fulls, 0);
}

TEST(Policy, SteppedLoadOverrunsOnceOrTwiceAndRecovers) {
  Simulation simulation = settled(256 * kMiB, kLight);
  const size_t light_eden = simulation.policy().eden_bytes();
  const Observed observed = simulation.run(kHeavy, kGiB);
  EXPECT_LE(std::ranges::count_if(observed.young_pauses_ns, [](double ns) { return ns > kGoalNs; }),
            2);
  EXPECT_LT(simulation.policy().eden_bytes(), light_eden / 2);
  simulation.run(kLight, kGiB);
  EXPECT_EQ(simulation.policy().eden_bytes(), light_eden);
}

TEST(Policy, NoisyLoadKeepsTheGoalAtThe99thPercentile) {
  Load load = kHeavy;
  load.noise = 0.4;
  EXPECT_LE(settled(256 * kMiB, load).run(load, 8 * kGiB).pause_percentile_ns(0.99), kGoalNs);
}

TEST(Policy, ALongerGoalMeansFewerAndLongerPauses) {
  const auto observe = [](double pause_ms) {
    const Load load{.survival = 0.2};
    return settled(256 * kMiB, load, with_goal(pause_ms)).run(load, 4 * kGiB);
  };
  const std::array observed{observe(1), observe(5), observe(50)};
  for (size_t i = 1; i < observed.size(); ++i) {
    EXPECT_LT(2 * observed[i].young_pauses_ns.size(), observed[i - 1].young_pauses_ns.size());
    EXPECT_GT(observed[i].pause_percentile_ns(0.5), observed[i - 1].pause_percentile_ns(0.5));
  }
}

TEST(Policy, AGoalThatCannotBeMetDoesNotStarveTheProgram) {
  const Load load{.fixed_pause_ns = 2 * kGoalNs};
  Simulation simulation = settled(256 * kMiB, load);
  EXPECT_GT(real(simulation.policy().eden_bytes()) / load.bytes_per_ns, load.fixed_pause_ns);
}

TEST(Policy, MarkingEndsInTimeWithoutHoldingTheProgramUp) {
  const Load load{.survival = 0.2};
  Simulation simulation = settled(kGiB, load);
  simulation.run(load, 16 * kGiB);
  const Observed observed = simulation.run(load, 32 * kGiB);
  EXPECT_GT(observed.cycles, 5);
  EXPECT_EQ(observed.throttles + observed.fulls, 0);
  EXPECT_LT(observed.peak_bytes, 1.6 * simulation.live_bytes());
}

TEST(Policy, SlowMarkingThrottlesAndThenGetsMoreRoom) {
  const Load load{.survival = 0.6, .ns_per_marked_byte = 1};
  Simulation simulation = settled(512 * kMiB, load);
  const Observed observed = simulation.run(load, 16 * kGiB);
  EXPECT_GT(observed.throttles, 0);
  EXPECT_EQ(observed.fulls, 0);
  EXPECT_GT(real(simulation.policy().old().room_bytes()), 0.6 * simulation.live_bytes());
  EXPECT_LT(observed.peak_bytes, 4 * simulation.live_bytes());
}

TEST(Policy, GrowthWithoutALeakIsRarelyMarkedAndEndsWithTheBarrierOff) {
  Simulation simulation;
  const Observed observed = simulation.grow(8 * kGiB);
  EXPECT_LE(observed.cycles, 4);
  EXPECT_EQ(observed.throttles + observed.fulls, 0);
  EXPECT_LT(observed.young_pauses_ns.size(), 64);
  EXPECT_FALSE(simulation.policy().needs_barrier(false));
}

TEST(Policy, AProbeNoticesALeakThatStartsLate) {
  Simulation simulation;
  simulation.grow(2 * kGiB);
  EXPECT_LT(simulation.run(kLight, 8 * kGiB).peak_bytes, 1.55 * simulation.live_bytes());
  EXPECT_TRUE(simulation.policy().needs_barrier(false));
}

TEST(Policy, ProbesGoOnWhileASnapshotIsMarked) {
  Policy policy({}, {.young = true, .concurrent = true});
  const Situation start{.used_bytes = 64 * kMiB};
  policy.record_young({.eden_bytes = 64 * kMiB, .surviving_eden_bytes = 64 * kMiB}, start);
  policy.record_cycle_start(start);
  ASSERT_FALSE(policy.needs_barrier(true));
  EXPECT_EQ(policy.decide({64 * kMiB, 128 * kMiB, true}).action, Action::kProbe);
}

TEST(Policy, TheBarrierIsOffWhileItCostsMoreThanItSaves) {
  Simulation simulation = settled(256 * kMiB, kLight);
  const Observed observed = simulation.run({.written_cards_per_mib = 20'000}, 8 * kGiB);
  EXPECT_LT(observed.young_pauses_ns.size(), 8 * kGiB / (16 * kMiB) / 2);
  EXPECT_GT(observed.cycles, 10);
  simulation.run(kLight, kGiB);
  EXPECT_TRUE(simulation.policy().needs_barrier(false));
}

TEST(Policy, ACostlyBarrierBringsMoreRoomAndFewerProbes) {
  Simulation simulation = settled(64 * kMiB, kLight);
  const size_t usual_room = simulation.policy().old().room_bytes();
  const Observed observed = simulation.run({.written_cards_per_mib = 20'000}, 8 * kGiB);
  EXPECT_GT(simulation.policy().old().room_bytes(), usual_room * 3 / 2);
  EXPECT_LT(observed.probes, observed.cycles * 2);
  simulation.run(kLight, kGiB);
  EXPECT_LT(simulation.policy().old().room_bytes(), usual_room * 5 / 4);
}

TEST(Policy, OldDataThatDiesWithoutGrowthIsFoundByVolume) {
  const Load load{.survival = 0};
  Simulation simulation = settled(256 * kMiB, load);
  simulation.drop_old_data();
  simulation.run(load, 20 * kGiB);
  EXPECT_LT(simulation.situation().used_bytes, 64 * kMiB);
}

TEST(Policy, StaysUnderALimitThatLeavesLittleRoom) {
  Options options;
  options.heap_limit_bytes = 640 * kMiB;
  const Load load{.survival = 0.1};
  const Observed observed = settled(512 * kMiB, load, options).run(load, 8 * kGiB);
  EXPECT_LT(observed.peak_bytes, real(options.heap_limit_bytes));
}

TEST(Policy, WithoutABarrierEveryCollectionIsACycle) {
  Simulation simulation = settled(512 * kMiB, kLight, {}, {.concurrent = true});
  const Observed observed = simulation.run(kLight, 8 * kGiB);
  EXPECT_TRUE(observed.young_pauses_ns.empty());
  EXPECT_EQ(observed.fulls, 0);
  EXPECT_LT(observed.peak_bytes, 2 * simulation.live_bytes());
}

TEST(Policy, WithoutConcurrencyTheOldGenerationGetsFullCollections) {
  const Load load{.survival = 0.2};
  const Observed observed = settled(256 * kMiB, load, {}, {.young = true}).run(load, 8 * kGiB);
  EXPECT_EQ(observed.cycles, 0);
  EXPECT_GT(observed.fulls, 5);
}

TEST(Policy, TheTimerStartsACycleBeforeAnyTrigger) {
  const Decision decision = Policy({}, Simulation::kG1).decide({.timer_due = true});
  EXPECT_EQ(decision.action, Action::kStartCycle);
  EXPECT_EQ(decision.cause, telemetry::Cause::kTimer);
}

TEST(YoungPolicy, KeepsSurvivorsOnlyWhileTheyDie) {
  Options options;
  options.max_tenuring = 6;
  YoungPolicy young(options);
  YoungResult result{16 * kMiB, kMiB, kMiB, kMiB / 4};
  for (int i = 0; i < 20; ++i) young.record(result);
  EXPECT_EQ(young.tenuring_threshold(), 6);
  result.surviving_survivor_bytes = result.survivor_bytes;
  for (int i = 0; i < 4; ++i) young.record(result);
  EXPECT_EQ(young.tenuring_threshold(), 1);
  result.surviving_eden_bytes = result.eden_bytes;
  young.record(result);
  EXPECT_EQ(young.tenuring_threshold(), 0);
}

TEST(CollectionSet, TakesTheMostGarbagePerCostWithinTheBudget) {
  std::array regions{OldRegion{0, kMiB, kMiB}, OldRegion{1, kMiB, 0}, OldRegion{2, kMiB / 2, kMiB}};
  rank_regions(regions);
  EXPECT_EQ(regions[0].index, 1);
  EXPECT_EQ(regions[1].index, 0);
  EXPECT_EQ(collection_set_size(regions, regions[0].cost_ns() + regions[1].cost_ns() + 1), 2);
  EXPECT_EQ(collection_set_size(regions, 0), 1);
}

}  // namespace
}  // namespace g1gc::policy
