#include "collectors/verifier/page_copies.h"

#include <cstring>

#include "collectors/verifier/words.h"

namespace g1gc::collectors::verifier {
namespace {

// Random data is full of words that pass for tagged pointers, far beyond the heap's end.
bool may_soon_hold_block(uintptr_t word) {
  const Range heap = heap::extent();
  return address_map::kHeap.contains(word) ||
         Range{heap.begin - kWordBytes, heap.end + kGiB}.contains(without_tag(word));
}

}  // namespace

const PageCopies::Page* PageCopies::copy_of(uintptr_t page) const {
  const size_t* index = indices_.find(page);
  return index != nullptr ? &copies_[*index] : nullptr;
}

bool PageCopies::has_changed(uintptr_t page) const {
  const Page* copy = copy_of(page);
  bool changed = false;
  const bool is_readable = scanner::run_guarded([&] {
    const void* bytes = pointer_to(page);
    changed =
        copy != nullptr
            ? std::memcmp(bytes, copy, kPageBytes) != 0
            : std::memchr(bytes, address_map::kHeapSignature, kPageBytes) != nullptr ||
                  std::memchr(bytes, address_map::kHeapSignature | 0x80, kPageBytes) != nullptr;
  });
  return is_readable && changed;
}

// A word belongs to the page of its signature byte, and only its part on that page is compared.
bool PageCopies::is_owed(uintptr_t place) const {
  const uintptr_t page = align_down(place + kSignatureOffset, kPageBytes);
  const Page* copy = copy_of(page);
  const Range part = Range{place, place + kWordBytes}.clipped_to({page, page + kPageBytes});
  return copy == nullptr ||
         std::memcmp(pointer_to(part.begin), &(*copy)[part.begin - page], part.bytes()) != 0;
}

bool PageCopies::renew_page(uintptr_t page) {
  Page fresh;
  if (!scanner::run_guarded([&] { std::memcpy(&fresh, pointer_to(page), kPageBytes); }))
    return true;
  bool needs_copy = false;
  const auto leave_out_if_owed = [&](uintptr_t signature) {
    const uintptr_t place = signature - kSignatureOffset;
    needs_copy = needs_copy || may_soon_hold_block(word_at(place));
    if (!is_owed(place)) return;
    for_each_target(word_at(place), {}, [&](const heap::Slot& target) {
      if (heap::state::is_young(*target.state)) fresh[signature - page] = 0;
    });
  };
  if (!scanner::run_guarded([&] {
        for_each_signature({page, page + kPageBytes}, leave_out_if_owed);
      })) {
    needs_copy = true;
  }
  if (const size_t* index = indices_.find(page)) {
    copies_[*index] = fresh;
    return true;
  }
  if (!needs_copy) return true;
  return copies_.push_back(fresh) && indices_.set(page, copies_.size() - 1);
}

bool PageCopies::renew(Range pages) {
  for (uintptr_t page = pages.begin; page < pages.end; page += kPageBytes) {
    if (has_changed(page) && !renew_page(page)) return false;
  }
  return true;
}

}  // namespace g1gc::collectors::verifier
