// Pointers on their way through a pipe, a local socket or a signal queue, in one log.
//
// A channel is first in, first out, so with N bytes unread all but the last N bytes written have
// arrived. Writers log after their call and may overtake each other, hence some slack unless N is
// zero. The log is pruned in pauses, and by its writers, since a program may never need a pause.
#include <algorithm>
#include <climits>
#include <cstring>
#include <optional>
#include <tuple>
#include <utility>

#include "base/page_vector.h"
#include "heap/heap.h"
#include "scanner/lent.h"
#include "scanner/roots/channel.h"
#include "scanner/roots/loans.h"

namespace g1gc::scanner {
namespace {

struct Loan {
  uintptr_t value = 0;
  Channel channel;
  uint64_t message = 0;  // Counts up.
  size_t message_bytes = 0;
};

constexpr size_t kOvertakingWriters = 64;
// With no descriptor to ask the kernel by, a loan outlasts this many later messages.
constexpr uint64_t kUnaskedMessages = 1 << 16;

constinit PageVector<Loan> log;
constinit uint64_t messages = 0;
constinit size_t next_pruning = 0;

// How many of a channel's loans, which come newest first, may not have arrived.
size_t count_under_way(std::span<Loan> channel, std::optional<size_t> unread) {
  if (unread == 0U) return 0;
  if (!unread && channel.front().channel.descriptor >= 0) return channel.size();
  size_t newer_messages = 0;
  size_t newer_bytes = 0;
  uint64_t last_message = 0;
  const auto arrived = std::find_if(channel.begin(), channel.end(), [&](const Loan& loan) {
    if (!unread) return messages - loan.message > kUnaskedMessages;
    if (std::exchange(last_message, loan.message) == loan.message) return false;
    if (newer_bytes >= *unread) return ++newer_messages > kOvertakingWriters;
    newer_bytes += loan.message_bytes;
    return false;
  });
  return arrived - channel.begin();
}

template <class Measure>
void prune(Measure unread_bytes) {
  std::sort(log.begin(), log.end(), [](const Loan& left, const Loan& right) {
    return std::tie(left.channel.kind, left.channel.id, right.message) <
           std::tie(right.channel.kind, right.channel.id, left.message);
  });
  Loan* kept = log.begin();
  for (Loan *first = log.begin(), *last = first; first != log.end(); first = last) {
    while (last != log.end() && last->channel.is_same(first->channel)) ++last;
    const size_t count = count_under_way({first, last}, unread_bytes(first->channel));
    std::memmove(kept, first, count * sizeof(Loan));
    kept += count;
  }
  log.truncate(kept - log.begin());
  next_pruning = 2 * log.size();
}

// With an Access.
void begin_message() {
  constexpr size_t kWorthPruning = 256;
  if (log.size() >= std::max(next_pruning, kWorthPruning))
    prune([](Channel& channel) { return channel.unread_bytes(); });
  ++messages;
}

void record(uintptr_t value, Channel channel, size_t message_bytes) {
  if (!log.push_back({value, channel, messages, message_bytes})) loans::note_lost();
}

// Calls `visit` for the words, at any offset, that may be pointers. Buffers follow one another.
template <class Visit>
void for_each_candidate(std::span<const iovec> buffers, size_t bytes, Visit visit) {
  // Compressed or encrypted data would often match the whole of the heap's address range.
  const Range mapped = heap::extent();
  const Range heap{mapped.begin - sizeof(uintptr_t), mapped.end};
  uintptr_t window = 0;
  for (const iovec& buffer : buffers) {
    const std::span part(static_cast<const uint8_t*>(buffer.iov_base),
                         std::min(buffer.iov_len, bytes));
    bytes -= part.size();
    for (const uint8_t byte : part) {
      window = window >> 8 | uintptr_t{byte} << 56;
      if (heap.contains(loans::without_tag(window))) visit(window);
    }
  }
}

bool has_candidate(std::span<const iovec> buffers, size_t bytes) {
  size_t rest = bytes;
  const bool has_signature = std::any_of(buffers.begin(), buffers.end(), [&](const iovec& buffer) {
    const size_t part = std::min(buffer.iov_len, rest);
    rest -= part;
    return part != 0 && std::memchr(buffer.iov_base, address_map::kHeapSignature, part) != nullptr;
  });
  bool found = false;
  if (has_signature) for_each_candidate(buffers, bytes, [&](uintptr_t) { found = true; });
  return found;
}

}  // namespace

void lend_written(int descriptor, std::span<const iovec> buffers, size_t bytes) {
  if (bytes < sizeof(uintptr_t) || bytes > PIPE_BUF || !has_candidate(buffers, bytes)) return;
  const std::optional<Channel> channel = Channel::of(descriptor);
  if (!channel) return;
  const loans::Access access;
  begin_message();
  for_each_candidate(buffers, bytes, [&](uintptr_t word) { record(word, *channel, bytes); });
}

void lend_to_signal(int signal, uintptr_t value) {
  if (!loans::may_point_to_heap(value)) return;
  const uint64_t signals = signal == kAnySignal ? ~uint64_t{0} : uint64_t{1} << (signal - 1);
  const loans::Access access;
  begin_message();
  record(value, {.id = signals, .kind = Channel::Kind::kSignals}, 0);
}

// A blocked read may complete during the pause, after its buffer was scanned. So what has arrived
// is still held this once.
Range loans::values_in_transit(bool thorough) {
  static constinit PageVector<uintptr_t> values;
  if (!values.resize(log.size())) return Range::of(log.data(), log.size() * sizeof(Loan));
  std::transform(log.begin(), log.end(), values.begin(),
                 [](const Loan& loan) { return loan.value; });
  ChannelSurvey survey(thorough);
  prune([&](Channel& channel) { return survey.unread_bytes(channel); });
  return Range::of(values.data(), values.size() * sizeof(uintptr_t));
}

}  // namespace g1gc::scanner
