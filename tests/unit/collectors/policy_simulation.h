// A made-up program and heap for the policy to steer. Time is a number that the model advances.
#pragma once

#include <algorithm>
#include <cstddef>
#include <random>
#include <vector>

#include "base/clock.h"
#include "collectors/policy/policy.h"

namespace g1gc::policy {

struct Load {
  double survival = 0.02;  // The share of new bytes that outlives a young collection.
  double old_death = 1;    // Old bytes that die for each byte that survives.
  double noise = 0;        // Costs vary by up to this share, either way.
  double bytes_per_ns = 2;
  double ns_per_traced_byte = 0.5;
  double ns_per_marked_byte = 0.15;
  double fixed_pause_ns = 200'000;
  double written_cards_per_mib = 10;
};

struct Observed {
  std::vector<double> young_pauses_ns;
  size_t probes = 0;
  size_t cycles = 0;
  size_t fulls = 0;
  size_t throttles = 0;
  double peak_bytes = 0;

  double pause_percentile_ns(double share) const {
    std::vector<double> sorted = young_pauses_ns;
    std::ranges::sort(sorted);
    return sorted.at(static_cast<size_t>(share * real(sorted.size() - 1)));
  }
};

class Simulation {
 public:
  static constexpr Abilities kG1{true, true, true, 800};

  explicit Simulation(const Options& options = {}, Abilities abilities = kG1)
      : policy_(options, abilities) {}

  Observed run(const Load& load, size_t bytes) {
    constexpr double kStepBytes = 128 * kKiB;
    load_ = load;
    observed_ = {};
    for (size_t steps = bytes / static_cast<size_t>(kStepBytes); steps != 0; --steps) {
      eden_ += kStepBytes;
      eden_live_ += load.survival * kStepBytes;
      const double dying = std::min(old_live_, load.survival * load.old_death * kStepBytes);
      old_live_ -= dying;
      old_dead_ += dying;
      observed_.peak_bytes = std::max(observed_.peak_bytes, real(situation().used_bytes));
      pass(kStepBytes / load.bytes_per_ns);
      act(policy_.decide(situation()).action);
    }
    return observed_;
  }

  // Allocates without leaking.
  Observed grow(size_t bytes) { return run({.survival = 1, .old_death = 0}, bytes); }

  void drop_old_data() { old_dead_ += std::exchange(old_live_, 0); }

  Policy& policy() { return policy_; }
  double live_bytes() const { return old_live_ + eden_live_; }
  Situation situation() const {
    return {whole(eden_), whole(eden_ + old_live_ + old_dead_), is_marking_};
  }

 private:
  static size_t whole(double bytes) { return static_cast<size_t>(bytes); }
  static int64_t whole_ns(double ns) { return static_cast<int64_t>(ns); }

  double noisy(double ns) {
    return ns * (1 + load_.noise * std::uniform_real_distribution(-1.0, 1.0)(random_));
  }

  void act(Action action) {
    if (action == Action::kYoung) collect_young();
    if (action == Action::kProbe) probe();
    if (action == Action::kStartCycle) start_cycle();
    if (action == Action::kFull) collect_all();
    if (action == Action::kPromote) {
      promote_all();
      policy_.record_promotion(situation());
    }
    if (action == Action::kThrottle) {
      ++observed_.throttles;
      cycle_.held_up_ns += kNsPerMs;
      pass(kNsPerMs);
      if (is_marking_) policy_.record_throttle(situation());
    }
  }

  void collect_young() {
    const YoungResult result{.eden_bytes = whole(eden_),
                             .surviving_eden_bytes = whole(eden_live_),
                             .written_cards = whole(load_.written_cards_per_mib * eden_ / kMiB),
                             .fixed_ns = whole_ns(noisy(load_.fixed_pause_ns)),
                             .variable_ns = whole_ns(noisy(load_.ns_per_traced_byte * eden_live_)),
                             .program_ns = whole_ns(eden_ / load_.bytes_per_ns)};
    observed_.young_pauses_ns.push_back(real(result.fixed_ns + result.variable_ns));
    eden_ = eden_live_;
    promote_all();
    policy_.record_young(result, situation());
  }

  void promote_all() {
    old_dead_ += std::exchange(eden_, 0) - eden_live_;
    old_live_ += std::exchange(eden_live_, 0);
  }

  void probe() {
    ++observed_.probes;
    promote_all();
    policy_.record_probe_start(situation());
  }

  void start_cycle() {
    if (policy_.needs_barrier(false)) {
      collect_young();
    } else if (policy_.probes_with_cycle()) {
      probe();
    } else {
      promote_all();
      policy_.record_promotion(situation());
    }
    is_marking_ = true;
    cycle_ = measure_whole_heap();
    cycle_.is_concurrent = true;
    marking_left_ns_ = real(cycle_.marking_ns);
    policy_.record_cycle_start(situation());
  }

  WholeHeapResult measure_whole_heap() {
    return {.live_bytes = whole(old_live_),
            .dead_bytes = whole(old_dead_),
            .marking_ns = whole_ns(noisy(load_.ns_per_marked_byte * old_live_))};
  }

  void pass(double ns) {
    interval_ns_ += ns;
    if (!is_marking_ || (marking_left_ns_ -= ns) > 0) return;
    ++observed_.cycles;
    is_marking_ = false;
    old_dead_ -= real(cycle_.dead_bytes);
    const double old = old_live_ + old_dead_ + (policy_.needs_barrier(true) ? 0 : eden_);
    cycle_.grown_bytes = whole(std::max(old - real(cycle_.live_bytes), 0.0));
    finish(cycle_);
  }

  void collect_all() {
    ++observed_.fulls;
    is_marking_ = false;
    promote_all();
    WholeHeapResult result = measure_whole_heap();
    result.held_up_ns = result.marking_ns;
    interval_ns_ += real(result.marking_ns);
    old_dead_ = 0;
    finish(result);
  }

  void finish(WholeHeapResult result) {
    result.interval_ns = whole_ns(std::exchange(interval_ns_, 0));
    policy_.record_whole_heap(result, situation());
  }

  Policy policy_;
  Load load_;
  Observed observed_;
  std::mt19937 random_{1};  // NOLINT(cert-msc32-c, cert-msc51-cpp): every run is the same
  double eden_ = 0;
  double eden_live_ = 0;
  double old_live_ = 0;
  double old_dead_ = 0;
  bool is_marking_ = false;
  WholeHeapResult cycle_;
  double marking_left_ns_ = 0;
  double interval_ns_ = 0;
};

}  // namespace g1gc::policy
