// The concurrent cycle, which finds the tenured blocks that have died while the program runs.
//
// It condemns only blocks that were tenured when it began: a slot that is reused meanwhile holds a
// young block, and promotion spares that. Holes do stay in use, or each cycle would add spans that
// a few survivors keep for ever.
//
// By cards (incremental update):
//  1. In a young pause, scan the roots and the survivors.
//  2. Mark. Young pauses note each card that is written or promoted; rescan those too.
//  3. Remark, in a young pause: scan the roots, the survivors and the last noted cards, and drain.
//     Every holder of a pointer has then been scanned since it was last written.
//
// On a snapshot (SATB):
//  1. In a pause, tenure everything, scan the roots that a copy would not inherit, and copy the
//     process.
//  2. The copy marks. What was unreachable then stays so, so there is no barrier and no remark.
//
// Either way the sweep runs beside the program.
#pragma once

#include <cstddef>
#include <cstdint>

#include "collectors/pause.h"
#include "collectors/range_work.h"
#include "collectors/snapshot.h"
#include "collectors/workshop.h"
#include "scanner/trace.h"

namespace g1gc::collectors {

class Cycle {
 public:
  enum class Phase : uint8_t {
    kIdle,
    kMarking,
    kAwaitingRemark,
    kCounting,  // In the grace, the fate of the garbage depends on how much there is.
    kSweeping,
    kFinished,  // Until take_outcome().
  };

  struct Outcome {
    bool is_complete = false;
    size_t dead_bytes = 0;
    size_t newly_dead_bytes = 0;
    heap::Fate fate = heap::Fate::kFlag;
    int64_t marking_ns = 0;
  };

  explicit constexpr Cycle(Workshop& workshop) : workshop_(workshop) {}

  Phase phase() const { return phase_; }
  bool is_running() const { return phase_ != Phase::kIdle; }
  bool notes_cards() const {
    return marking_ == MarkingKind::kCards &&
           (phase_ == Phase::kMarking || phase_ == Phase::kAwaitingRemark);
  }
  bool has_snapshot() const { return snapshot_.exists(); }

  // In a pause that listed all roots, after its young collection or promotion. With
  // `withholds_holes` the sweep leaves the holes that it makes to mixed collections.
  [[nodiscard]] bool start(Pause& pause, MarkingKind marking, bool withholds_holes);

  // In every pause while notes_cards().
  void note_written_roots(const Pause& pause);

  // In a pause, after its young collection. Marking goes on if it does not end by `deadline_ns`.
  void remark(Pause& pause, int64_t deadline_ns);

  // Works until `interrupt`, or until the next step is not its own. False if it can only wait.
  bool advance(scanner::Trace::Interrupt interrupt, bool is_hurried);

  // Ends it with nothing more reclaimed.
  void abort();
  void forget_snapshot() { snapshot_.forget(); }

  Outcome take_outcome();

 private:
  bool enlist_spans(bool shares_marks);
  bool mark(scanner::Trace::Interrupt interrupt, size_t workers);
  void scan_pause_roots();
  void mark_in_snapshot();
  bool await_snapshot(bool is_hurried);
  void end_marking();
  void count(scanner::Trace::Interrupt interrupt);
  void sweep(scanner::Trace::Interrupt interrupt);
  static void release_region(size_t region, bool withholds_holes);
  void finish();

  Workshop& workshop_;
  Phase phase_ = Phase::kIdle;
  MarkingKind marking_ = MarkingKind::kCards;
  bool withholds_holes_ = false;
  scanner::Trace trace_{scanner::Target::kCycle};
  RangeWork pause_roots_;
  RangeWork later_roots_;                      // Tracked or inherited ones, which need no pause.
  scanner::Shares card_pass_{0, kShareUnits};  // One pass, however often it is interrupted.
  PageVector<Range> unreadable_;
  Snapshot snapshot_;
  size_t mark_table_bytes_ = 0;
  size_t next_region_ = 0;
  int64_t start_ns_ = 0;
  Outcome outcome_;
};

}  // namespace g1gc::collectors
