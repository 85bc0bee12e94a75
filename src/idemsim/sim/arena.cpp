#include "idemsim/sim/arena.hpp"

#include <algorithm>

#include <sys/mman.h>

#include "idemsim/sim/errors.hpp"

namespace idemsim {
namespace {

// A run of 100,000 operations otherwise spends much of its time on page faults and tables.
void ask_for_huge_pages(void* start, std::size_t size) {
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  if (std::align(kHugePage, 0, start, size) != nullptr) madvise(start, size, MADV_HUGEPAGE);
}

}  // namespace

void Arena::reset() {
  digits_ = {};
  next_ = end_ = nullptr;
  blocks_used_ = bytes_used_ = 0;
}

void Arena::open_block(std::size_t size) {
  constexpr std::size_t kSmallBlock = std::size_t{256} << 10;
  constexpr std::size_t kLargeBlock = std::size_t{16} << 20;
  size = std::max(size, bytes_used_ < kLargeBlock ? kSmallBlock : kLargeBlock);
  if (size > kBytesMax - bytes_used_) {
    throw InputError("one run needs more than the limit of 2 GiB of messages and stored data");
  }
  if (blocks_used_ == blocks_.size()) blocks_.emplace_back();
  Block& block = blocks_[blocks_used_++];
  if (block.size < size) {
    block = {std::make_unique_for_overwrite<char[]>(size), size};
    if (size >= kLargeBlock) ask_for_huge_pages(block.bytes.get(), size);
  }
  bytes_used_ += size;
  next_ = block.bytes.get();
  end_ = next_ + size;
}

}  // namespace idemsim
