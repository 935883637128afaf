#pragma once

#include <cstddef>
#include <type_traits>
#include <vector>

namespace coppice {

// A view of adjacent elements that somebody else owns.
template <class T>
class Span {
 public:
  Span() = default;
  Span(T* data, std::size_t size) : data_(data), size_(size) {}
  Span(std::vector<std::remove_const_t<T>>& all) : Span(all.data(), all.size()) {}
  Span(const std::vector<std::remove_const_t<T>>& all) : Span(all.data(), all.size()) {}
  template <class Mutable, class = std::enable_if_t<std::is_same_v<const Mutable, T>>>
  Span(Span<Mutable> other) : Span(other.data(), other.size()) {}

  T* data() const { return data_; }
  T* begin() const { return data_; }
  T* end() const { return data_ + size_; }
  T& operator[](std::size_t i) const { return data_[i]; }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  Span slice(std::size_t from, std::size_t size) const { return {data_ + from, size}; }
  Span first(std::size_t size) const { return slice(0, size); }
  Span from(std::size_t start) const { return slice(start, size_ - start); }

 private:
  T* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace coppice
