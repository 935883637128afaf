#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <type_traits>

namespace coppice {

// An array that starts on a cache line, so that no wide load or store straddles two. Its elements
// are not initialised, which leaves the first write to the thread that will use them.
template <class T>
class AlignedArray {
  static_assert(std::is_trivial_v<T>);

 public:
  AlignedArray() = default;
  explicit AlignedArray(std::size_t size) : store_(new char[size * sizeof(T) + kLine]) {
    void* start = store_.get();
    std::size_t room = size * sizeof(T) + kLine;
    data_ = static_cast<T*>(std::align(kLine, size * sizeof(T), start, room));
  }

  // Null if it was made without a size.
  T* data() const { return data_; }
  T& operator[](std::size_t i) const { return data_[i]; }

 private:
  static constexpr std::size_t kLine = 64;
  std::unique_ptr<char[]> store_;
  T* data_ = nullptr;
};

}  // namespace coppice
