#include <tactus/control/storage/history/settings.hpp>
#include <tactus/control/support/toml/durations.hpp>

namespace tactus::detail {

std::string HistorySettings::database_url(const std::filesystem::path& data_dir) const {
    return database.empty() ? "sqlite:" + (data_dir / "history.db").string() : database;
}

HistorySettings read_history_settings(const ConfigTable& history) {
    HistorySettings settings;
    const double days = to_seconds(settings.retention) / to_seconds(24h);
    settings.retention =
        from_seconds(history.number("retention_days", days, 0, 36'500) * to_seconds(24h));
    settings.flush_interval = read_ms(history, "flush_ms", settings.flush_interval, 10ms, 10s);
    const auto mebibytes = static_cast<std::int64_t>(settings.spool_limit_bytes >> 20);
    settings.spool_limit_bytes = history.integer("spool_limit_mib", mebibytes, 1, 1 << 20) << 20;
    settings.skipped_events = history.texts("skip_events");
    return settings;
}

WebhookSettings read_webhook_settings(const ConfigTable& webhook) {
    WebhookSettings settings;
    settings.url = webhook.text("url", "");
    if (const std::string file = webhook.text("ca_file", ""); !file.empty()) {
        settings.ca_file = webhook.path_of("ca_file").parent_path() / file;
    }
    settings.timeout = read_seconds(webhook, "timeout_s", settings.timeout, 100ms, 60s);
    return settings;
}

}  // namespace tactus::detail
