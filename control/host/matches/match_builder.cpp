#include <tactus/control/host/matches/match_builder.hpp>
#include <tactus/control/host/matches/match_footprint.hpp>
#include <tactus/control/host/matches/match_pages.hpp>
#include <tactus/control/host/matches/watchdog.hpp>
#include <tactus/control/support/heap.hpp>
#include <tactus/control/support/request_deadline.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {
namespace {

constexpr Duration give_back_interval = 10s;
constexpr std::int64_t least_to_give_back = 16 << 20;

}  // namespace

std::int64_t MatchBuilder::admit(
    const Map& map, MemoryBudget::Part part, std::int64_t extra_bytes,
    FunctionRef<std::int64_t(const AllocationMeter&, std::int64_t&)> build) const {
    const MemoryBudget::Room room = memory_.room();
    std::int64_t bytes = memory_.known_size(map.name(), part);
    const auto fits = [&] { return room.bytes > 0 && bytes + extra_bytes <= room.bytes; };
    bool is_built = false;
    if (fits()) {
        memory_.note_building();
        // A match's code is compiled without exceptions, so one that passes through it leaks what
        // was built so far. The ceiling is therefore only to stay ahead of the system's limit.
        const AllocationMeter meter(room.last_resort_bytes);
        try {
            bytes = build(meter, extra_bytes);
            is_built = true;
        } catch (const std::bad_alloc&) {
            bytes = std::max(bytes, meter.bytes());
            memory_.note_exhaustion();
        }
    }
    memory_.note_size(map.name(), part, bytes);
    if (!is_built || !fits()) {
        memory_.note_discarded(is_built ? bytes : 0);
        const bool is_match = part == MemoryBudget::Part::match;
        throw MemoryBudget::refusal(
            room, (is_match ? "a match of " : "an audience on ") + map.name(), bytes + extra_bytes);
    }
    return bytes;
}

std::unique_ptr<HostedMatch> MatchBuilder::allocate(const MatchPlan& plan,
                                                    std::int64_t extra_bytes) const {
    return thread_.run([&] {
        // A game that crashes while a saved match is being built is blamed on that match.
        const CrashContext crash_context(plan.epoch > 1 ? plan.id : MatchId{}, {});
        std::unique_ptr<HostedMatch> made;
        MatchFootprint footprint;
        admit(*plan.hosted.map, MemoryBudget::Part::match, extra_bytes,
              [&](const AllocationMeter& meter, std::int64_t& extra) {
                  made = std::make_unique<HostedMatch>(plan);
                  footprint = MatchFootprint::of(made->match, meter);
                  made->pages = std::make_shared<MatchPages>(made->match, meter);
                  extra += memory_.growth_for_capture(footprint.capture);
                  return footprint.match;
              });
        made->memory_charge = memory_.charge(plan.id, footprint.match, footprint.capture);
        return made;
    });
}

std::unique_ptr<HostedMatch> MatchBuilder::allocate_with_rules(MatchPlan plan,
                                                               const std::string& rules) const {
    if (rules.empty()) {
        return allocate(plan);
    }
    std::int64_t map_bytes = 0;
    {
        const AllocationMeter meter;
        Result<HostedMap> own = own_rules_.get(plan.hosted, rules);
        if (!own) {
            throw BadRules("the match's \"rules\": " + own.problem());
        }
        plan.hosted = std::move(*own);
        map_bytes = meter.bytes();
    }
    auto made = allocate(plan, map_bytes);
    memory_.add(plan.id, map_bytes);
    return made;
}

std::unique_ptr<HostedMatch> MatchBuilder::make_copy(const MatchPlan& plan,
                                                     std::size_t state_bytes) const {
    // What the original has beyond a new match is its spectators, and the copy will get them too.
    const std::int64_t original = memory_.charge_of(plan.id);
    const std::int64_t spectators = std::max<std::int64_t>(
        original - memory_.known_size(plan.hosted.map->name(), MemoryBudget::Part::match), 0);
    auto copy = allocate(plan, spectators + static_cast<std::int64_t>(state_bytes));
    memory_.add(plan.id, std::max<std::int64_t>(original - memory_.charge_of(plan.id), 0));
    return copy;
}

std::unique_ptr<Spectators> MatchBuilder::make_spectators(MatchId id,
                                                          const HostedMap& hosted) const {
    return thread_.run([&] {
        std::unique_ptr<Spectators> made;
        const auto build = [&](const AllocationMeter& meter, std::int64_t& /*extra*/) {
            made = std::make_unique<Spectators>(hosted);
            return meter.bytes();
        };
        memory_.add(id, admit(*hosted.map, MemoryBudget::Part::spectators, 0, build));
        return made;
    });
}

