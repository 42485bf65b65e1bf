// Writing the files that a studio asks for.
#pragma once

#include <filesystem>
#include <fstream>

#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {

/// Throws an InputError.
inline void write_output(const std::filesystem::path& file, std::string_view bytes) {
    if (!(std::ofstream(file, std::ios::binary) << bytes << std::flush)) {
        throw InputError("cannot write " + printable(file.string()) + ": " +
                         std::generic_category().message(errno));
    }
}

}  // namespace tactus::detail
