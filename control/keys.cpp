#include <algorithm>
#include <cstdlib>

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <tactus/control/config/text_file.hpp>
#include <tactus/control/input_error.hpp>
#include <tactus/control/keys.hpp>
#include <tactus/control/text.hpp>
#include <tactus/net/io/descriptor.hpp>

namespace tactus {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_key_file_bytes = 4096;

/// A secret, and where it came from. Only the source may appear in a message.
struct Secret {
    std::string text;
    std::string source;
};

std::string random_hex() {
    return fmt::format("{:02x}", fmt::join(secure_random<Key>(), ""));
}

std::string without_spaces(std::string_view text) {
    return std::string(trimmed(text.substr(0, text.find_last_not_of("\r\n") + 1)));
}

std::optional<Secret> find_secret(const char* variable, const std::optional<fs::path>& file) {
    if (const char* value = std::getenv(variable); value != nullptr && *value != '\0') {
        return Secret{without_spaces(value), variable};
    }
    if (std::error_code ignored; file && fs::exists(*file, ignored)) {
        return Secret{without_spaces(read_text_file(*file, max_key_file_bytes)),
                      printable(file->string())};
    }
    return {};
}

/// For its owner's eyes only. It appears whole or not at all, and never replaces another's.
void create_secret(const fs::path& file) {
    std::error_code error;
    fs::create_directories(file.parent_path(), error);
    const std::string text = random_hex() + "\n";
    std::string draft = file.string() + ".XXXXXX";
    const Descriptor out(error ? -1 : ::mkostemp(draft.data(), O_CLOEXEC));
    if (!error &&
        (out.number() < 0 || ::write(out.number(), text.data(), text.size()) != std::ssize(text) ||
         ::fsync(out.number()) != 0 ||
         (::link(draft.c_str(), file.c_str()) != 0 && errno != EEXIST))) {
        error.assign(errno, std::generic_category());
    }
    if (out.number() >= 0) {
        ::unlink(draft.c_str());
    }
    if (error) {
        throw InputError(
            fmt::format("cannot write {}: {}; choose another --data-dir, or set "
                        "TACTUS_API_KEY and TACTUS_CLUSTER_KEY",
                        printable(file.string()), error.message()));
    }
}

Secret find_or_create_secret(const char* variable, const fs::path& file) {
    if (!find_secret(variable, file)) {
        create_secret(file);
    }
    return find_secret(variable, file).value();
}

std::string as_api_key(const Secret& secret) {
    if (secret.text.empty() ||
        !std::ranges::all_of(secret.text, [](char c) { return c > ' ' && c < 127; })) {
        throw InputError(secret.source +
                         ": an API key is printable ASCII with no spaces; make "
                         "one with: openssl rand -hex 32");
    }
    return secret.text;
}

Key as_cluster_key(const Secret& secret) {
    Key key{};
    if (secret.text.size() != 2 * key.size() ||
        secret.text.find_first_not_of("0123456789abcdefABCDEF") != std::string::npos) {
        throw InputError(secret.source +
                         ": a cluster key is 64 hex digits; make one with: "
                         "openssl rand -hex 32");
    }
    for (std::size_t index = 0; index < key.size(); ++index) {
        key[index] =
            static_cast<std::uint8_t>(std::stoi(secret.text.substr(2 * index, 2), nullptr, 16));
    }
    return key;
}

}  // namespace

Keys Keys::random() {
    return {random_hex(), secure_random<Key>()};
}

Keys Keys::load_or_create(const fs::path& data_dir) {
    return {as_api_key(find_or_create_secret("TACTUS_API_KEY", api_key_file(data_dir))),
            as_cluster_key(find_or_create_secret("TACTUS_CLUSTER_KEY", data_dir / "cluster.key"))};
}

fs::path api_key_file(const fs::path& data_dir) {
    return data_dir / "api.key";
}

std::optional<std::string> find_api_key(const std::optional<fs::path>& data_dir) {
    const auto file = data_dir ? std::optional(api_key_file(*data_dir)) : std::nullopt;
    const std::optional<Secret> secret = find_secret("TACTUS_API_KEY", file);
    return secret ? std::optional(as_api_key(*secret)) : std::nullopt;
}

}  // namespace tactus
