#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

#include <fcntl.h>
#include <fmt/core.h>
#include <rapidjson/encodedstream.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/stringbuffer.h>
#include <unistd.h>

#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/control/support/text_file.hpp>
#include <tactus/control/support/wait.hpp>

namespace tactus::detail {
namespace {

/// How long a pipe or device may take to end. A file on disk never waits.
constexpr auto pipe_timeout = 5s;

/// DOS tools end a text file with this.
constexpr char control_z = 0x1a;

[[noreturn]] void refuse(const std::filesystem::path& path, std::string_view problem_and_fix) {
    throw InputError(fmt::format("{}: {}", printable(path.native()), problem_and_fix));
}

/// Names the line on which the text `before` ends.
[[noreturn]] void refuse_encoding(std::string_view file_name, std::string_view before,
                                  std::string_view problem) {
    throw InputError(fmt::format("{}:{}: this line {}; save the file as UTF-8 text",
                                 printable(file_name), std::ranges::count(before, '\n') + 1,
                                 problem));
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

/// Ends every line with "\n" alone, and drops a final Ctrl-Z.
std::string with_unix_line_endings(std::string_view content) {
    std::string text;
    char previous = 0;
    for (const char byte : content.substr(0, content.find_last_not_of(control_z) + 1)) {
        if (byte != '\n' || previous != '\r') {
            text += byte == '\r' ? '\n' : byte;
        }
        previous = byte;
    }
    return text;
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
    std::string text = decode_text(read_file(path, max_bytes), path.native());
    require_utf8(text, path.native());
    return text;
}

std::string decode_text(std::string_view bytes, std::string_view file_name) {
    using Transcoder = rapidjson::Transcoder<rapidjson::AutoUTF<unsigned>, rapidjson::UTF8<>>;

    // RapidJSON needs four bytes to look for a byte order mark, and ends the text at a zero.
    const std::string padded = std::string(bytes).append(4, '\0');
    rapidjson::MemoryStream source(padded.data(), padded.size());
    rapidjson::AutoUTFInputStream<unsigned, rapidjson::MemoryStream> input(source);
    rapidjson::StringBuffer output;
    bool is_valid = true;
    while (is_valid && input.Peek() != 0) {
        if (input.GetType() == rapidjson::kUTF8) {
            output.Put(static_cast<char>(input.Take()));
        } else {
            is_valid = Transcoder::Transcode(input, output);
        }
    }

    std::string text = with_unix_line_endings({output.GetString(), output.GetSize()});
    if (!is_valid || source.Tell() <= bytes.size()) {
        refuse_encoding(file_name, text, is_valid ? "holds a zero byte" : "is damaged UTF-16");
    }
    return text;
}

void require_utf8(std::string_view text, std::string_view file_name) {
    if (const std::string valid = valid_utf8(text); valid != text) {
        refuse_encoding(file_name, {text.begin(), std::ranges::mismatch(text, valid).in1},
                        "is neither UTF-8 nor UTF-16");
    }
}

}  // namespace tactus::detail
