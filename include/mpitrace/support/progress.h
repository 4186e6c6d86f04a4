#pragma once

#include <atomic>
#include <cstdint>

namespace mpitrace {

/// How far the work has come, for another thread to show.
struct Progress {
  std::atomic<const char*> stage = "";
  std::atomic<uint64_t> done = 0;
  std::atomic<uint64_t> total = 0;  ///< 0 if not known

  void start(const char* name, uint64_t amount) {
    stage = name;
    done = 0;
    total = amount;
  }
  void advance(uint64_t amount) { done.fetch_add(amount, std::memory_order_relaxed); }
};

}  // namespace mpitrace
