#include <tactus/control/http/url.hpp>
#include <tactus/control/storage/objects/settings.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/control/support/toml/durations.hpp>

namespace tactus::detail {
namespace {

/// A key has 1,024 bytes at most, of which ours take about 120.
constexpr std::size_t max_prefix_bytes = 512;

/// It needs no escaping in a host's name, a path or a signature.
bool is_plain_name(std::string_view name, std::size_t longest) {
    return !name.empty() && name.size() <= longest && name.front() != '.' &&
           percent_encoded(name) == name;
}

void check_endpoint(const ConfigTable& storage, const StorageSettings& settings) {
    if (settings.endpoint.find('@') != std::string::npos) {
        storage.fail("endpoint",
                     "remove the user name; the key goes in AWS_ACCESS_KEY_ID and "
                     "AWS_SECRET_ACCESS_KEY");
    }
    HttpUrl url;
    try {
        url = parse_url(settings.endpoint);
    } catch (const InputError& error) {
        storage.fail("endpoint", error.what());
    }
    if (!url.prefix.empty()) {
        storage.fail("endpoint", "remove the path; give it as storage.bucket and storage.prefix");
    }
    const bool is_address = url.host.find(':') != std::string::npos ||
                            url.host.find_first_not_of("0123456789.") == std::string::npos;
    if (is_address && !settings.has_path_style) {
        storage.fail("path_style", "must be true for an endpoint that is an address, not a name");
    }
}

std::string read_prefix(const ConfigTable& storage) {
    std::string prefix = storage.text("prefix", "");
    if (!prefix.empty() && !prefix.ends_with('/')) {
        prefix += '/';
    }
    const std::string path = '/' + prefix;
    const auto has = [&](std::string_view part) { return path.find(part) != std::string::npos; };
    if (prefix.size() > max_prefix_bytes || printable(prefix) != prefix || has("//") ||
        has("/./") || has("/../")) {
        storage.fail("prefix",
                     "give up to 512 bytes of names joined by single slashes, such as "
                     "\"games/live\", with no \".\" or \"..\" among them");
    }
    return prefix;
}

}  // namespace

StorageCredentials StorageCredentials::from_environment() {
    const auto variable = [](const char* name) {
        const char* value = std::getenv(name);
        return std::string(value != nullptr ? value : "");
    };
    return {variable("AWS_ACCESS_KEY_ID"), variable("AWS_SECRET_ACCESS_KEY"),
            variable("AWS_SESSION_TOKEN")};
}

StorageSettings read_storage_settings(const ConfigTable& storage) {
    StorageSettings settings;
    settings.endpoint = storage.text("endpoint", "");
    settings.bucket = storage.text("bucket", "");
    settings.prefix = read_prefix(storage);
    settings.region = storage.text("region", settings.region);
    settings.has_path_style = storage.boolean("path_style", settings.has_path_style);
    if (const std::string file = storage.text("ca_file", ""); !file.empty()) {
        settings.ca_file = storage.path_of("ca_file").parent_path() / file;
    }
    settings.upload_interval = read_seconds(storage, "upload_s", settings.upload_interval, 1s, 1h);
    settings.takes_events = storage.boolean("events", settings.takes_events);
    const auto mebibytes = static_cast<std::int64_t>(settings.events_limit_bytes >> 20);
    settings.events_limit_bytes = storage.integer("events_limit_mib", mebibytes, 1, 1 << 20) << 20;

    if (!settings.is_enabled()) {
        if (!settings.bucket.empty() || settings.takes_events) {
            storage.fail("endpoint",
                         "there is no default; give the store's URL, such as "
                         "\"https://s3.eu-west-1.amazonaws.com\"");
        }
        return settings;
    }
    check_endpoint(storage, settings);
    if (!is_plain_name(settings.bucket, 255)) {
        storage.fail("bucket", "give the bucket's name alone, such as \"game-recordings\"");
    }
    if (!is_plain_name(settings.region, 64)) {
        storage.fail("region", "give the region's name, such as \"eu-west-1\"");
    }
    return settings;
}

}  // namespace tactus::detail
