#include "idemsim/sim/site.hpp"

#include <fmt/core.h>

#include "idemsim/sim/errors.hpp"
#include "idemsim/sim/names.hpp"

namespace idemsim {

std::string path_of(const Actor& actor) {
  const std::string own = fmt::format("{}-{}", actor.label->text, actor.number);
  return actor.parent != nullptr ? path_of(*actor.parent) + "/" + own : own;
}

ActorId id_of_path(std::string_view path) {
  ActorId id{};
  for (std::size_t start = 0; start <= path.size();) {
    const std::string_view part = path.substr(start, path.find('/', start) - start);
    const std::size_t dash = part.rfind('-');
    const auto number = whole_number<std::uint32_t>(part.substr(dash + 1));
    if (dash == std::string_view::npos || !number) {
      throw InputError(quoted_text(path) + " is not a path such as 'order-1/attempt-2/copy-1'");
    }
    id = Actor::child_id(id, Label(part.substr(0, dash)), *number);
    start += part.size() + 1;
  }
  return id;
}

}  // namespace idemsim
