#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <system_error>

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/control/support/text_file.hpp>
#include <tactus/control/support/wait.hpp>

namespace tactus::detail {
namespace {

/// How long a pipe or device may take to end. A file on disk never waits.
constexpr auto pipe_timeout = 5s;

constexpr char control_z = 0x1a;

[[noreturn]] void refuse(const std::filesystem::path& path, std::string_view problem_and_fix) {
    throw InputError(fmt::format("{}: {}", printable(path.native()), problem_and_fix));
}

/// Names the line on which the text `before` ends.
[[noreturn]] void refuse_encoding(std::string_view file_name, std::string_view before,
                                  std::string_view problem) {
    throw InputError(fmt::format("{}:{}: {}; save the file as UTF-8 text", printable(file_name),
                                 std::ranges::count(before, '\n') + 1, problem));
}

std::string explain(int error) {
    switch (error) {
        case ENOENT:
        case ENOTDIR: return "no such file; check the path";
        case EACCES: return "permission denied; make the file readable by this user";
        case EISDIR: return "is a directory; name a file in it";
        default:
            return fmt::format("cannot be read ({}); check that it is an ordinary file",
                               std::generic_category().message(error));
    }
}

void append_utf8(std::string& text, char32_t code) {
    if (code < 0x80) {
        text += static_cast<char>(code);
        return;
    }
    const int trailing = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    text += static_cast<char>((0xff80 >> trailing) | (code >> (6 * trailing)));
    for (int shift = 6 * (trailing - 1); shift >= 0; shift -= 6) {
        text += static_cast<char>(0x80 | ((code >> shift) & 0x3f));
    }
}

std::string from_utf16(std::string_view bytes, std::endian order, std::string_view file_name) {
    std::string text;
    const auto check = [&](bool valid) {
        if (!valid) {
            refuse_encoding(file_name, text, "this looks like UTF-16, but is damaged or cut short");
        }
    };
    const auto take_unit = [&]() -> char32_t {
        check(bytes.size() >= 2);
        const auto first = static_cast<std::uint8_t>(bytes[0]);
        const auto second = static_cast<std::uint8_t>(bytes[1]);
        bytes.remove_prefix(2);
        return order == std::endian::little ? (second << 8) | first : (first << 8) | second;
    };
    // DOS tools append their Ctrl-Z as a single byte, whatever the encoding.
    while (!bytes.empty() && bytes != std::string_view{&control_z, 1}) {
        char32_t code = take_unit();
        if (code >= 0xd800 && code <= 0xdfff) {
            const char32_t low = take_unit();
            check(code < 0xdc00 && low >= 0xdc00 && low <= 0xdfff);
            code = 0x10000 + ((code - 0xd800) << 10) + (low - 0xdc00);
        }
        append_utf8(text, code);
    }
    return text;
}

/// Our files open with an ASCII character, so unmarked UTF-16 has a zero in its first two bytes.
std::string decode(std::string_view bytes, std::string_view file_name) {
    if (bytes.starts_with("\xff\xfe") || bytes.find('\0') == 1) {
        return from_utf16(bytes, std::endian::little, file_name);
    }
    if (bytes.starts_with("\xfe\xff") || bytes.starts_with('\0')) {
        return from_utf16(bytes, std::endian::big, file_name);
    }
    return std::string{bytes};
}

}  // namespace

std::string read_file(const std::filesystem::path& path, std::size_t max_bytes) {
    // Without O_NONBLOCK, opening a pipe that nobody writes to would wait for ever.
    const Descriptor file{::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)};
    if (!file) {
        refuse(path, explain(errno));
    }
    const Instant deadline = SystemClock{}.now() + pipe_timeout;
    std::string bytes;
    std::array<char, 16384> block{};
    while (wait_until_ready(file, POLLIN, deadline)) {
        const ssize_t count = ::read(file.number(), block.data(), block.size());
        if (count == 0) {
            return bytes;
        }
        if (count > 0) {
            bytes.append(block.data(), count);
        } else if (errno != EAGAIN && errno != EINTR) {
            refuse(path, explain(errno));
        }
        if (bytes.size() > max_bytes) {
            refuse(path, fmt::format("is larger than the limit of {} bytes; check that it is the "
                                     "right file",
                                     max_bytes));
        }
    }
    refuse(path,
           fmt::format("did not end within {} s; name an ordinary file", pipe_timeout.count()));
}

std::string read_text_file(const std::filesystem::path& path, std::size_t max_bytes) {
    std::string text = normalize_text(read_file(path, max_bytes), path.native());
    for (std::size_t position = 0; position < text.size();) {
        const std::size_t size = first_character(std::string_view{text}.substr(position)).size;
        if (size == 0) {
            refuse_encoding(path.native(), text.substr(0, position), "this line is not UTF-8");
        }
        position += size;
    }
    return text;
}

std::string normalize_text(std::string_view bytes, std::string_view file_name) {
    constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
    const std::string decoded = decode(bytes, file_name);
    std::string_view content = decoded;
    while (content.starts_with(byte_order_mark)) {
        content.remove_prefix(byte_order_mark.size());
    }
    content = content.substr(0, content.find_last_not_of(control_z) + 1);

    std::string text;
    char previous = 0;
    for (const char byte : content) {
        if (byte == '\0') {
            refuse_encoding(file_name, text, "this is binary data, or an unknown encoding");
        }
        if (byte != '\n' || previous != '\r') {
            text += byte == '\r' ? '\n' : byte;
        }
        previous = byte;
    }
    return text;
}

}  // namespace tactus::detail
