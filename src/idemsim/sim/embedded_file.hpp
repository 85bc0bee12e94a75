// A file compiled into the program, so that an installed command needs nothing beside it.
#pragma once

#include <span>
#include <string_view>

namespace idemsim {

struct EmbeddedFile {
  std::string_view name;
  std::string_view contents;
};

}  // namespace idemsim
