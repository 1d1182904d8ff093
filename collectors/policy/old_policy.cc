#include "collectors/policy/old_policy.h"

#include <algorithm>

namespace g1gc::policy {
namespace {

constexpr double kSmallestRoomBytes = 32 * kMiB;
constexpr double kSmallestRoomAtLimitBytes = kMiB;
constexpr double kUsableShareOfLimit = 0.9;

// Without probes, a leak that starts within a wide step goes unseen until its end.
constexpr double kWidestUnprobedStepBytes = 160 * kMiB;
constexpr double kSmallestProbedStepBytes = 36 * kMiB;  // Before it is widened.

// The share of time that the program may spend waiting for whole-heap collections.
constexpr double kMaxHeldUpShare = 0.5;
constexpr double kMaxRelief = 4;
constexpr double kReliefForBarrier = 2;

constexpr size_t kVolumePerLiveByte = 8;
constexpr size_t kSmallestVolumeBytes = 256 * kMiB;

}  // namespace

OldPolicy::OldPolicy(const Options& options, bool has_probes)
    : growth_(ratio(options.growth_percent, 100)),
      initial_ihop_(ratio(options.ihop_percent, 100)),
      has_probes_(has_probes),
      limit_bytes_(options.heap_limit_bytes) {}

void OldPolicy::record(const WholeHeapResult& result, size_t young_dead_bytes) {
  const size_t live = std::max(result.live_bytes, kMiB);
  marking_ns_per_byte_.add(ratio(result.marking_ns, live));
  if (result.is_concurrent) {
    // What the program would have added, had it not been held up.
    const double free_share = std::max(1 - ratio(result.held_up_ns, result.marking_ns), 0.1);
    grown_per_live_byte_.add(ratio(result.grown_bytes, live) / free_share);
  }

  const size_t growth = minus_or_zero(result.live_bytes, live_bytes_);
  const bool fruitless = result.dead_bytes < std::max(growth / 8, result.live_bytes / 32);
  // A look at a heap that is still being built says nothing about what will die once it is.
  fruitless_looks_ = fruitless && growth <= live / 8 ? std::min(fruitless_looks_ + 1, 3U) : 0;
  // A program that builds and drops large structures is caught now with them, now without. A target
  // that followed each dip would only bring on a cycle that finds little.
  const size_t steadied = std::min(live_bytes_ - live_bytes_ / 16, result.live_bytes / 2 * 3);
  assume_live(std::max(result.live_bytes, steadied), !fruitless || young_dead_bytes > growth);

  const bool too_slow =
      !fruitless && ratio(result.held_up_ns, result.interval_ns) > kMaxHeldUpShare;
  relief_ = std::clamp(relief_ * (too_slow ? 1.1 : 0.95), 1.0, kMaxRelief);
}

void OldPolicy::assume_live(size_t bytes, bool found_garbage) {
  live_bytes_ = bytes;
  back_off_ = found_garbage ? 0 : std::min(back_off_ + 1, kBackOffFactors.size() - 1);
}

size_t OldPolicy::room_bytes() const {
  const double live = real(live_bytes_);
  double room = std::max(growth_ * live, kSmallestRoomBytes) *
                std::max(relief_, has_costly_barrier_ ? kReliefForBarrier : 1);
  if (is_backed_off()) {
    const double factor = kBackOffFactors[back_off_];
    room = has_probes_
               ? factor * std::max(growth_ * live, kSmallestProbedStepBytes)
               : std::max(room, std::min(factor * growth_ * live, kWidestUnprobedStepBytes));
  }
  if (limit_bytes_ != 0) {
    const double left = kUsableShareOfLimit * real(limit_bytes_) - live;
    room = std::min(room, std::max({left, live / 32, kSmallestRoomAtLimitBytes}));
  }
  return static_cast<size_t>(room);
}

size_t OldPolicy::marking_start_bytes() const {
  const double room = real(room_bytes());
  const double live = real(live_bytes_);
  if (!grown_per_live_byte_.is_measured() || is_backed_off()) {
    const double by_room = live + initial_ihop_ * room;
    const double by_limit = initial_ihop_ * real(limit_bytes_);
    return static_cast<size_t>(by_limit > live ? std::min(by_limit, by_room) : by_room);
  }
  const double needed = grown_per_live_byte_.high() * std::max(live, real(kMiB));
  // Where the program will wait anyway, a late start at least makes each cycle reclaim the most.
  const bool can_end_in_time = grown_per_live_byte_.mean() * live < room / 3;
  const double latest = 0.9 * room;
  return static_cast<size_t>(
      live + (can_end_in_time ? std::clamp(room - needed, 0.4 * room, latest) : latest));
}

bool OldPolicy::is_near_limit(size_t used_bytes) const {
  return ratio(used_bytes, limit_bytes_) >= 0.75;
}

size_t OldPolicy::volume_bytes() const {
  const size_t volume = std::max(kVolumePerLiveByte * live_bytes_, kSmallestVolumeBytes);
  return volume << fruitless_looks_;
}

double OldPolicy::predict_marking_ns(size_t bytes) const {
  return marking_ns_per_byte_.high() * real(bytes);
}

double OldPolicy::predict_full_ns(size_t used_bytes) const {
  return predict_marking_ns(back_off_ != 0 ? used_bytes : std::max(live_bytes_, kMiB));
}

}  // namespace g1gc::policy