std::unique_ptr<HostedMatch> MatchBuilder::make(MatchId id, const HostedMap& hosted,
                                                bool is_endless, int fill_to,
                                                const RecordedCheckpoint* origin,
                                                const MatchOptions& options) {
    const MatchPlan plan{.id = id,
                         .hosted = hosted,
                         .seed = options.seed.value_or(secure_random<std::uint64_t>()),
                         .endless = is_endless,
                         .fill_to = static_cast<std::uint16_t>(fill_to),
                         .keeps_journal = true,
                         .is_recorded = recorder_.records(hosted.settings),
                         .emptied_every = capture_interval_};
    RequestDeadline::check();
    auto made = allocate_with_rules(plan, options.rules);
    if (const auto problem = origin != nullptr ? made->match.fork(*origin) : std::nullopt) {
        throw UnfitCheckpoint(problem->text);
    }
    return made;
}

void MatchBuilder::give_back_memory(Instant now) {
    if (now < give_back_due_) {
        return;
    }
    give_back_due_ = now + give_back_interval;
    // Only what has lain unused for a whole interval. A busy host soon has a use for the rest.
    const std::int64_t kept = memory_.kept();
    if (std::min(kept, std::exchange(kept_before_, kept)) >= least_to_give_back) {
        thread_.post([this] {
            Heap::give_back();
            memory_.note_given_back();
        });
    }
}

HostedMap MatchBuilder::map_for(const SavedMatch& saved) const {
    std::vector<HostedMap> versions = maps_.replaced();
    const auto current = maps_.current();
    if (const auto named = current->find(saved.map); named != current->end()) {
        versions.insert(versions.begin(), named->second);
    }
    auto fitting = std::ranges::find_if(versions, [&](const HostedMap& version) {
        return version.map->name() == saved.map && version.map->hash() == saved.map_hash;
    });
    // A persistent world goes on in an edited map, if it still fits.
    if (fitting == versions.end() && saved.is_persistent && current->contains(saved.map)) {
        fitting = versions.begin();
    }
    if (fitting == versions.end()) {
        throw UnfitCheckpoint("the checkpoint is of the map \"" + excerpt(saved.map) +
                              "\", which this host lacks or has in another version");
    }
    HostedMap hosted = *fitting;
    hosted.settings = with_empty_timeout(hosted.settings);
    if (saved.is_persistent) {
        hosted.settings.empty_timeout = {};
    }
    return hosted;
}

std::unique_ptr<HostedMatch> MatchBuilder::restore(const SavedMatch& saved, const HostedMap& map,
                                                   std::uint32_t epoch,
                                                   std::uint64_t last_sequence) const {
    // A crash in a migration is the new build's fault. The world is still sound on its own build.
    const bool is_own_build = map.map->game().build_id == saved.build;
    const CrashContext crash_context(is_own_build ? saved.match : MatchId{}, saved.step);
    auto made = allocate_with_rules({.id = saved.match,
                                     .hosted = map,
                                     .seed = saved.options.seed.value_or(0),
                                     .epoch = epoch,
                                     .keeps_journal = true,
                                     .is_recorded = recorder_.records(map.settings),
                                     .emptied_every = capture_interval_},
                                    saved.options.rules);
    made->match.journal().skip_past(last_sequence);
    const MemoryBudget::Room room = memory_.room();
    std::int64_t spectators = 0;
    try {
        const AllocationMeter meter(room.last_resort_bytes);
        if (const std::optional<Problem> problem = made->match.restore(bytes_of(saved.state))) {
            throw UnfitCheckpoint(problem->text);
        }
        spectators = made->match.spectators() != nullptr ? meter.bytes() : 0;
    } catch (const std::bad_alloc&) {
        throw MemoryBudget::refusal(room, "the saved state of a match of " + saved.map, 0);
    }
    if (spectators > room.bytes) {
        throw MemoryBudget::refusal(room, "an audience on " + saved.map, spectators);
    }
    memory_.add(saved.match, spectators);
    return made;
}

MatchSettings with_empty_timeout(MatchSettings settings) {
    if (settings.is_persistent()) {
        settings.empty_timeout = MatchSettings{}.empty_timeout;
    }
    return settings;
}

}  // namespace tactus::detail
