#include <fmt/core.h>

#include <tactus/control/storage/objects/event_lines.hpp>
#include <tactus/control/storage/objects/stored_events.hpp>
#include <tactus/control/support/request_deadline.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/core/hash.hpp>

namespace tactus::detail {
namespace {

/// No object has events from both sides of a multiple of this. Keys sort by first step, so a reader
/// can start its listing at the multiple before the step that it wants, however old the match is.
constexpr std::int64_t steps_in_a_window = 65'536;

constexpr std::size_t key_step_digits = 12;
constexpr std::int64_t last_key_step = 999'999'999'999;
constexpr std::string_view event_object_extension = ".jsonl.gz";

std::string events_prefix(MatchId match, WallTime created_at) {
    return fmt::format("events/v1/day={}/match={}/", to_string(created_at).substr(0, 10),
                       to_string(match));
}

std::string key_step(std::int64_t step) {
    return fmt::format("{:0{}}", step, key_step_digits);
}

struct StepRange {
    Step first;
    Step last;
};

/// Of "FIRST-LAST-HASH.jsonl.gz". None for an object that is not ours.
std::optional<StepRange> steps_in_name(std::string_view name) {
    if (name.size() <= 2 * key_step_digits || !name.ends_with(event_object_extension)) {
        return {};
    }
    const auto first = parse_unsigned(name.substr(0, key_step_digits));
    const auto last = parse_unsigned(name.substr(key_step_digits + 1, key_step_digits));
    if (!first || !last) {
        return {};
    }
    return StepRange{{static_cast<std::int64_t>(*first)}, {static_cast<std::int64_t>(*last)}};
}

/// Keeps the first events that a filter lets through, of all that it is given.
class EventSearch {
public:
    EventSearch(const RowFilter& filter, std::vector<EpochRecord> epochs)
        : filter_(filter),
          epochs_(std::move(epochs)),
          wanted_{std::max({Step{}, filter.from_step.value_or(Step{}),
                            filter.after ? filter.after->step : Step{}}),
                  filter.to_step.value_or(Step{INT64_MAX})} {}

    void add(std::vector<EventRow> events) {
        for (EventRow& event : events) {
            event.voided = event.voided || was_undone(event.key);
            if (is_wanted(event)) {
                const RowKey key = event.key;
                found_.emplace(key, std::move(event));
            }
            if (found_.size() > filter_.limit) {
                found_.erase(std::prev(found_.end()));
            }
        }
    }

    /// Reads the objects that may matter, in the order of their first steps.
    void add_objects(const EventFiles& files, const std::string& prefix) {
        ObjectStore& store = *files.store;
        const std::int64_t start = std::min(wanted_.first.number, last_key_step);
        std::string after = prefix + key_step(start - start % steps_in_a_window);
        for (bool has_more = true; has_more;) {
            const ObjectPage page = store.list(prefix, after);
            for (const StoredObject& object : page.objects) {
                after = object.key;
                const auto steps = steps_in_name(std::string_view(after).substr(prefix.size()));
                if (!steps || steps->last < wanted_.first) {
                    continue;
                }
                if (has_all_before(steps->first) ||
                    stops_short_of(steps->first, files.time_for_an_object)) {
                    return;
                }
                add_object(store, object.key);
            }
            has_more = page.has_more;
        }
    }

    FoundEvents take() {
        FoundEvents result{.searched_to = searched_to_};
        for (auto& [key, event] : found_) {
            if (!searched_to_ || key <= *searched_to_) {
                result.events.push_back(std::move(event));
            }
        }
        return result;
    }

private:
    /// A later owner resumed the match from before it.
    bool was_undone(const RowKey& key) const {
        return std::ranges::any_of(epochs_, [&](const EpochRecord& change) {
            return change.epoch > key.epoch && change.from_step < key.step;
        });
    }

    bool is_wanted(const EventRow& event) const {
        const std::string& player = filter_.player;
        return event.key.step >= wanted_.first && event.key.step <= wanted_.last &&
               (!filter_.after || event.key > *filter_.after) &&
               (filter_.with_voided || !event.voided) &&
               (filter_.type.empty() || event.type == filter_.type) &&
               (player.empty() || event.actor == player || event.target == player);
    }

    /// Nothing from that step on would be kept.
    bool has_all_before(Step step) const {
        return step > wanted_.last ||
               (found_.size() == filter_.limit && step > found_.rbegin()->first.step);
    }

    /// Only if the next page would then start further on than this one did.
    bool stops_short_of(Step step, Duration time_needed) {
        const Step before{step.number - 1};
        if (before > wanted_.first && RequestDeadline::limit(time_needed) < time_needed) {
            searched_to_ = RowKey{before, UINT32_MAX, INT64_MAX};
        }
        return searched_to_.has_value();
    }

    void add_object(ObjectStore& store, const std::string& key) {
        const std::optional<std::string> file = store.get(key);
        if (!file) {
            return;  // The bucket's own rules have just expired it.
        }
        std::optional<std::vector<EventRow>> events = read_event_lines(*file);
        if (!events) {
            throw ObjectStoreError(fmt::format("{} in the object store {} is not a file of events",
                                               printable(key), store.name()));
        }
        add(std::move(*events));
    }

    const RowFilter& filter_;
    std::vector<EpochRecord> epochs_;
    StepRange wanted_;
    std::map<RowKey, EventRow> found_;
    std::optional<RowKey> searched_to_;
};

}  // namespace

std::uint64_t put_events(ObjectStore& store, MatchId match, WallTime created_at,
                         std::vector<EventRow> events, const std::stop_token& stop) {
    std::ranges::sort(events, {}, &EventRow::key);
    const auto window_of = [](const EventRow& event) {
        return event.key.step.number / steps_in_a_window;
    };
    std::uint64_t sent = 0;
    for (auto first = events.begin(); first != events.end();) {
        const auto end =
            std::ranges::upper_bound(first, events.end(), window_of(*first), {}, window_of);
        const std::span<const EventRow> run(first, end);
        const std::string file = write_event_lines(match, run);
        const std::string name =
            fmt::format("{}-{}-{:016x}{}", key_step(run.front().key.step.number),
                        key_step(run.back().key.step.number), hash_bytes(bytes_of(file)),
                        event_object_extension);
        store.put(events_prefix(match, created_at) + name, file, "application/gzip", stop);
        sent += file.size();
        first = end;
    }
    return sent;
}

FoundEvents find_events(HistoryStore& history, const EventFiles& files, const MatchRecord& match,
                        const RowFilter& filter) {
    if (files.store == nullptr) {
        return {history.events(match.id, filter)};
    }
    EventSearch search(filter, history.epochs(match.id));
    search.add(history.events(match.id, filter));
    // The queue comes before the store, since a file may pass from one to the other meanwhile.
    if (files.queue != nullptr) {
        search.add(files.queue->read(match.id));
    }
    search.add_objects(files, events_prefix(match.id, match.created_at));
    return search.take();
}

}  // namespace tactus::detail
