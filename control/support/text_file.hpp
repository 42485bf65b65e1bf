// Reading a user's file whole, whichever editor saved it. Every failure is an InputError.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace tactus::detail {

/// The bytes as they are. A pipe will do, if it ends within five seconds.
std::string read_file(const std::filesystem::path& path, std::size_t max_bytes);

/// The file's text, as `decode_text` gives it.
std::string read_text_file(const std::filesystem::path& path, std::size_t max_bytes);

/// Turns UTF-8, UTF-16 or UTF-32 into valid UTF-8, with no byte order mark and with "\n" for every
/// line ending. For any other bytes, the error names `file_name` and the line.
std::string decode_text(std::string_view bytes, std::string_view file_name);

}  // namespace tactus::detail
