// Making spans, lending them to threads, and taking them apart when they are empty.
//
// Only a span's owner fills its free slots. Any thread may free a slot, by storing its state and
// then counting it here.
#pragma once

#include <cstddef>

#include "heap/tables.h"
#include "heap/unit_pool.h"

namespace g1gc::heap {

// Gives `previous` back, if any, and returns a span of this bin with free slots, or null.
Span* exchange_span(Span* previous, size_t bin);
void return_span(Span& span);

// After `count` of its states have been set to free.
void count_freed(Span& span, size_t count);

// The rest need the heap lock.

// Makes a span of units that were just taken, or describes one anew after its length has changed.
void describe_span(Span& span, const Unit& unit, size_t units, UnitFlags flags);

// Lists, unlists or dissolves a span as its free slots warrant. Owned spans stay as they are.
void reconsider(Span& span);

// The same after a sweep. It also learns which bins have spans that die whole.
void settle_swept(Span& span);

// Until offer(), a span that no thread owns is allocated from only to avoid making a new one.
void withhold(Span& span);
void offer(Span& span);

// Ends the withholding without an offer. Frees by the program may get the span listed again.
void pass_over(Span& span);

// Between these a span is neither allocated from nor dissolved.
void close_for_merge(Span& span);
void reopen_after_merge(Span& span);

// Whether a merged span has lost its last block since this was last asked. Needs no lock.
bool take_news_of_empty_merge();

// For as long as the span exists.
void exempt_from_barrier(Span& span);

// A concurrent marker reads the description of tenured spans, so meanwhile none may change.
void set_marker_running(bool running);
bool is_shape_fixed(const Span& span);

// Allocating among tenured blocks makes the next young pause scan them, so while young collections
// run, a span needs more free slots to be worth it.
void set_generational(bool generational);

}  // namespace g1gc::heap
