#include <charconv>

#include <fmt/format.h>

#include <tactus/control/api/history_routes.hpp>
#include <tactus/control/api/requests.hpp>
#include <tactus/control/storage/history/outbox_cursor.hpp>
#include <tactus/control/storage/history/record_json.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {
namespace {

template <class Number>
std::optional<Number> whole_number(std::string_view text, int base = 10) {
    Number value = 0;
    const char* end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, value, base);
    return error == std::errc{} && stop == end ? std::optional(value) : std::nullopt;
}

/// A request's query, whose names must all be among `known`.
class Query {
public:
    Query(const HttpRequest& request, std::vector<std::string> known) : given_(request.query) {
        known.insert(known.end(), {"limit", "after"});
        for (const auto& [name, value] : given_) {
            if (std::ranges::count(known, name) == 0) {
                throw HttpError(400, fmt::format("unknown parameter \"{}\"; this route takes {}",
                                                 excerpt(name), fmt::join(known, ", ")));
            }
        }
    }

    std::string text(const std::string& name) const {
        return given_.contains(name) ? given_.at(name) : "";
    }

    std::optional<Step> step(const std::string& name) const {
        const auto number = whole_number<std::int64_t>(text(name));
        expect(number || !given_.contains(name), name, "a step's number");
        return number ? std::optional(Step{*number}) : std::nullopt;
    }

    std::optional<std::size_t> choice(const std::string& name,
                                      std::span<const std::string_view> options) const {
        const auto found = std::ranges::find(options, text(name));
        expect(found != options.end() || !given_.contains(name), name,
               fmt::format("one of {}", fmt::join(options, ", ")));
        return found == options.end() ? std::nullopt : std::optional(found - options.begin());
    }

    std::size_t limit() const {
        const auto limit =
            given_.contains("limit") ? whole_number<std::size_t>(text("limit")) : default_page;
        expect(limit && *limit >= 1 && *limit <= max_page, "limit", "from 1 to 1000");
        return *limit;
    }

    /// A cursor is `count` numbers joined by dots. Empty for the first page.
    std::vector<std::int64_t> after(std::size_t count) const {
        const std::string cursor = text("after");
        std::vector<std::int64_t> numbers;
        for (std::size_t start = 0; !cursor.empty() && start <= cursor.size();) {
            const std::size_t end = std::min(cursor.find('.', start), cursor.size());
            const auto number = whole_number<std::int64_t>(cursor.substr(start, end - start));
            expect_cursor(number.has_value());
            numbers.push_back(*number);
            start = end + 1;
        }
        expect_cursor(numbers.empty() || numbers.size() == count);
        return numbers;
    }

    static void expect_cursor(bool holds) { expect(holds, "after", "a page's \"next\""); }

private:
    static void expect(bool holds, const std::string& name, std::string_view what) {
        if (!holds) {
            throw HttpError(400, fmt::format("\"{}\" must be {}", name, what));
        }
    }

    const std::map<std::string, std::string>& given_;
};

std::string cursor_of(const MatchRecord& match) {
    return fmt::format("{}.{}", match.created_at.time_since_epoch().count(),
                       static_cast<std::int64_t>(match.id.value));
}

std::string cursor_of(const RowKey& key) {
    return fmt::format("{}.{}.{}", key.step.number, key.epoch, key.ordinal);
}

std::string cursor_of(const auto& row) {
    return cursor_of(row.key);
}

/// `rows` were asked for with a limit of one more than the page's. If there are fewer, `next`
/// says where the search goes on.
template <class Row>
std::string page_of(const char* name, const std::vector<Row>& rows, std::size_t asked,
                    const Json& next = {}) {
    Json listed = Json::array();
    for (const Row& row : std::span(rows).first(std::min(rows.size(), asked - 1))) {
        listed.push_back(to_json(row));
    }
    return dumped(
        {{name, listed}, {"next", rows.size() == asked ? Json(cursor_of(rows[asked - 2])) : next}});
}

