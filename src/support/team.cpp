#include "support/team.h"

#include <algorithm>
#include <chrono>
#include <utility>

namespace coppice {
namespace {

// Looks again at once for a few microseconds. After that it offers its core to any thread that
// needs one, and in a long wait it sleeps.
template <class IsOver>
void wait_until(IsOver is_over) {
  constexpr int kSpins = 200;
  constexpr int kYields = 2000;
  for (int n_looks = 0; !is_over(); n_looks += n_looks < kSpins + kYields) {
    if (n_looks == kSpins + kYields) {
      std::this_thread::sleep_for(std::chrono::microseconds(50));
    } else if (n_looks >= kSpins) {
      std::this_thread::yield();
    } else {
#ifdef __x86_64__
      __builtin_ia32_pause();
#endif
    }
  }
}

}  // namespace

std::size_t Team::size_for(std::size_t n_threads) {
  static const std::size_t n_cores = std::max(1U, std::thread::hardware_concurrency());
  return std::clamp<std::size_t>(n_threads, 1, n_cores);
}

Team::Team(std::size_t n_threads) : parts_(size_for(n_threads)) {
  try {
    for (std::size_t part = 1; part < size(); ++part) {
      helpers_.emplace_back([this, part] { help(part); });
    }
  } catch (...) {
    close();
    throw;
  }
}

Team::~Team() { close(); }

void Team::close() {
  for (Part& part : parts_) part.state = State::closed;
  for (std::thread& helper : helpers_) helper.join();
}

void Team::run_parts() {
  for (Part& part : parts_) part.state.store(State::waiting, std::memory_order_release);
  for (std::size_t part = 0; part < size(); ++part) try_part(part);
  std::exception_ptr failure;
  for (Part& part : parts_) {
    wait_until([&] { return part.state.load(std::memory_order_acquire) == State::done; });
    if (part.failure) failure = std::exchange(part.failure, nullptr);
  }
  if (failure) std::rethrow_exception(failure);
}

// Does a part, unless another thread has taken it.
bool Team::try_part(std::size_t part) {
  Part& own = parts_[part];
  State expected = State::waiting;
  if (own.state.load(std::memory_order_relaxed) != expected ||
      !own.state.compare_exchange_strong(expected, State::taken, std::memory_order_acquire)) {
    return false;
  }
  try {
    call_(step_, part);
  } catch (...) {
    own.failure = std::current_exception();
  }
  own.state.store(State::done, std::memory_order_release);
  return true;
}

void Team::help(std::size_t part) {
  const auto is_closed = [&] { return parts_[part].state == State::closed; };
  while (!is_closed()) wait_until([&] { return try_part(part) || is_closed(); });
}

}  // namespace coppice
