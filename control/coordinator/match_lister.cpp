#include <fmt/core.h>

#include <tactus/control/api/answers.hpp>
#include <tactus/control/coordinator/match_lister.hpp>
#include <tactus/control/http/url.hpp>
#include <tactus/control/support/log.hpp>

namespace tactus::detail {

std::map<std::string, Json> MatchLister::ask_hosts(std::span<const MatchRecord> records,
                                                   const PageRequest& page) const {
    std::map<std::string, int> counts;
    for (const MatchRecord& record : records) {
        ++counts[record.host];
    }
    std::map<std::string, Json> live;
    for (const auto& [id, count] : counts) {
        const auto api = directory.is_live(id) ? directory.api_of(id) : std::nullopt;
        const std::string target =
            fmt::format("/v1/matches?limit={}&after={}&map={}&tag={}", count, to_string(page.after),
                        percent_encoded(page.map), percent_encoded(joined_tags(page.tags)));
        try {
            const Json answer =
                Json::parse(api ? cluster.peers.request(*api, "GET", target).body : "{}");
            for (const Json& match : answer.value("matches", Json::array())) {
                live[match.at("id")] = match;
            }
        } catch (const PeerUnreachable&) {
            continue;
        }
    }
    return live;
}

HttpResponse MatchLister::list(const HttpRequest& request) const {
    const PageRequest page = PageRequest::read(request);
    if (page.is_for_past_matches()) {
        return list_past_matches(history, page, "");
    }
    // The database hears of a status a second or two late, so the hosts' word decides that filter.
    const std::size_t most = page.status ? max_page : page.limit;
    std::vector<MatchRecord> records = history.matches({.running = true,
                                                        .map = page.map,
                                                        .limit = most + 1,
                                                        .after = page.after,
                                                        .tags = page.tags});
    bool more = records.size() > most;
    records.resize(std::min(records.size(), most));

    const std::map<std::string, Json> live = ask_hosts(records, page);
    Json matches = Json::array();
    MatchId last;
    for (const MatchRecord& record : records) {
        const auto found = live.find(to_string(record.id));
        const Json match = found == live.end() ? describe_record(record) : found->second;
        if (!page.status || match.at("status").get<std::string>() ==
                                match_state_names[static_cast<int>(*page.status)]) {
            if (matches.size() == page.limit) {
                more = true;
                break;
            }
            matches.push_back(match);
        }
        last = record.id;
    }
    return reply(200, {{"matches", matches}, {"next", more ? Json(to_string(last)) : Json()}});
}

}  // namespace tactus::detail
