// Submissions and completions go into one log. Once they balance for a tag, its pointers are let
// go: what the program still needs is then in the completion queue, which is a root.
#include "scanner/roots/requests.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/page_vector.h"
#include "scanner/roots/loans.h"

namespace g1gc::scanner::requests {
namespace {

struct Entry {
  uint64_t queue = 0;
  uint64_t tag = 0;
  uintptr_t pointer = 0;
  int64_t unfinished = 0;
};

constexpr size_t kWorthPruning = 1024;

constinit PageVector<Entry> log;
constinit size_t next_pruning = kWorthPruning;

void prune() {
  std::sort(log.begin(), log.end(), [](const Entry& left, const Entry& right) {
    return std::tie(left.queue, left.tag, left.pointer) <
           std::tie(right.queue, right.tag, right.pointer);
  });
  const auto same_pointer = [](Entry& left, Entry& right) { return left.pointer == right.pointer; };
  Entry* kept = log.begin();
  for (Entry *first = log.begin(), *last = first; first != log.end(); first = last) {
    int64_t unfinished = 0;
    for (; last != log.end() && last->queue == first->queue && last->tag == first->tag; ++last) {
      unfinished += std::exchange(last->unfinished, 0);
    }
    if (unfinished <= 0) continue;
    first->unfinished = unfinished;
    for (const Entry& entry : std::span(first, std::unique(first, last, same_pointer)))
      *kept++ = entry;
  }
  log.truncate(kept - log.begin());
  next_pruning = 2 * log.size() + kWorthPruning;
}

void record(Entry entry) {
  if (!log.push_back(entry)) loans::note_lost();
}

}  // namespace

void note_submitted(uint64_t queue, uint64_t tag, std::span<const uintptr_t> words) {
  if (log.size() >= next_pruning) prune();
  record({queue, tag, 0, 1});
  for (const uintptr_t word : words) {
    if (word != tag && loans::may_point_to_heap(word)) record({queue, tag, word, 0});
  }
}

void note_finished(uint64_t queue, uint64_t tag) { record({queue, tag, 0, -1}); }

void forget(uint64_t queue) {
  const auto is_in_queue = [&](const Entry& entry) { return entry.queue == queue; };
  log.truncate(std::remove_if(log.begin(), log.end(), is_in_queue) - log.begin());
}

Range unfinished() {
  prune();
  return Range::of(log.data(), log.size() * sizeof(Entry));
}

}  // namespace g1gc::scanner::requests
