// The `[storage]` table of the server's config: an S3-compatible store for recordings and events.
#pragma once

#include <tactus/control/support/toml/table.hpp>
#include <tactus/core/time.hpp>

namespace tactus::detail {

struct StorageCredentials {
    std::string key_id;
    std::string secret;
    std::string session_token;  ///< Empty unless the key is temporary.

    /// From the variables that AWS's own tools read. Those that are unset are left empty.
    static StorageCredentials from_environment();
};

struct StorageSettings {
    std::string endpoint;  ///< Empty: there is no store, and all stays local.
    std::string bucket;
    std::string prefix;  ///< Empty, or it ends with a slash.
    std::string region = "us-east-1";
    bool has_path_style = true;     ///< The bucket is named in the path, not in the host's name.
    std::filesystem::path ca_file;  ///< Empty: the system's authorities.
    StorageCredentials credentials;

    /// How long what a running match has made may wait on the host's disk.
    Duration upload_interval = 30s;

    bool takes_events = false;                                  ///< In place of the database.
    std::uint64_t events_limit_bytes = std::uint64_t{1} << 30;  ///< Past it, new ones are dropped.

    bool is_enabled() const { return !endpoint.empty(); }
};

/// All but the credentials, which never come from a file.
StorageSettings read_storage_settings(const ConfigTable& storage);

}  // namespace tactus::detail
