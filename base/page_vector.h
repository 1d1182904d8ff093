// A vector on pages of its own, for lists that are built in pauses. It takes no lock, and has no
// destructor so that it can be a global that outlives the program's exit handlers.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <type_traits>

#include "base/own_memory.h"

namespace g1gc {

template <class T>
class PageVector {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  constexpr PageVector() = default;
  PageVector(const PageVector&) = delete;
  PageVector& operator=(const PageVector&) = delete;

  // Each of these returns false, and changes nothing, when memory has run out.
  [[nodiscard]] bool reserve(size_t count) { return count * sizeof(T) <= bytes_ || grow(count); }

  [[nodiscard]] bool push_back(const T& item) {
    if (!reserve(size_ + 1)) return false;
    items_[size_++] = item;
    return true;
  }

  [[nodiscard]] bool append(std::span<const T> items) {
    if (!reserve(size_ + items.size())) return false;
    std::copy(items.begin(), items.end(), end());
    size_ += items.size();
    return true;
  }

  // Items that were never written are zero.
  [[nodiscard]] bool resize(size_t count) {
    if (!reserve(count)) return false;
    size_ = count;
    return true;
  }

  void truncate(size_t count) { size_ = std::min(size_, count); }
  void clear() { size_ = 0; }

  void release() {
    own_memory::unmap(items_, bytes_);
    items_ = nullptr;
    size_ = bytes_ = 0;
  }

  void swap(PageVector& other) {
    std::swap(items_, other.items_);
    std::swap(size_, other.size_);
    std::swap(bytes_, other.bytes_);
  }

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* data() const { return items_; }
  T* begin() const { return items_; }
  T* end() const { return items_ + size_; }
  T& back() const { return items_[size_ - 1]; }
  T& operator[](size_t index) const { return items_[index]; }

 private:
  bool grow(size_t count) {
    const size_t bytes = align_up(std::max(count * sizeof(T), 2 * bytes_), kPageBytes);
    void* memory = own_memory::grow(items_, bytes_, bytes);
    if (memory == nullptr) return false;
    items_ = static_cast<T*>(memory);
    bytes_ = bytes;
    return true;
  }

  T* items_ = nullptr;
  size_t size_ = 0;
  size_t bytes_ = 0;
};

}  // namespace g1gc
