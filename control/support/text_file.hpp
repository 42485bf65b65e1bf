// Reading a user's file whole, whichever editor saved it. Every failure is an InputError.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace tactus::detail {

/// The bytes as they are. A pipe will do, if it ends within five seconds.
std::string read_file(const std::filesystem::path& path, std::size_t max_bytes);

/// The file as `normalize_text` gives it, refused unless that is valid UTF-8.
std::string read_text_file(const std::filesystem::path& path, std::size_t max_bytes);

/// Turns UTF-16 into UTF-8 and every line ending into "\n", and drops a byte order mark and a final
/// Ctrl-Z. Bytes of other encodings are left for the caller, who knows where they do no harm.
std::string normalize_text(std::string_view bytes, std::string_view file_name);

}  // namespace tactus::detail