RowFilter row_filter(const HttpRequest& request, const std::string& kind) {
    const Query query(request, {kind, "player", "from_step", "to_step", "voided"});
    constexpr std::array<std::string_view, 2> booleans{"false", "true"};
    RowFilter filter{.type = query.text(kind),
                     .player = query.text("player"),
                     .from_step = query.step("from_step"),
                     .to_step = query.step("to_step"),
                     .with_voided = query.choice("voided", booleans) == 1u,
                     .limit = query.limit() + 1};
    if (const std::vector<std::int64_t> after = query.after(3); !after.empty()) {
        filter.after = RowKey{{after[0]}, static_cast<std::uint32_t>(after[1]), after[2]};
    }
    return filter;
}

MatchRecord known_match(HistoryStore& store, std::string_view text) {
    const auto id = whole_number<std::uint64_t>(text, 16);
    std::optional<MatchRecord> match = id ? store.find({*id}) : std::nullopt;
    if (!match) {
        throw HttpError(404, "the history has no match \"" + excerpt(text) + "\"");
    }
    return std::move(*match);
}

HttpResponse from_database(const auto& make_body) {
    try {
        return {200, "application/json", make_body()};
    } catch (const DatabaseError& error) {
        throw HttpError(503, fmt::format("the history cannot be read: {}", error.what()));
    }
}

}  // namespace

HttpResponse serve_past_matches(HistoryStore& store, const HttpRequest& request) {
    const Query query(request, {"status", "map", "host", "player", "tag"});
    MatchFilter filter{.host = query.text("host"),
                       .map = query.text("map"),
                       .player = query.text("player"),
                       .limit = query.limit() + 1,
                       .newest_first = true,
                       .tags = read_tag_query(request)};
    if (const auto state = query.choice("status", match_state_names)) {
        filter.state = static_cast<MatchState>(*state);
    }
    if (const std::vector<std::int64_t> after = query.after(2); !after.empty()) {
        filter.after_created_at = WallTime{after[0] * 1ms};
        filter.after = MatchId{static_cast<std::uint64_t>(after[1])};
        Query::expect_cursor(after[0] >= 0 && filter.after_created_at < wall_time_now() + 8760h);
    }
    return from_database([&] { return page_of("matches", store.matches(filter), filter.limit); });
}

HttpResponse serve_match_history(HistoryStore& store, std::string_view match) {
    return from_database([&] {
        const MatchRecord record = known_match(store, match);
        Json json = to_json(record);
        json["epochs"] = Json::array();
        for (const EpochRecord& epoch : store.epochs(record.id)) {
            json["epochs"].push_back({{"epoch", epoch.epoch},
                                      {"host", epoch.host},
                                      {"from_step", epoch.from_step.number},
                                      {"cause", epoch_cause_names[static_cast<int>(epoch.cause)]},
                                      {"time", to_string(epoch.time)}});
        }
        return dumped(json);
    });
}

HttpResponse serve_events(HistoryStore& store, const HttpRequest& request, std::string_view match,
                          const EventFiles& files) {
    const RowFilter filter = row_filter(request, "type");
    return from_database([&] {
        const FoundEvents found = find_events(store, files, known_match(store, match), filter);
        return page_of("events", found.events, filter.limit,
                       found.searched_to ? Json(cursor_of(*found.searched_to)) : Json());
    });
}

HttpResponse serve_sessions(HistoryStore& store, const HttpRequest& request,
                            std::string_view match) {
    const RowFilter filter = row_filter(request, "change");
    return from_database([&] {
        const MatchId id = known_match(store, match).id;
        return page_of("sessions", store.sessions(id, filter), filter.limit);
    });
}

HttpResponse serve_outbox(HistoryStore& store, const HttpRequest& request) {
    const Query query(request, {});
    const std::vector<std::int64_t> cursor = query.after(1);
    const auto after = OutboxCursor::from_number(cursor.empty() ? 0 : cursor[0]);
    try {
        OutboxPage page;
        HttpResponse response = from_database([&] {
            page = read_outbox(store, after, query.limit());
            return deliveries_json(page.deliveries, page.next.number());
        });
        if (!cursor.empty() && page.expired > 0) {
            response.headers["Tactus-Expired-Messages"] = std::to_string(page.expired);
        }
        return response;
    } catch (const ForeignCursor& error) {
        throw HttpError(
            409,
            fmt::format("this cursor is from another past: {}. The database was emptied, "
                        "replaced or restored from a backup. Poll again without \"after\", and "
                        "skip each message whose \"key\" you have already acted on",
                        error.what()));
    }
}

}  // namespace tactus::detail
