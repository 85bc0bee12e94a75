#include "idemsim/reports/markup.hpp"

#include <iterator>

#include <boost/locale/utf.hpp>
#include <fmt/core.h>

namespace idemsim {

std::string escape_markup(std::string_view text) {
  using Utf8 = boost::locale::utf::utf_traits<char>;
  constexpr std::string_view kSpecial = "<>&\"'";
  std::string escaped;
  for (const auto* at = text.begin(); at != text.end();) {
    const boost::locale::utf::code_point c = Utf8::decode(at, text.end());
    const bool allowed =
        c == '\n' || c == '\t' || (c >= 0x20 && c <= 0xfffd) || (c >= 0x10000 && c <= 0x10ffff);
    if (c < 0x80 && kSpecial.find(static_cast<char>(c)) != std::string_view::npos) {
      escaped += fmt::format("&#{};", c);
    } else {
      Utf8::encode(allowed ? c : 0xfffd, std::back_inserter(escaped));
    }
  }
  return escaped;
}

}  // namespace idemsim
