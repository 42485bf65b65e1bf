// Where the files that come with a program are: beside its build, or where a package put them.
#pragma once

#include <filesystem>

namespace tactus::detail {

std::filesystem::path bundled_maps();
std::filesystem::path bundled_pages();

}  // namespace tactus::detail
