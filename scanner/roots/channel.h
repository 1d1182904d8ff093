// A pipe, a local socket or a signal queue, and how much is waiting in it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

namespace g1gc::scanner {

struct Channel {
  enum class Kind : uint8_t { kPipe, kSocket, kSignals };

  // Nothing if the descriptor is neither a pipe nor a local socket.
  static std::optional<Channel> of(int descriptor);

  bool is_same(const Channel& other) const { return kind == other.kind && id == other.id; }

  // An upper bound, or nothing if the kernel cannot be asked.
  std::optional<size_t> unread_bytes();

  uint64_t id = 0;      // An inode, or a set of signals.
  int descriptor = -1;  // The program's. -1 once that is known to be closed.
  Kind kind = Kind::kPipe;
};

// Asks about channels in a pause, when more can be known.
class ChannelSurvey {
 public:
  // A thorough one searches the program's descriptors for a pipe whose writing end was closed.
  explicit ChannelSurvey(bool thorough) : thorough_(thorough) {}

  std::optional<size_t> unread_bytes(Channel& channel);

 private:
  bool thorough_;
  bool has_open_pipes_ = false;
  std::optional<uint64_t> pending_signals_;
};

}  // namespace g1gc::scanner
