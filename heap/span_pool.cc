#include "heap/span_pool.h"

#include <array>

#include "heap/address_space.h"
#include "heap/barrier.h"

namespace g1gc::heap {
namespace {

using Place = Span::Place;

// First in, first out: a span collects more free slots while it waits.
class SpanList {
 public:
  Span* front() const { return first_; }

  void push_back(Span& span) {
    span.next = nullptr;
    span.previous = last_;
    (last_ != nullptr ? last_->next : first_) = &span;
    last_ = &span;
  }

  void push_front(Span& span) {
    span.previous = nullptr;
    span.next = first_;
    (first_ != nullptr ? first_->previous : last_) = &span;
    first_ = &span;
  }

  void remove(Span& span) {
    (span.previous != nullptr ? span.previous->next : first_) = span.next;
    (span.next != nullptr ? span.next->previous : last_) = span.previous;
  }

 private:
  Span* first_ = nullptr;
  Span* last_ = nullptr;
};

constinit std::array<SpanList, kBinCount> listed{};
constinit std::array<SpanList, kBinCount> withheld{};  // Those worth listing come first.
// Per bin: rises with each new span that a sweep empties, and falls faster with each that lives.
constinit std::array<int8_t, kBinCount> transience{};
constexpr int kMostTransience = 32;
constinit bool marker_running = false;
constinit std::atomic<bool> has_empty_merge{false};
constinit std::atomic<bool> young_collections_run{false};

bool is_worth_listing(const Span& span, size_t free_blocks) {
  if (span.unit().is_humongous()) return false;
  const bool costly =
      span.has(unit_flag::kTenured) && young_collections_run.load(std::memory_order_relaxed);
  return free_blocks * (costly ? 4 : 16) >= span.blocks;
}

void move_to(Span& span, Place place) {
  if (span.place == place) return;
  const size_t bin = span.unit().bin;
  if (span.place == Place::kListed) listed[bin].remove(span);
  if (span.place == Place::kWithheld) withheld[bin].remove(span);
  if (place == Place::kListed) listed[bin].push_back(span);
  if (place == Place::kWithheld && is_worth_listing(span, span.free_count())) {
    withheld[bin].push_front(span);
  } else if (place == Place::kWithheld) {
    withheld[bin].push_back(span);
  }
  span.place.store(place, std::memory_order_relaxed);
}

// Even a withheld span is better than a new one, which a few survivors might keep for ever.
Span* find_span_with_holes(size_t bin) {
  if (Span* span = listed[bin].front()) return span;
  Span* span = withheld[bin].front();
  return span != nullptr && is_worth_listing(*span, span->free_count()) ? span : nullptr;
}

Span* make_span(size_t bin) {
  const SizeClass& size_class = class_of_bin(bin);
  const std::optional<size_t> first = transience[bin] > kMostTransience / 4
                                          ? find_transient_units(size_class.span_units)
                                          : find_units(size_class.span_units, kUnitBytes);
  if (!first) return nullptr;
  bool stale = false;
  for (size_t i = 0; i < size_class.span_units; ++i) stale = stale || is_stale(*first + i);
  State* states = allocate_states(size_class.span_blocks, stale ? state::kStale : state::kFree);
  if (states == nullptr) return nullptr;
  take_units(*first, size_class.span_units, Density::kDense);

  Span& span = span_at(*first);
  span.blocks = size_class.span_blocks;
  span.free_blocks.store(size_class.span_blocks, std::memory_order_relaxed);
  const Unit unit{unit_address(*first), UINT64_MAX / size_class.block_bytes + 1, states,
                  size_class.block_bytes, static_cast<uint8_t>(bin)};
  describe_span(span, unit, size_class.span_units, bin < kClassCount ? 0 : unit_flag::kUnscanned);
  return &span;
}

void dissolve(Span& span) {
  move_to(span, Place::kUnused);
  free_states(span.states(), span.blocks);
  span.change_flags(0, UINT8_MAX);
  if (!span.unit().is_humongous()) {
    for (size_t i = 0; i < span.units; ++i) unit_at(span.index() + i).reciprocal = 0;
  }
  give_units(span.index(), span.units, span.stale);
  span.units = 0;
  span.age = 0;
  span.stale = false;
  span.is_unwatchable = false;
}

void give_back(Span& span) {
  move_to(span, Place::kUnlisted);
  reconsider(span);
}

}  // namespace

void describe_span(Span& span, const Unit& unit, size_t units, UnitFlags flags) {
  const size_t first = span.index();
  for (size_t i = span.units; i < units; ++i) {
    unit_at(first + i) = unit;
    std::atomic_signal_fence(std::memory_order_release);
    state::store(unit_flags() + first + i, (flags & ~unit_flag::kFirst) | unit_flag::kInUse |
                                               (i == 0 ? unit_flag::kFirst : 0));
  }
  for (size_t i = units; i < span.units; ++i) state::store(unit_flags() + first + i, 0);
  span.units = static_cast<uint32_t>(units);
}

Span* exchange_span(Span* previous, size_t bin) {
  const Locked locked(heap_lock);
  if (previous != nullptr) give_back(*previous);
  Span* span = find_span_with_holes(bin);
  if (span == nullptr) {
    span = make_span(bin);
    if (span == nullptr) return nullptr;
  } else if (active_barrier != nullptr && !span->has(unit_flag::kAllocating)) {
    active_barrier->before_reuse(span->range());
  }
  move_to(*span, Place::kOwned);
  span->change_flags(unit_flag::kYoung | unit_flag::kAllocating, 0);
  return span;
}

void return_span(Span& span) {
  const Locked locked(heap_lock);
  give_back(span);
}

void count_freed(Span& span, size_t count) {
  // Once counted, another thread may dissolve the span. What is read after that only decides
  // whether to take the lock and look properly.
  const auto blocks = static_cast<int32_t>(span.blocks);
  const auto added = static_cast<int32_t>(count);
  const int32_t free_blocks = span.free_blocks.fetch_add(added) + added;
  const Place place = span.place.load(std::memory_order_relaxed);
  if (place == Place::kOwned) return;
  if (free_blocks == blocks || (place == Place::kUnlisted && is_worth_listing(span, free_blocks))) {
    const Locked locked(heap_lock);
    reconsider(span);
  }
}

void reconsider(Span& span) {
  if (span.place == Place::kUnused || span.place == Place::kOwned) return;
  const size_t free_blocks = span.free_count();
  if (span.place == Place::kMerged) {
    if (free_blocks == span.blocks) has_empty_merge = true;
  } else if (free_blocks == span.blocks && !is_shape_fixed(span)) {
    dissolve(span);
  } else if (span.place != Place::kWithheld) {
    move_to(span, is_worth_listing(span, free_blocks) ? Place::kListed : Place::kUnlisted);
  }
}

void settle_swept(Span& span) {
  if (span.age <= 1 && span.place != Place::kOwned && !span.unit().is_humongous()) {
    int8_t& score = transience[span.unit().bin];
    const int step = span.free_count() == span.blocks ? 1 : -2;
    score = static_cast<int8_t>(std::clamp(score + step, 0, kMostTransience));
  }
  reconsider(span);
}

void withhold(Span& span) {
  if (span.place == Place::kOwned || span.place == Place::kMerged || span.unit().is_humongous())
    return;
  move_to(span, Place::kUnlisted);  // It may have gained holes since it was last withheld.
  move_to(span, Place::kWithheld);
}

void offer(Span& span) {
  if (span.place == Place::kWithheld) give_back(span);
}

void pass_over(Span& span) {
  if (span.place == Place::kWithheld) move_to(span, Place::kUnlisted);
}

void close_for_merge(Span& span) { move_to(span, Place::kMerged); }
void reopen_after_merge(Span& span) { give_back(span); }
bool take_news_of_empty_merge() { return has_empty_merge.exchange(false); }

void exempt_from_barrier(Span& span) {
  span.is_unwatchable = true;
  span.change_flags(unit_flag::kYoung | unit_flag::kAllocating, 0);
  if (active_barrier != nullptr) active_barrier->before_reuse(span.range());
}

void set_marker_running(bool running) { marker_running = running; }

bool is_shape_fixed(const Span& span) {
  return span.has(unit_flag::kInCycle) || (marker_running && span.has(unit_flag::kTenured));
}

void set_generational(bool generational) { young_collections_run = generational; }

}  // namespace g1gc::heap
