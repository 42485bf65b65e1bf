// The `[history]` and `[webhook]` tables of the server's config.
#pragma once

#include <tactus/control/support/toml/table.hpp>
#include <tactus/core/time.hpp>

namespace tactus::detail {

struct HistorySettings {
    /// "postgresql://..." or "sqlite:FILE"; it may hold a password, so it never comes from a file.
    /// Empty: history.db in the data folder.
    std::string database;

    Duration retention = 30 * 24h;  ///< Zero keeps everything.
    Duration flush_interval = 1s;
    std::uint64_t spool_limit_bytes = std::uint64_t{1} << 30;
    std::vector<std::string> skipped_events;  ///< Types that are not written.

    std::string database_url(const std::filesystem::path& data_dir) const;
};

struct WebhookSettings {
    std::string url;                ///< Empty: there is no webhook.
    std::string secret;             ///< From TACTUS_WEBHOOK_SECRET, never from a file.
    std::filesystem::path ca_file;  ///< Empty: the system's authorities.
    Duration timeout = 10s;

    /// The wait after a failure doubles from the first of these to the second.
    Duration first_retry = 1s;
    Duration longest_retry = 60s;
};

HistorySettings read_history_settings(const ConfigTable& history);
WebhookSettings read_webhook_settings(const ConfigTable& webhook);

}  // namespace tactus::detail
