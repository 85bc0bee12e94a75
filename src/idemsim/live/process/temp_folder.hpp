// A private folder that is gone when its owner is, even if idemsim is killed.
#pragma once

#include <filesystem>
#include <string_view>

#include "idemsim/live/process/keeper.hpp"

namespace idemsim::live {

class TempFolder {
 public:
  TempFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  // If idemsim dies, the folder stays until every copy of this descriptor is closed.
  [[nodiscard]] int lifeline() const { return keeper_.lifeline(); }

  // Creates a file in the folder.
  std::filesystem::path write(std::string_view name, std::string_view contents) const;

 private:
  std::filesystem::path path_;
  Keeper keeper_;
};

}  // namespace idemsim::live
