// A server's secrets: from the environment, or else from its data folder, where a lone host makes
// its own. Each variable or file may hold several keys, so that one can replace another gradually.
#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include <tactus/net/protocol/ticket.hpp>

namespace tactus::detail {

/// What a caller of the API may do. Each may do all that those before it may.
enum class Scope : std::uint8_t { anyone, read, backend, operate, peer };
inline constexpr std::array<std::string_view, 5> scope_names{"anyone", "read", "backend",
                                                             "operator", "peer"};

struct ApiKey {
    std::string text;
    Scope scope = Scope::read;
};

struct Keys {
    static constexpr std::size_t max_cluster_keys = 4;

    std::string api;  ///< The operator's bearer key.
    Key cluster{};    ///< Seals tickets.
    std::vector<ApiKey> other_api{};
    std::vector<Key> other_cluster{};  ///< These open tickets, and seal none.

    /// New ones that are kept nowhere.
    static Keys random();

    /// Makes what is missing, except the key of a cluster, which all its members must share.
    static Keys load_or_create(const std::filesystem::path& data_dir, bool in_cluster = false);

    ClusterKey cluster_key() const { return ClusterKey(cluster, other_cluster); }

    /// A harmless name for each cluster key, the sealing one first.
    std::vector<std::string> fingerprints() const;
};

/// The secret with which a host signs its recordings: TACTUS_SIGNING_KEY, or else its own file.
Key load_or_create_signing_seed(const std::filesystem::path& data_dir);

/// The bearer key with which the members of a cluster call each other. It does not give theirs
/// away.
std::string peer_key(const Key& cluster);

/// The keys in force, which a reload replaces. Any thread may call it.
class LiveKeys {
public:
    explicit LiveKeys(Keys keys) { replace(std::move(keys)); }

    void replace(Keys keys);
    std::shared_ptr<const Keys> current() const;

    struct Caller {
        Scope scope = Scope::anyone;
        std::size_t index = 0;  ///< Tells the keys apart.
    };

    /// Takes the same time whichever key it is, or if it is none.
    Caller identify(std::string_view bearer_key) const;

private:
    mutable std::mutex mutex_;
    std::shared_ptr<const Keys> keys_;
    std::vector<std::pair<Digest, Scope>> hashes_;
};

std::filesystem::path api_key_file(const std::filesystem::path& data_dir);

/// The first in TACTUS_API_KEY; failing that, what a host left in this data folder, if one is
/// given.
std::optional<std::string> find_api_key(const std::optional<std::filesystem::path>& data_dir);

}  // namespace tactus::detail
