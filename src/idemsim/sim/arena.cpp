#include "idemsim/sim/arena.hpp"

#include <algorithm>

#include "idemsim/sim/errors.hpp"

namespace idemsim {

void Arena::reset() {
  digits_ = {};
  next_ = end_ = nullptr;
  blocks_used_ = bytes_used_ = 0;
}

void Arena::open_block(std::size_t size) {
  constexpr std::size_t kBlockSize = std::size_t{256} << 10;
  size = std::max(size, kBlockSize);
  if (size > kBytesMax - bytes_used_) {
    throw InputError("one run needs more than the limit of 2 GiB of messages and stored data");
  }
  if (blocks_used_ == blocks_.size()) blocks_.emplace_back();
  Block& block = blocks_[blocks_used_++];
  if (block.size < size) block = {std::make_unique_for_overwrite<char[]>(size), size};
  bytes_used_ += size;
  next_ = block.bytes.get();
  end_ = next_ + size;
}

}  // namespace idemsim
