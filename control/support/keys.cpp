#include <algorithm>
#include <cstdlib>

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/keys.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/control/support/text_file.hpp>
#include <tactus/net/io/descriptor.hpp>

namespace tactus::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_key_file_bytes = 4096;

/// In a list. So a comma inside one key cannot turn it into two weak ones.
constexpr std::size_t min_listed_key_length = 16;

/// A secret, and where it came from. Only the source may appear in a message.
struct Secret {
    std::string text;
    std::string source;
};

std::string random_hex() {
    return fmt::format("{:02x}", fmt::join(secure_random<Key>(), ""));
}

std::string derive(const Key& key, std::string_view purpose) {
    const Digest digest = hmac_sha256(key, {bytes_of("tactus "), bytes_of(purpose)});
    return fmt::format("{:02x}", fmt::join(digest, ""));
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

/// The keys in it, which are parted by commas or line ends.
std::vector<Secret> split(const Secret& secret) {
    std::vector<Secret> parts;
    for (std::size_t start = 0; start <= secret.text.size();) {
        const std::size_t end =
            std::min(secret.text.find_first_of(",\n", start), secret.text.size());
        if (std::string part = without_spaces(secret.text.substr(start, end - start));
            !part.empty()) {
            parts.push_back({std::move(part), secret.source});
        }
        start = end + 1;
    }
    return parts.empty() ? std::vector{secret} : parts;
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

std::vector<ApiKey> as_api_keys(const Secret& secret, Scope scope) {
    const std::vector<Secret> parts = split(secret);
    std::vector<ApiKey> keys;
    for (const Secret& part : parts) {
        if (parts.size() > 1 && part.text.size() < min_listed_key_length) {
            throw InputError(secret.source +
                             ": commas and line ends part one key from the next, and each key of "
                             "such a list needs 16 characters or more");
        }
        keys.push_back({as_api_key(part), scope});
    }
    return keys;
}

Key as_hex_key(const Secret& secret, const std::string& what) {
    Key key{};
    if (secret.text.size() != 2 * key.size() ||
        secret.text.find_first_not_of("0123456789abcdefABCDEF") != std::string::npos) {
        throw InputError(secret.source + ": " + what +
                         " is 64 hex digits; make one with: openssl rand -hex 32");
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

Keys Keys::load_or_create(const fs::path& data_dir, bool in_cluster) {
    const fs::path cluster_file = data_dir / "cluster.key";
    if (in_cluster && !find_secret("TACTUS_CLUSTER_KEY", cluster_file)) {
        throw InputError("every member of a cluster needs the same key, in TACTUS_CLUSTER_KEY or " +
                         printable(cluster_file.string()) +
                         "; make one with: openssl rand -hex 32");
    }
    Keys keys;
    keys.other_api = as_api_keys(find_or_create_secret("TACTUS_API_KEY", api_key_file(data_dir)),
                                 Scope::operate);
    keys.api = keys.other_api.front().text;
    keys.other_api.erase(keys.other_api.begin());
    for (const auto& [variable, file, scope] :
         {std::tuple("TACTUS_BACKEND_KEY", "backend.key", Scope::backend),
          std::tuple("TACTUS_READ_KEY", "read.key", Scope::read)}) {
        if (const std::optional<Secret> secret = find_secret(variable, data_dir / file)) {
            std::ranges::copy(as_api_keys(*secret, scope), std::back_inserter(keys.other_api));
        }
    }

    const std::vector<Secret> ring =
        split(find_or_create_secret("TACTUS_CLUSTER_KEY", cluster_file));
    if (ring.size() > max_cluster_keys) {
        throw InputError(ring.front().source + ": holds more than 4 keys; drop the oldest");
    }
    const auto as_cluster_key = [](const Secret& secret) {
        return as_hex_key(secret, "a cluster key");
    };
    keys.cluster = as_cluster_key(ring.front());
    std::transform(ring.begin() + 1, ring.end(), std::back_inserter(keys.other_cluster),
                   as_cluster_key);
    return keys;
}

std::vector<std::string> Keys::fingerprints() const {
    std::vector<std::string> names{derive(cluster, "fingerprint").substr(0, 8)};
    for (const Key& key : other_cluster) {
        names.push_back(derive(key, "fingerprint").substr(0, 8));
    }
    return names;
}

Key load_or_create_signing_seed(const fs::path& data_dir) {
    return as_hex_key(find_or_create_secret("TACTUS_SIGNING_KEY", data_dir / "signing-key"),
                      "a signing key");
}

std::string peer_key(const Key& cluster) {
    return derive(cluster, "peer");
}

void LiveKeys::replace(Keys keys) {
    std::vector<std::pair<Digest, Scope>> hashes;
    const auto add = [&](const std::string& key, Scope scope) {
        hashes.emplace_back(sha256({bytes_of(key)}), scope);
    };
    add(keys.api, Scope::operate);
    for (const ApiKey& key : keys.other_api) {
        add(key.text, key.scope);
    }
    add(peer_key(keys.cluster), Scope::peer);
    for (const Key& key : keys.other_cluster) {
        add(peer_key(key), Scope::peer);
    }
    const std::scoped_lock lock(mutex_);
    keys_ = std::make_shared<const Keys>(std::move(keys));
    hashes_ = std::move(hashes);
}

std::shared_ptr<const Keys> LiveKeys::current() const {
    const std::scoped_lock lock(mutex_);
    return keys_;
}

LiveKeys::Caller LiveKeys::identify(std::string_view bearer_key) const {
    // Hashes are compared, so that not even a key's length shows in the time taken.
    const Digest given = sha256({bytes_of(bearer_key)});
    Caller caller;
    const std::scoped_lock lock(mutex_);
    for (std::size_t index = 0; index < hashes_.size(); ++index) {
        const auto& [hash, scope] = hashes_[index];
        if (equal_secrets(given, hash) && scope > caller.scope) {
            caller = {scope, index};
        }
    }
    return caller;
}

fs::path api_key_file(const fs::path& data_dir) {
    return data_dir / "api.key";
}

std::optional<std::string> find_api_key(const std::optional<fs::path>& data_dir) {
    const auto file = data_dir ? std::optional(api_key_file(*data_dir)) : std::nullopt;
    const std::optional<Secret> secret = find_secret("TACTUS_API_KEY", file);
    return secret ? std::optional(as_api_keys(*secret, Scope::operate).front().text) : std::nullopt;
}

}  // namespace tactus::detail
