#include "idemsim/scenarios/files.hpp"

#include <atomic>
#include <cctype>
#include <cstdio>
#include <memory>

#include <fmt/core.h>
#include <unistd.h>

#include "idemsim/sim/errors.hpp"
#include "idemsim/sim/hash.hpp"
#include "idemsim/sim/names.hpp"

namespace idemsim {
namespace {

struct CloseFile {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using OpenFile = std::unique_ptr<std::FILE, CloseFile>;

InputError file_error(std::string_view verb, const std::filesystem::path& path,
                      std::error_code error) {
  return InputError(
      fmt::format("cannot {} {}: {}", verb, printable(path.string(), 300), error.message()));
}

std::error_code last_error() { return {errno, std::generic_category()}; }

std::error_code write_whole(const std::filesystem::path& path, std::string_view contents) {
  OpenFile file(std::fopen(path.c_str(), "wb"));
  const bool written =
      file && std::fwrite(contents.data(), 1, contents.size(), file.get()) == contents.size() &&
      std::fclose(file.release()) == 0;
  return written ? std::error_code() : last_error();
}

}  // namespace

std::string read_file(const std::filesystem::path& path, std::size_t bytes_max) {
  const OpenFile file(std::fopen(path.c_str(), "rb"));
  if (!file) throw file_error("read", path, last_error());
  std::string contents;
  char block[1 << 16];
  for (std::size_t count = sizeof block; count == sizeof block && contents.size() <= bytes_max;) {
    count = std::fread(block, 1, sizeof block, file.get());
    if (std::ferror(file.get()) != 0) throw file_error("read", path, last_error());
    contents.append(block, count);
  }
  if (contents.size() > bytes_max) {
    throw InputError(fmt::format("{} is larger than the limit of {} MiB", printable(path.string()),
                                 bytes_max >> 20));
  }
  return contents;
}

void write_file(const std::filesystem::path& path, std::string_view contents) {
  namespace fs = std::filesystem;
  std::error_code error;
  // Renaming would replace a link, a pipe or a device, where the user means to write through it.
  const fs::file_status existing = fs::symlink_status(path, error);
  if (fs::exists(existing) && !fs::is_regular_file(existing)) {
    if (fs::is_regular_file(path, error)) return write_file(fs::canonical(path), contents);
    error = write_whole(path, contents);
    if (error) throw file_error("write", path, error);
    return;
  }
  static std::atomic<unsigned> serial = 0;
  const fs::path partial =
      path.parent_path() / fmt::format(".idemsim-{}-{}.partial", getpid(), serial++);
  error.clear();
  if (path.has_parent_path()) fs::create_directories(path.parent_path(), error);
  if (!error) error = write_whole(partial, contents);
  if (!error) fs::rename(partial, path, error);
  if (!error) return;
  std::error_code ignored;
  fs::remove(partial, ignored);
  throw file_error("write", path, error);
}

std::string safe_file_name(std::string_view name) {
  constexpr std::size_t kBytesMax = 60;
  std::string safe;
  for (const char c : name) {
    const auto byte = static_cast<unsigned char>(c);
    if (safe.size() >= kBytesMax && (byte & 0xc0) != 0x80) break;
    const bool plain =
        std::isalnum(byte) != 0 || byte >= 0x80 || c == '_' || (c == '-' && !safe.empty());
    safe += plain ? c : '_';
  }
  // Two names must not come to one file.
  if (safe != name || safe.empty()) safe += fmt::format("-{:06x}", hash_text(name) & 0xffffff);
  return safe;
}

}  // namespace idemsim
