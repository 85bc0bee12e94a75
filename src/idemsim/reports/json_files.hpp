// What all of idemsim's JSON files have in common: a format's name and version, and plans.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

#include "idemsim/sim/errors.hpp"
#include "idemsim/sim/fault.hpp"
#include "idemsim/sim/json.hpp"
#include "idemsim/sim/names.hpp"

namespace idemsim {

inline constexpr std::size_t kJsonBytesMax = std::size_t{16} << 20;

struct Format {
  std::string_view name;
  int version;

  [[nodiscard]] Json header() const { return {{"format", name}, {"version", version}}; }
  // Throws InputError for text that is not JSON, or is of another format or a later version.
  [[nodiscard]] Json parse(std::string_view text) const;
};

// Indented, with a final newline. Bytes that are not UTF-8 are replaced.
std::string to_file_text(const Json& document);

// Runs `read`, and puts `file` in front of whatever it finds wrong.
template <class Read>
auto reading(const std::string& file, Read read) {
  try {
    return read();
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    throw InputError(printable(file) +
                     " is damaged: " + printable(what.substr(what.find("] ") + 2), 200));
  } catch (const InputError& error) {
    throw InputError(printable(file) + ": " + error.what());
  }
}

// Refuses fractions, negative numbers and overflow, which a plain conversion lets through.
std::uint64_t count_at(const Json& object, const char* key, std::uint64_t max = ~std::uint64_t{0});
const Json& list_at(const Json& object, const char* key);

// Adds "seed", "operations" and "faults" to an object, and reads them from one.
void write_plan(Json& object, const Plan& plan);
Plan read_plan(const Json& object);

}  // namespace idemsim
