// Whole files, in and out. Each throws InputError with the path and the cause.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace idemsim {

std::string read_file(const std::filesystem::path& path, std::size_t bytes_max);

// Makes the folder if need be. A failure or a kill leaves any earlier file as it was.
void write_file(const std::filesystem::path& path, std::string_view contents);

// A user's name as part of a file's, with nothing that could lead out of the folder.
std::string safe_file_name(std::string_view name);

}  // namespace idemsim
