#pragma once

#include <cstddef>
#include <memory>

namespace coppice {

// Working memory that is kept from one node to the next. Unlike std::vector it is never
// initialised, so the pages that no node reaches cost nothing.
template <class T>
class Scratch {
 public:
  // Room for `size` elements. What was there may be lost.
  T* reserve(std::size_t size) {
    if (size > capacity_) {
      data_.reset(new T[size]);
      capacity_ = size;
    }
    return data_.get();
  }

 private:
  std::unique_ptr<T[]> data_;
  std::size_t capacity_ = 0;
};

}  // namespace coppice
