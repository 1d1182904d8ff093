// Mixed collections. A cycle's sweep frees the dead blocks but keeps the holes closed. The young
// pauses that follow take the old regions garbage first, as many as the pause goal allows; their
// empty pages then go back to the system and their holes come into use. Dense regions are left out.
#pragma once

#include <cstddef>
#include <span>

#include "base/page_vector.h"
#include "collectors/policy/collection_set.h"

namespace g1gc::collectors {

// Only the coordinator uses it.
class MixedCollections {
 public:
  // After a sweep. Holes beyond `reused_soon_bytes` are not worth keeping memory for.
  void rank(size_t reused_soon_bytes);

  bool has_candidates() const { return chosen_ < ranked_.size(); }

  // The next collection set.
  std::span<const policy::OldRegion> choose(double budget_ns);
  void choose_all() { chosen_ = ranked_.size(); }

  // Outside the pause: opens one chosen region. False if none waits.
  bool open_next();

 private:
  PageVector<policy::OldRegion> ranked_;
  size_t chosen_ = 0;
  size_t opened_ = 0;
  bool returns_pages_ = false;
};

}  // namespace g1gc::collectors
