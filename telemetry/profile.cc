#include "telemetry/profile.h"

#include <x86intrin.h>

#include <algorithm>
#include <array>
#include <optional>

#include "base/mix.h"
#include "base/options.h"
#include "base/page_map.h"
#include "base/page_vector.h"
#include "telemetry/sampling.h"
#include "telemetry/statistics.h"
#include "telemetry/unwinder.h"

namespace g1gc::telemetry {
namespace {

constexpr size_t kDefaultIntervalBytes = 512 * kKiB;

struct Sample {
  uint64_t bytes;
  uint32_t site;
  uint32_t pauses_before;
};

struct SiteRecord {
  size_t first_frame;
  size_t frame_count;
  Amount allocated, reclaimed, hidden;
  Amount live, flagged;  // Counted anew for each report.
};

// The lock guards all of these. The tables lie outside the roots, and so hold no block alive.
constinit Lock lock(LockRank::kSamples);
constinit PageMap<Sample> samples;       // By address.
constinit PageMap<uint32_t> site_index;  // By a 64-bit hash of the stack.
constinit PageVector<SiteRecord> sites;
constinit PageVector<uintptr_t> frames;
constinit size_t inherited_sites = 0;
constinit uint64_t freed_after_collection = 0;

// What a sample stands for.
Amount weight_of(size_t bytes) {
  const double blocks = 1 / sampling_chance(bytes, sample_interval_bytes());
  return {blocks, blocks * static_cast<double>(bytes)};
}

std::optional<uint32_t> site_of(std::span<const uintptr_t> stack) {
  uint64_t hash = 0;
  for (const uintptr_t address : stack) hash = mix(hash ^ address);
  hash |= 1;
  if (const uint32_t* known = site_index.find(hash)) return *known;
  const auto site = static_cast<uint32_t>(sites.size());
  SiteRecord record{};
  record.first_frame = frames.size();
  record.frame_count = stack.size();
  if (frames.append(stack) && sites.push_back(record) && site_index.set(hash, site)) return site;
  return std::nullopt;
}

}  // namespace

size_t sample_interval_bytes() {
  if (options().sample_bytes != 0) return options().sample_bytes;
  return options().profile_path.empty() ? 0 : kDefaultIntervalBytes;
}

size_t bytes_until_sample() {
  const size_t interval_bytes = sample_interval_bytes();
  if (interval_bytes <= 1) return interval_bytes == 0 ? SIZE_MAX : 0;
  static G1GC_THREAD_LOCAL uint32_t state = 0;  // Too narrow to look like a pointer.
  if (state == 0) state = static_cast<uint32_t>(mix(__rdtsc()));
  return sampling_gap(mix(++state), interval_bytes);
}

void sample_allocation(void* block, size_t requested_bytes) {
  std::array<uintptr_t, kMaxFrames> buffer;
  const std::span<const uintptr_t> stack = capture_stack(buffer);
  heap::annotate(address_of(block));
  const Locked locked(lock);
  const std::optional<uint32_t> site = site_of(stack);
  if (!site) return;
  sites[*site].allocated += weight_of(requested_bytes);
  samples.set(address_of(block), {requested_bytes, *site, static_cast<uint32_t>(pause_count())});
}

void note_death(Range block, heap::Death death) {
  if (sample_interval_bytes() == 0) return;
  const Locked locked(lock);
  const std::optional<Sample> sample = samples.take(block.begin);
  if (!sample) return;
  SiteRecord& site = sites[sample->site];
  switch (death) {
    case heap::Death::kFreed:
      freed_after_collection += sample->pauses_before != static_cast<uint32_t>(pause_count());
      break;
    case heap::Death::kFreedWhileFlagged:
      site.hidden += weight_of(sample->bytes);
      break;
    case heap::Death::kReclaimed:
      site.reclaimed += weight_of(sample->bytes);
      break;
  }
}

void for_each_site(FunctionRef<void(const Site&)> visit) {
  const Locked locked(lock);
  for (SiteRecord& site : sites) site.live = site.flagged = {};
  samples.for_each([](uintptr_t block, const Sample& sample) {
    SiteRecord& site = sites[sample.site];
    (heap::is_flagged(block) ? site.flagged : site.live) += weight_of(sample.bytes);
  });
  for (size_t index = 0; index < sites.size(); ++index) {
    const SiteRecord& record = sites[index];
    Site site{{frames.data() + record.first_frame, record.frame_count},
              record.allocated,
              record.live,
              {},
              record.hidden};
    if (index >= inherited_sites) {
      site.leaked += record.reclaimed;
      site.leaked += record.flagged;
    }
    visit(site);
  }
}

uint64_t blocks_freed_after_collection() {
  const Locked locked(lock);
  return freed_after_collection;
}

Lock& profile_lock() { return lock; }

void restart_profile_in_child() {
  const Locked locked(lock);
  inherited_sites = sites.size();
  site_index.release();
  freed_after_collection = 0;
  for (SiteRecord& site : sites) {
    if (site.hidden.blocks != 0) site.hidden = {};
  }
}

}  // namespace g1gc::telemetry
