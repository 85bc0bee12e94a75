// Recycles coroutine frames and Lua objects, so that a request allocates nothing once its thread
// has warmed up.
#pragma once

#include <array>
#include <cstddef>
#include <new>
#include <utility>

#if defined(__SANITIZE_ADDRESS__)
#define IDEMSIM_RECYCLE_BLOCKS false
#elif defined(__has_feature)
#define IDEMSIM_RECYCLE_BLOCKS !__has_feature(address_sanitizer)
#else
#define IDEMSIM_RECYCLE_BLOCKS true
#endif

namespace idemsim {

class BlockPool {
 public:
  static void* allocate(std::size_t size) {
    const std::size_t index = size / kStep;
    if (index >= kSizes || free_[index] == nullptr) return ::operator new((index + 1) * kStep);
    return std::exchange(free_[index], free_[index]->next);
  }

  static void release(void* block, std::size_t size) {
    const std::size_t index = size / kStep;
    // AddressSanitizer can only see a use after free if the block is really freed.
    if (index >= kSizes || !(IDEMSIM_RECYCLE_BLOCKS)) {
      ::operator delete(block);
    } else {
      free_[index] = new (block) Free{free_[index]};
    }
  }

  // Returns this thread's spare blocks to the system.
  static void trim() {
    for (Free*& list : free_) {
      while (list != nullptr) ::operator delete(std::exchange(list, list->next));
    }
  }

 private:
  static constexpr std::size_t kStep = 64;
  static constexpr std::size_t kSizes = 64;

  struct Free {
    Free* next;
  };

  static inline constinit thread_local std::array<Free*, kSizes> free_{};
};

}  // namespace idemsim
