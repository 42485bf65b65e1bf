// Reading a user's file whole, whichever editor saved it. Every failure is an InputError.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace tactus::detail {

/// The bytes as they are. A pipe will do, if it ends within five seconds.
std::string read_file(const std::filesystem::path& path, std::size_t max_bytes);

/// The file's text, as `decode_text` gives it, which must be valid UTF-8.
std::string read_text_file(const std::filesystem::path& path, std::size_t max_bytes);

/// The text as UTF-8, with no byte order mark and with "\n" for every line ending. Bytes that are
/// not UTF-16 or UTF-32 are passed on unchecked, since a comment may be in any encoding.
std::string decode_text(std::string_view bytes, std::string_view file_name);

/// The error names `file_name` and the line.
void require_utf8(std::string_view text, std::string_view file_name);

}  // namespace tactus::detail
