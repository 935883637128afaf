// Lets a loop use the widest vector instructions that the processor has. The package is built with
// R's own flags, which assume the narrowest, so the choice is made as it runs.
#pragma once

#include <atomic>
#include <cstdint>

// GCC on Windows does not align the stack for wide vectors.
#if defined(__x86_64__) && !defined(_WIN32)
#define COPPICE_HAS_WIDE_VECTORS
#define COPPICE_AVX2 gnu::target("avx2,fma,bmi,bmi2,popcnt")
#define COPPICE_AVX512 \
  gnu::target("avx512f,avx512bw,avx512dq,avx512vl,avx512vbmi,avx512vbmi2,fma,bmi,bmi2,popcnt")
#endif

namespace coppice {

enum class VectorWidth : std::uint8_t { plain, avx2, avx512 };

// Tests lower this, to show that the narrower versions of a loop give the same results.
inline std::atomic<VectorWidth> widest_allowed_vectors{VectorWidth::avx512};

inline VectorWidth vector_width() {
#ifdef COPPICE_HAS_WIDE_VECTORS
  static const VectorWidth widest = [] {
    if (__builtin_cpu_supports("avx512vbmi2")) return VectorWidth::avx512;
    const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                          __builtin_cpu_supports("bmi2");
    return has_avx2 ? VectorWidth::avx2 : VectorWidth::plain;
  }();
  const VectorWidth allowed = widest_allowed_vectors.load(std::memory_order_relaxed);
  return widest < allowed ? widest : allowed;
#else
  return VectorWidth::plain;
#endif
}

#ifdef COPPICE_HAS_WIDE_VECTORS
template <class Work>
[[COPPICE_AVX2, gnu::flatten]] auto with_avx2(Work work) {
  return work();
}
template <class Work>
[[COPPICE_AVX512, gnu::flatten]] auto with_avx512(Work work) {
  return work();
}
#endif

// Calls work(), of which a copy is compiled for each width, with all that it calls. Compilers turn
// its loops into vector instructions if they have a fixed length, no branches, and pointers that
// are marked __restrict.
template <class Work>
auto vectorised(Work work) {
#ifdef COPPICE_HAS_WIDE_VECTORS
  const VectorWidth width = vector_width();
  if (width == VectorWidth::avx512) return with_avx512(work);
  if (width == VectorWidth::avx2) return with_avx2(work);
#endif
  return work();
}

}  // namespace coppice
