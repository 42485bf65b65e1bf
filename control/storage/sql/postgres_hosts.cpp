#include <algorithm>
#include <memory>
#include <mutex>
#include <ranges>

#include <libpq-fe.h>

#include <tactus/control/storage/sql/postgres_hosts.hpp>

namespace tactus::detail::sql {

std::map<std::string, std::string> postgres_options(const std::string& url) {
    const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> options(
        PQconninfoParse(url.c_str(), nullptr), PQconninfoFree);
    std::map<std::string, std::string> parts;
    for (const auto* option = options.get(); option && option->keyword != nullptr; ++option) {
        parts[option->keyword] = option->val != nullptr ? option->val : "";
    }
    return parts;
}

PostgresHosts& PostgresHosts::of(const std::string& url) {
    static std::mutex mutex;
    static std::map<std::string, PostgresHosts> by_url;
    const std::scoped_lock lock(mutex);
    return by_url.try_emplace(url, url).first->second;
}

PostgresHosts::PostgresHosts(const std::string& url) : hosts_(1) {
    std::map<std::string, std::string> options = postgres_options(url);
    for (const std::string keyword : {"host", "hostaddr", "port"}) {
        if (options[keyword].find(',') == std::string::npos) {
            continue;
        }
        std::size_t place = 0;
        for (const auto part : std::views::split(options[keyword], ',')) {
            hosts_.resize(std::max(hosts_.size(), place + 1));
            hosts_[place].place = place;
            // libpq takes an empty value for none, and would go back to the whole list.
            const char* fallback = keyword == "port" ? "5432" : "localhost";
            hosts_[place++].options[keyword] =
                part.empty() ? fallback : std::string(part.begin(), part.end());
        }
    }
}

std::vector<PostgresHost> PostgresHosts::in_turn() const {
    std::vector<PostgresHost> hosts = hosts_;
    std::ranges::rotate(hosts, hosts.begin() + static_cast<std::ptrdiff_t>(first_.load()));
    return hosts;
}

}  // namespace tactus::detail::sql
