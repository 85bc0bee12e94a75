#include "idemsim/live/service/run_tag.hpp"

#include <algorithm>
#include <charconv>

#include <boost/algorithm/string/erase.hpp>

namespace idemsim::live {
namespace {

struct Name {
  std::uint32_t number;
  std::size_t end;
};

std::optional<Name> first_name(std::string_view text) {
  constexpr std::string_view kStem = "order-";
  for (auto at = text.find(kStem); at != std::string_view::npos; at = text.find(kStem, at + 1)) {
    std::uint32_t number = 0;
    const char* end = std::from_chars(text.begin() + at + kStem.size(), text.end(), number).ptr;
    if (number > 0) return Name{number, static_cast<std::size_t>(end - text.begin())};
  }
  return std::nullopt;
}

}  // namespace

std::string RunTag::add_to(std::string_view text) const {
  std::string tagged;
  while (const std::optional<Name> name = first_name(text)) {
    tagged.append(text.substr(0, name->end)).append(suffix_);
    text.remove_prefix(name->end);
  }
  return tagged.append(text);
}

std::string RunTag::remove_from(std::string text) const {
  if (!suffix_.empty()) boost::erase_all(text, suffix_);
  return text;
}

std::optional<RunTag::Mention> RunTag::find_in(std::string_view text) const {
  const std::optional<Name> name = first_name(text);
  if (!name) return std::nullopt;
  const std::string_view rest = text.substr(name->end);
  const std::string_view suffix = rest.substr(0, rest.find_first_not_of("0123456789", 2));
  const bool is_tag = !suffix_.empty() && suffix.size() > 2 && suffix.starts_with("-r");
  return Mention{OperationId{name->number - 1}, is_tag && suffix != suffix_};
}

}  // namespace idemsim::live
