#include "scanner/tracer.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/own_memory.h"
#include "heap/cards.h"
#include "scanner/fault_guard.h"
#include "scanner/roots.h"

namespace g1gc::scanner {
namespace {

namespace state = heap::state;
namespace unit_flag = heap::unit_flag;

constinit std::array<Tracer, kMaxWorkers> tracers{};

// Marks the block in this slot if the trace should, and says whether it did.
template <Target kTarget>
G1GC_ALWAYS_INLINE bool claim(heap::State* slot, heap::State value) {
  if constexpr (kTarget == Target::kCycle) {
    uint8_t* mark = heap::cycle_mark_of(slot);
    if (state::load(mark) == heap::cycle_mark::kTraced || !state::is_tenured(value)) return false;
    state::store(mark, heap::cycle_mark::kTraced);
  } else {
    constexpr uint8_t kUnmarkedStates = kTarget == Target::kAll ? state::kMarked : state::kAgeMask;
    if (static_cast<uint8_t>(value - state::kLive) >= kUnmarkedStates) return false;
    state::store(slot, value | state::kMarked);
  }
  return true;
}

// Random data passes for a tagged pointer far more often than for a plain one, so a tagged one
// counts only here.
bool is_near_block_start(uintptr_t address) {
  const heap::Unit& unit = heap::unit_at(heap::unit_index(address));
  return address - unit.span_begin - unit.block_index(address) * unit.block_bytes < kPageBytes;
}

// Visits the memory that each of a card's `bits` stands for.
template <class Visit>
void for_each_part(size_t page, heap::Card bits, Visit visit) {
  const Range whole = heap::card_range(page);
  if (bits == heap::card::kRescan) return visit(whole, bits);
  heap::for_each_bit(bits, [&](size_t quarter) {
    const uintptr_t begin = whole.begin + quarter * heap::card::kQuarterBytes;
    visit(Range{begin, begin + heap::card::kQuarterBytes}, heap::Card{1} << quarter);
  });
}

}  // namespace

Tracer* Tracer::of_worker(size_t worker) {
  Tracer& tracer = tracers[worker];
  if (tracer.buffers_ == nullptr) {
    tracer.buffers_ = static_cast<Buffers*>(own_memory::map(sizeof(Buffers)));
    if (tracer.buffers_ == nullptr) return nullptr;
    tracer.filter_ = supported_filters().front();
    tracer.top_ = tracer.buffers_->stack.data();
  }
  return &tracer;
}

template <Target kTarget>
G1GC_NOINLINE bool Tracer::mark(const Candidate* end) {
  const uintptr_t heap_begin = heap::bounds.begin;
  const size_t heap_bytes = heap::heap_bytes();
  Range* top = top_;
  bool saw_young = false;
  for (const Candidate* next = buffers_->candidates.data(); next != end; ++next) {
    uintptr_t address = next->word;
    if (address - heap_begin >= heap_bytes) [[unlikely]] {
      address = next->address();
      if (address - heap_begin >= heap_bytes || !is_near_block_start(address)) continue;
    }
    const size_t unit_index = (address - heap_begin) / heap::kUnitBytes;
    const heap::UnitFlags flags = heap::flags_at(unit_index);
    if ((flags & target_flag(kTarget)) == 0) continue;
    const heap::Unit& unit = heap::unit_at(unit_index);
    const size_t index = unit.block_index(address);
    const uintptr_t begin = unit.span_begin + index * unit.block_bytes;
    Range block{begin, begin + unit.block_bytes};
    heap::State* slot = unit.states + index;
    const heap::State value = state::load(slot);
    if constexpr (kTarget == Target::kYoung) saw_young |= state::is_young(value);
    if (!claim<kTarget>(slot, value) || (flags & unit_flag::kUnscanned) != 0) continue;
    if (block.begin == block.end) [[unlikely]] {
      block = heap::span_of(unit).range();
    }
    __builtin_prefetch(pointer_to(block.begin), 0, 2);
    __builtin_prefetch(pointer_to(block.begin + unit.second_line), 0, 2);
    top->begin = block.begin;
    top->end = block.end;
    ++top;
  }
  top_ = top;
  return saw_young;
}

bool Tracer::mark(const Candidate* end) {
  bool saw_young = false;
  switch (trace_->target()) {
    case Target::kYoung:
      saw_young = mark<Target::kYoung>(end);
      break;
    case Target::kAll:
      mark<Target::kAll>(end);
      break;
    case Target::kCycle:
      mark<Target::kCycle>(end);
      break;
  }
  if (depth() > kSpillRanges) share_bottom(depth() - kSpillRanges / 2);
  return saw_young;
}

bool Tracer::scan_batch() {
  const Candidate* end = nullptr;
  const std::span ranges(buffers_->batch.data(), batch_size_);
  const bool read = run_guarded([&] { end = filter_(ranges, buffers_->candidates.data()); });
  const bool saw_young = read ? mark(end) : scan_batch_by_copy();
  batch_size_ = batch_bytes_ = 0;
  return saw_young;
}

bool Tracer::scan_batch_by_copy() {
  bool saw_young = false;
  for (const Range range : std::span(buffers_->batch.data(), batch_size_)) {
    for (uintptr_t page = align_down(range.begin, kPageBytes); page < range.end;
         page += kPageBytes) {
      const Range part = range.clipped_to({page, page + kPageBytes});
      char* copy = buffers_->copy.data() + (part.begin - range.begin);
      if (run_guarded([&] { std::memcpy(copy, pointer_to(part.begin), part.bytes()); })) continue;
      std::memset(copy, 0, part.bytes());
      trace_->note_unreadable(
          range.clipped_to({part.begin - kOverlapBytes, part.end + kOverlapBytes}));
    }
    const Range copied = Range::of(buffers_->copy.data(), range.bytes());
    saw_young |= mark(filter_({&copied, 1}, buffers_->candidates.data()));
  }
  return saw_young;
}

bool Tracer::add_to_batch(Range range) {
  const bool is_full = batch_size_ == kBatchRanges || batch_bytes_ + range.bytes() > kBatchBytes;
  const bool saw_young = is_full && scan_batch();
  buffers_->batch[batch_size_++] = range;
  batch_bytes_ += range.bytes();
  return saw_young;
}

bool Tracer::flush_batch() { return batch_size_ != 0 && scan_batch(); }

bool Tracer::scan(Range range) {
  bool saw_young = false;
  for (; range.bytes() > kBatchBytes; range.begin += kBatchBytes - kOverlapBytes) {
    saw_young |= add_to_batch({range.begin, range.begin + kBatchBytes});
  }
  saw_young |= add_to_batch(range);
  return flush_batch() || saw_young;
}

size_t Tracer::scan_cards(heap::Card bits, size_t first_unit, size_t end_unit, bool remembers) {
  size_t count = 0;
  size_t waiting = 0;
  const auto scan_waiting = [&] {
    if (count == 0) return;
    heap::Card& card = heap::unit_cards(0)[waiting];
    card = (card & ~bits) | scan_card(waiting, card & bits, remembers);
  };
  // Each card is fetched while the one before is scanned.
  heap::for_each_card(bits, first_unit, end_unit, [&](size_t page) {
    for_each_part(page, heap::unit_cards(0)[page] & bits, [](Range part, heap::Card /*bit*/) {
      for (uintptr_t line = part.begin; line < part.end; line += 64)
        __builtin_prefetch(pointer_to(line), 0, 2);
    });
    scan_waiting();
    waiting = page;
    ++count;
  });
  scan_waiting();
  return count;
}

// Returns the bits to keep.
heap::Card Tracer::scan_card(size_t page, heap::Card bits, bool remembers) {
  heap::Card kept = 0;
  for_each_part(page, bits, [&](Range part, heap::Card bit) {
    if (scan_tenured(part) && remembers) kept |= bit;
  });
  return kept;
}

bool Tracer::scan_tenured(Range part) {
  const size_t unit_index = heap::unit_index(part.begin);
  const heap::UnitFlags flags = heap::flags_at(unit_index);
  if ((flags & (unit_flag::kTenured | unit_flag::kUnscanned)) != unit_flag::kTenured) return false;
  const heap::Unit& unit = heap::unit_at(unit_index);
  const size_t block_bytes = heap::span_of(unit).block_bytes();
  const bool only_marked = trace_->target() == Target::kCycle && (flags & unit_flag::kInCycle) != 0;
  const Range reach{part.begin - kOverlapBytes, part.end + kOverlapBytes};
  Range* out = buffers_->batch.data();
  static_assert(kPageBytes / heap::kGranuleBytes <= kBatchRanges);
  const size_t last = unit.block_index(part.end - 1);
  for (size_t index = unit.block_index(part.begin); index <= last; ++index) {
    const heap::State* slot = unit.states + index;
    const uintptr_t begin = unit.span_begin + index * block_bytes;
    *out = Range{begin, begin + block_bytes}.clipped_to(reach);
    out += only_marked ? is_marked(Target::kCycle, slot) : state::is_tenured(state::load(slot));
  }
  batch_size_ = out - buffers_->batch.data();
  return flush_batch();
}

void Tracer::scan_young_blocks(const heap::Span& span) {
  if (span.has(unit_flag::kUnscanned)) return;
  for (size_t index = 0; index < span.blocks; ++index) {
    if (!state::is_young(span.states()[index])) continue;
    if (span.block_bytes() > kBatchBytes) {
      scan(span.block(index));
    } else {
      add_to_batch(span.block(index));
    }
  }
  flush_batch();
}

// Untouched pages hold only zeros, and reading them would give them page tables.
void Tracer::queue_populated(Range range) {
  for_each_populated(range, [&](Range part) {
    part = range.clipped_to({part.begin - kOverlapBytes, part.end + kOverlapBytes});
    for (; part.bytes() > kSparseBytes; part.begin += kSparseBytes - kOverlapBytes) {
      *top_++ = {part.begin, part.begin + kSparseBytes};
    }
    *top_++ = part;
    if (depth() > kSpillRanges) share_bottom(depth() / 2);
  });
}

// Halving leaves the large parts at the bottom of the stack, where other workers get them.
void Tracer::split_top() {
  while (depth() != 0 && top_[-1].bytes() > kBatchBytes) {
    const Range whole = top_[-1];
    if (whole.bytes() > kSparseBytes && whole.bytes() <= 2 * kSparseBytes) {
      --top_;
      queue_populated(whole);
      continue;
    }
    const uintptr_t middle = whole.begin + whole.bytes() / 2;
    top_[-1] = {middle, whole.end};
    *top_++ = {whole.begin, middle + kOverlapBytes};
  }
}

void Tracer::pop_batch() {
  split_top();
  Range* const lowest = top_ - std::min(depth(), kBatchRanges);
  Range* first = top_;
  for (size_t bytes = 0; first != lowest; --first) {
    bytes += first[-1].bytes();
    if (bytes > kBatchBytes) break;
  }
  batch_size_ = top_ - first;
  std::copy(first, std::exchange(top_, first), buffers_->batch.data());
}

void Tracer::share_bottom(size_t count) {
  Range* const bottom = buffers_->stack.data();
  trace_->share({bottom, count});
  top_ = std::copy(bottom + count, top_, bottom);
}

bool Tracer::drain(Trace::Interrupt interrupt) {
  for (;;) {
    if (depth() == 0) top_ += trace_->take({top_, kBatchRanges});
    if (depth() == 0) return true;
    if (interrupt()) {
      share_bottom(depth());
      return false;
    }
    pop_batch();
    if (depth() != 0 && trace_->is_hungry()) share_bottom((depth() + 1) / 2);
    scan_batch();
  }
}

}  // namespace g1gc::scanner
