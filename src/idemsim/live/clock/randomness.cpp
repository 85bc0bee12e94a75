// Once idemsim has set a seed, the kernel's random bytes are drawn from it.
#include <algorithm>
#include <array>
#include <cstdarg>
#include <cstring>

#include <linux/futex.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "idemsim/live/clock/preload.hpp"
#include "idemsim/sim/hash.hpp"

namespace idemsim::live {
namespace {

ssize_t draw_bytes(void* buffer, size_t size) {
  for (size_t done = 0; done < size; done += sizeof(std::uint64_t)) {
    const std::uint64_t word = mix(page().seed, page().draws++);
    std::memcpy(static_cast<char*>(buffer) + done, &word, std::min(sizeof word, size - done));
  }
  return static_cast<ssize_t>(size);
}

// /dev/random or /dev/urandom.
bool is_random_device(int file) {
  struct stat status{};
  return fstat(file, &status) == 0 && S_ISCHR(status.st_mode) &&
         (status.st_rdev == makedev(1, 8) || status.st_rdev == makedev(1, 9));
}

}  // namespace

// libc's headers give these parameters reserved names, and syscall() passes pointers as integers.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,performance-no-int-to-ptr)

IDEMSIM_REPLACES ssize_t getrandom(void* buffer, size_t size, unsigned flags) {
  return page().seeded ? draw_bytes(buffer, size) : IDEMSIM_REAL(getrandom)(buffer, size, flags);
}

IDEMSIM_REPLACES int getentropy(void* buffer, size_t size) {
  return getrandom(buffer, size, 0) < 0 ? -1 : 0;
}

IDEMSIM_REPLACES ssize_t read(int file, void* buffer, size_t size) {
  if (page().seeded && is_random_device(file)) return draw_bytes(buffer, size);
  return IDEMSIM_REAL(read)(file, buffer, size);
}

// Runtimes that also support older versions of libc come this way, for time as well.
IDEMSIM_REPLACES long syscall(long number, ...) noexcept {
  std::array<long, 6> argument{};
  va_list list;
  va_start(list, number);
  for (long& value : argument) value = va_arg(list, long);
  va_end(list);
  const auto [a, b, c, d, e, f] = argument;

  if (number == SYS_getrandom && page().seeded) {
    return draw_bytes(reinterpret_cast<void*>(a), static_cast<size_t>(b));
  }
  if (number == SYS_clock_gettime && read_clock(static_cast<clockid_t>(a))) {
    return clock_gettime(static_cast<clockid_t>(a), reinterpret_cast<timespec*>(b));
  }
  const int command = static_cast<int>(b) & FUTEX_CMD_MASK;
  if (number == SYS_futex && d != 0 && (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET)) {
    return virtual_futex_wait(a, static_cast<int>(b), c, *reinterpret_cast<const timespec*>(d), f);
  }
  return IDEMSIM_REAL(syscall)(number, a, b, c, d, e, f);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name,performance-no-int-to-ptr)

}  // namespace idemsim::live
