#include "idemsim/live/process/temp_folder.hpp"

#include <cstdlib>
#include <cstring>
#include <fstream>

#include <fmt/core.h>

#include "idemsim/sim/errors.hpp"

namespace idemsim::live {
namespace {

std::filesystem::path make_folder() {
  std::string name = absolute(std::filesystem::temp_directory_path()) / "idemsim-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw InputError(fmt::format("cannot create {}: {}", name, std::strerror(errno)));
  }
  return name;
}

}  // namespace

TempFolder::TempFolder()
    : path_(make_folder()), keeper_({}, [this](int lifeline) {
        char ignored = 0;
        TEMP_FAILURE_RETRY(read(lifeline, &ignored, 1));
        remove_all(path_);
      }) {}

std::filesystem::path TempFolder::write(std::string_view name, std::string_view contents) const {
  std::filesystem::path file = path_ / name;
  if (!(std::ofstream(file, std::ios::binary) << contents << std::flush)) {
    throw InputError(fmt::format("cannot write {}: {}", file.string(), std::strerror(errno)));
  }
  return file;
}

}  // namespace idemsim::live
