#include "heap/merge.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>

#include <array>
#include <climits>
#include <cstring>

#include "base/kept_descriptor.h"
#include "base/page_vector.h"
#include "base/pagemap.h"
#include "base/service_thread.h"
#include "heap/cards.h"
#include "heap/huge_pages.h"
#include "heap/occupancy.h"
#include "heap/span_pool.h"

namespace g1gc::heap {
namespace {

constexpr size_t kGroupsInARow = 64;  // That go to one file.
constexpr Card kWrittenCard = card::kRemembered | card::kRescan;

// A child or a snapshot may be reading a privately mapped file, so such a file never changes.
enum class Home : uint8_t {
  kOpenFile,    // Mapped shared, at the offset that the group's number gives.
  kClosedFile,  // Mapped privately. The file lasts until all its groups have gone.
  kOwnFile,     // Mapped privately.
};

struct Member {
  uint32_t group;
  bool is_shared;
};

struct Group {
  uint32_t size;
  uint32_t next_spare;
  Home home;
};

constinit PageVector<Group> groups;     // Number zero stands for none.
constinit PageVector<Member> members;   // By unit.
constinit PageVector<std::byte> image;  // One unit, where copies are put together.
constinit uint32_t spare_groups = 0;
constinit std::array<KeptDescriptor, kMergeFiles> open_files;
constinit std::atomic<size_t> shared_spans{0};
constinit std::atomic<size_t> saved_units{0};
constinit size_t edges = 0;  // Between neighbouring units, of which at least one is merged.
constinit size_t closed_groups_left = 0;
constinit size_t closed_groups_gone = 0;

uint32_t group_at(size_t unit) { return unit < members.size() ? members[unit].group : 0; }
size_t offset_of(uint32_t group) { return group * kUnitBytes; }
size_t edges_of(size_t unit) { return (group_at(unit - 1) == 0) + (group_at(unit + 1) == 0); }
size_t file_index(uint32_t group) { return group / kGroupsInARow % kMergeFiles; }
long create_file() { return sys::call(SYS_memfd_create, "g1gc merged spans", MFD_CLOEXEC); }
int file_of(uint32_t group) {
  return open_files[file_index(group)].get([] { return create_file(); });
}

template <class Visit>
void for_each_merged(Visit visit) {
  for (size_t unit = 0; unit < members.size(); ++unit) {
    if (members[unit].group != 0) visit(span_at(unit), members[unit].group);
  }
}

void punch(uint32_t group) {
  sys::call(SYS_fallocate, file_of(group), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
            offset_of(group), kUnitBytes);
}

uint32_t make_group(Home home) {
  if (spare_groups == 0) {
    if (!groups.resize(std::max<size_t>(groups.size(), 1) + 1)) return 0;
    spare_groups = static_cast<uint32_t>(groups.size() - 1);
  }
  const uint32_t number = std::exchange(spare_groups, groups[spare_groups].next_spare);
  groups[number] = {0, 0, home};
  return number;
}

void drop_if_empty(uint32_t number) {
  Group& group = groups[number];
  if (group.size != 0) return;
  if (group.home == Home::kOpenFile && ServiceThread::is_current()) punch(number);
  if (group.home == Home::kClosedFile) {
    closed_groups_gone = --closed_groups_left == 0 ? 0 : closed_groups_gone + 1;
  }
  group.next_spare = std::exchange(spare_groups, number);
}

void set_shared(const Span& span, bool is_shared) {
  if (std::exchange(members[span.index()].is_shared, is_shared)) --shared_spans;
  if (is_shared) ++shared_spans;
}

void leave_group(const Span& span) {
  if (group_at(span.index()) == 0) return;
  const uint32_t number = std::exchange(members[span.index()].group, 0);
  edges -= edges_of(span.index());
  set_shared(span, false);
  if (--groups[number].size != 0) --saved_units;
  drop_if_empty(number);
}

void join_group(const Span& span, uint32_t number) {
  leave_group(span);
  members[span.index()].group = number;
  edges += edges_of(span.index());
  set_shared(span, groups[number].home == Home::kOpenFile);
  if (groups[number].size++ != 0) ++saved_units;
}

void copy_blocks(const Span& span, const void* from, void* to) {
  const size_t bytes = span.block_bytes();
  Occupancy(span).for_each([&](size_t index) {
    std::memcpy(static_cast<char*>(to) + index * bytes,
                static_cast<const char*>(from) + index * bytes, bytes);
  });
}

bool map_over(const Span& span, int flags, long file, size_t offset) {
  const uintptr_t begin = span.range().begin;
  return !sys::failed(sys::call(SYS_mmap, begin, kUnitBytes, PROT_READ | PROT_WRITE,
                                flags | MAP_FIXED, file, offset));
}

// The child of a fork has none of the descriptors.
void tell_barrier(const Span& span) {
  if (active_barrier != nullptr && ServiceThread::is_current()) {
    active_barrier->after_remap(span.range());
  }
}

bool map_own_pages(const Span& span) {
  void* const blocks = pointer_to(span.range().begin);
  copy_blocks(span, blocks, image.data());
  if (!map_over(span, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) return false;
  // Like its neighbours in all respects before it is touched, it can join their mapping again.
  sys::call(SYS_madvise, blocks, kUnitBytes, MADV_NOHUGEPAGE);
  tell_barrier(span);
  copy_blocks(span, image.data(), blocks);
  leave_group(span);
  return true;
}

// A new mapping forgets what was written, so that goes to the cards first.
template <class Remap>
bool remap_watched(const Span& span, Barrier* watching, Remap remap) {
  if (span.has(unit_flag::kUnscanned)) watching = nullptr;
  if (watching != nullptr) {
    watching->harvest(span.range(), [](Range pages) { mark_cards(pages, kWrittenCard); });
  }
  if (active_barrier != nullptr) active_barrier->before_reuse(span.range());
  if (!remap()) return false;
  if (watching != nullptr) watching->harvest(span.range(), [](Range /*unchanged*/) {});
  return true;
}

bool move_to_group(Span& span, uint32_t number, long file, size_t offset, Barrier* watching) {
  return remap_watched(span, watching, [&] {
    const bool shares = groups[number].home == Home::kOpenFile;
    if (!map_over(span, shares ? MAP_SHARED : MAP_PRIVATE, file, offset)) return false;
    join_group(span, number);
    close_for_merge(span);
    tell_barrier(span);
    return true;
  });
}

// Puts the blocks of those that fit together into the image.
size_t compose(std::span<Span* const> spans, std::span<Span*> fitting) {
  std::memset(image.data(), 0, kUnitBytes);
  Occupancy taken;
  size_t count = 0;
  for (Span* span : spans) {
    if (!is_mergeable(*span) || (count != 0 && span->unit().bin != fitting[0]->unit().bin))
      continue;
    if (!taken.absorb(Occupancy(*span).words(span->blocks))) continue;
    copy_blocks(*span, pointer_to(span->range().begin), image.data());
    fitting[count++] = span;
  }
  return count;
}

}  // namespace

bool is_mergeable(const Span& span) {
  constexpr UnitFlags kDeciding = unit_flag::kFirst | unit_flag::kTenured | unit_flag::kYoung;
  return (flags_at(span.index()) & kDeciding) == (unit_flag::kFirst | unit_flag::kTenured) &&
         span.units == 1 && span.block_bytes() < kPageBytes && span.place != Span::Place::kOwned;
}

bool is_merged_in_vain(const Span& span) {
  if (group_at(span.index()) == 0) return false;
  const Group& group = groups[group_at(span.index())];
  if (group.size == 1) return true;
  if (group.home == Home::kOpenFile) return false;
  if (members[span.index()].is_shared) return true;  // It could not be made private.
  if (group.home == Home::kClosedFile && closed_groups_gone > closed_groups_left) return true;
  size_t copied_bytes = 0;
  const auto count = [&](Range pages) { copied_bytes += pages.bytes(); };
  return pagemap::read_populated(span.range(), count) && 2 * copied_bytes >= kUnitBytes;
}

void split_huge_page(size_t region) {
  {
    const Locked locked(heap_lock);
    keep_small_pages(region_range(region));
  }
  sys::call(SYS_madvise, region_range(region).begin, kPageBytes, MADV_COLD);
}

size_t merge_spans(std::span<Span* const> spans, Sharing sharing, Barrier* watching) {
  const Locked locked(heap_lock);
  if (!image.resize(kUnitBytes) || !members.resize(unit_count())) return 0;
  std::array<Span*, kDeepestMerge> fitting{};
  const size_t count = compose(spans, fitting);
  const bool shares = sharing == Sharing::kShared;
  const uint32_t number = count < 2 ? 0 : make_group(shares ? Home::kOpenFile : Home::kOwnFile);
  if (number == 0) return 0;

  const long file = shares ? file_of(number) : create_file();
  const size_t offset = shares ? offset_of(number) : 0;
  if (sys::call(SYS_pwrite64, file, image.data(), kUnitBytes, offset) == kUnitBytes) {
    for (Span* span : std::span(fitting).first(count)) {
      if (!move_to_group(*span, number, file, offset, watching)) break;
    }
  }
  if (!shares && file >= 0) sys::call(SYS_close, file);
  drop_if_empty(number);
  return groups[number].size;
}

void separate_span(Span& span, Barrier* watching) {
  const Locked locked(heap_lock);
  if (span.place != Span::Place::kMerged || span.is_unwatchable) return;
  if (remap_watched(span, watching, [&] { return map_own_pages(span); })) reopen_after_merge(span);
}

void release_empty_merges() {
  if (!take_news_of_empty_merge()) return;
  // With no block to copy, the world may run.
  for_each_merged([](Span& span, uint32_t /*group*/) {
    if (span.free_count() == span.blocks) separate_span(span, nullptr);
  });
}

void unshare_merges(FunctionRef<void()> rouse) {
  if (shared_spans == 0) return;
  for_each_merged([&](const Span& span, uint32_t number) {
    if (groups[number].home != Home::kOpenFile) return;
    const Locked locked(heap_lock);
    mark_cards(span.range(), kWrittenCard);
    if (active_barrier != nullptr) active_barrier->before_reuse(span.range());
    if (map_over(span, MAP_PRIVATE, file_of(number), offset_of(number))) set_shared(span, false);
    tell_barrier(span);
  });
  rouse();
  for (Group& group : groups) {
    if (group.size == 0 || group.home != Home::kOpenFile) continue;
    group.home = Home::kClosedFile;
    ++closed_groups_left;
  }
  for (KeptDescriptor& file : open_files) file.close();
}

void wake_in_file(uintptr_t address) {
  const uint32_t number = contains(address) ? group_at(unit_index(address)) : 0;
  if (number == 0 || groups[number].home != Home::kOpenFile) return;
  const long view = sys::call(SYS_mmap, own_memory::claim_addresses(kUnitBytes), kUnitBytes,
                              PROT_READ, MAP_SHARED, file_of(number), offset_of(number));
  if (sys::failed(view)) return;
  sys::call(SYS_futex, view + address % kUnitBytes, FUTEX_WAKE, INT_MAX);
  sys::call(SYS_munmap, view, kUnitBytes);
}

void copy_shared_merges() {
  if (shared_spans == 0) return;
  for_each_merged([](Span& span, uint32_t /*group*/) {
    if (members[span.index()].is_shared && map_own_pages(span)) span.place = Span::Place::kUnlisted;
  });
}

bool has_shared_merges() { return shared_spans != 0; }
size_t merge_saved_bytes() { return saved_units * kUnitBytes; }
std::optional<size_t> shared_file_of_unit(size_t unit) {
  if (unit >= members.size() || !members[unit].is_shared) return std::nullopt;
  return file_index(members[unit].group);
}

int merge_file(size_t index) { return open_files[index].is_open() ? open_files[index].get() : -1; }
size_t merge_mappings() { return edges; }

}  // namespace g1gc::heap
