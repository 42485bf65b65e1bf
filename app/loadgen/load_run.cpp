#include <fmt/format.h>

#include <tactus/app/loadgen/bot_report.hpp>
#include <tactus/app/loadgen/load_run.hpp>
#include <tactus/control/maps/map_catalog.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {
namespace {

constexpr Duration join_patience = 15s;

/// A ticket mostly waits for its shard's next wake. A server answers this many requests at once.
constexpr int parallel_requests = 8;

/// Tickets expire, so they are fetched only this far ahead of their use.
constexpr int most_unused_tickets = 4096;

/// Key exchanges can load a shard so that it takes no new match, so matches are created before any
/// is filled. Empty ones time out, which bounds how many.
constexpr int most_empty_matches = 1024;

/// One full bot, and the thin ones that follow it.
constexpr int thin_squad_size = 64;

RemoteMap choose_map(const std::vector<RemoteMap>& maps, const LoadPlan& plan) {
    std::vector<std::string> names;
    for (const RemoteMap& map : maps) {
        if (plan.map.empty() || map.name == plan.map) {
            if (plan.players > map.max_players) {
                throw InputError(fmt::format("--players: the map {} has only {} seats",
                                             string_literal(map.name), map.max_players));
            }
            return map;
        }
        names.push_back(map.name);
    }
    throw InputError("--map: " + no_such_map(plan.map, names));
}

const GameType& game_of(const RemoteMap& map, Games games) {
    const GameType* game = find_game(games, map.game);
    if (game == nullptr || map.max_players < 1) {
        throw InputError(
            fmt::format("this program was not built with the game {}; run the "
                        "loadgen of the server's own program",
                        string_literal(map.game)));
    }
    return *game;
}

Cipher choose_cipher(const std::string& name) {
    if (name == "aes-gcm" && !is_available(Cipher::aes_gcm)) {
        throw InputError("--cipher: this CPU cannot do AES-GCM; use chacha20-poly1305");
    }
    return name == "chacha20-poly1305" ? Cipher::chacha_poly : fastest_cipher();
}

BotThread::NetworkMaker choose_network(const LoadPlan& plan, std::int64_t bots) {
    if (plan.dpdk_device.empty()) {
        make_room_for_sockets(bots);
        return plan.thin ? make_loopback_network : make_socket_network;
    }
    if (plan.threads > 1) {
        throw InputError("--threads: with --dpdk there is one queue, and so one thread");
    }
    return [&plan] { return make_dpdk_network(plan.dpdk_device, plan.dpdk_address); };
}

}  // namespace

LoadRun::LoadRun(const std::string& url, const std::string& api_key, const LoadPlan& plan,
                 Games games, const Signals& signals)
    : signals_(signals), plan_(plan) {
    for (int count = 0; count < parallel_requests; ++count) {
        apis_.emplace_back(url, api_key);
    }
    const RemoteMap map = choose_map(apis_[0].maps(), plan);
    const GameType& game = game_of(map, games);
    map_ = map.name;
    players_ = plan.players > 0 ? plan.players : map.max_players;
    const BotThread::NetworkMaker network =
        choose_network(plan, std::int64_t{plan.matches} * players_);
    for (int thread = 0; thread < plan.threads; ++thread) {
        bot_threads_.emplace_back(
            game, BotGroupSettings{choose_cipher(plan.cipher), plan.makes_junk}, network);
    }
}

LoadRun::~LoadRun() {
    try {
        end_matches(matches());
        end_reserved_matches();
    } catch (const std::exception& error) {
        std::fprintf(stderr, "The matches are left to time out: %s\n", error.what());
    }
}

void LoadRun::reserve_matches(int count) {
    for (int made = 0; made < count && pause({}); ++made) {
        reserved_.push_back(apis_[0].create_match(map_));
    }
}

void LoadRun::end_reserved_matches() {
    for (; !reserved_.empty(); reserved_.pop_back()) {
        apis_[0].end_match(reserved_.back());
    }
}

void LoadRun::add_matches(int count) {
    for (int left = count; left > 0 && pause({}); left -= parallel_requests) {
        const int batch = std::min(left, parallel_requests);
        if (const auto ready = static_cast<int>(reserved_.size()); ready < batch) {
            reserve_matches(std::min(left, most_empty_matches) - ready);
        }
        std::vector<FilledMatch*> filling;
        for (; std::ssize(filling) < batch && !reserved_.empty(); reserved_.pop_back()) {
            filling.push_back(&form_squads(reserved_.back()));
        }
        issue_tickets(filling);

        // Bots whose joining is paused make no progress, and are not waited for.
        for (int waiting = totals().waiting;
             waiting > most_unused_tickets && pause(20ms) && totals().waiting < waiting;) {
            waiting = totals().waiting;
        }
    }
}

void LoadRun::adopt_match(std::string id) {
    issue_tickets(std::array{&form_squads(std::move(id))});
}

LoadRun::FilledMatch& LoadRun::form_squads(std::string id) {
    FilledMatch& match = matches_.emplace_back(FilledMatch{std::move(id), {}});
    while (std::ssize(match.places) < players_) {
        const int left = players_ - static_cast<int>(match.places.size());
        const int size = plan_.thin ? std::min(left, thin_squad_size) : 1;
        const int squad = squads_made_++;
        BotThread& bot_thread = bot_threads_[squad % bot_threads_.size()];
        bot_thread.post([=](BotGroup& bot_group) { bot_group.add_squad(squad, size); });
        for (int member = 0; member < size; ++member) {
            match.places.push_back({&bot_thread, {squad, member}});
        }
    }
    return match;
}

void LoadRun::issue_tickets(std::span<FilledMatch* const> filling) {
    std::atomic<int> next = 0;
    const auto fetch = [&](ApiClient& api) {
        for (int index = next++; index < std::ssize(filling) * players_; index = next++) {
            const FilledMatch& match = *filling[index / players_];
            const Place place = match.places[index % players_];
            const std::string name = fmt::format("bot-{}", index % players_);
            place.bot_thread->post(
                [place, ticket = api.ticket(match.id, name)](BotGroup& bot_group) {
                    bot_group.queue_join(place.bot, ticket);
                });
        }
    };
    std::vector<std::future<void>> fetchers;
    fetchers.reserve(apis_.size());
    for (ApiClient& api : apis_) {
        fetchers.push_back(std::async(std::launch::async, fetch, std::ref(api)));
    }
    std::ranges::for_each(fetchers, &std::future<void>::get);
}

void LoadRun::end_matches(int count) {
    std::vector<std::string> ending;
    for (; std::ssize(ending) < count && !matches_.empty(); matches_.pop_front()) {
        const FilledMatch& match = matches_.front();
        for (const Place& place : match.places) {
            if (place.bot.member == 0) {
                place.bot_thread->post(
                    [place](BotGroup& bot_group) { bot_group.remove_squad(place.bot.squad); });
            }
        }
        std::erase_if(vacancies_, [&](const Vacancy& seat) { return seat.match == match.id; });
        ending.push_back(match.id);
    }
    // Wait for the bots to leave, or they would hear that their match had ended, and count it as a
    // seat lost.
    std::ranges::for_each(bot_threads_, &BotThread::await_orders);
    std::ranges::for_each(ending, [&](const std::string& id) { apis_[0].end_match(id); });
}

std::optional<LoadRun::Vacancy> LoadRun::pick_player() {
    if (matches_.empty()) {
        return {};
    }
    const FilledMatch& match = matches_[random_.below(matches_.size())];
    const Place place = match.places[random_.below(players_)];
    const bool is_followed = plan_.thin && players_ > 1 && place.bot.member == 0;
    const bool is_vacant = std::ranges::any_of(
        vacancies_, [&](const Vacancy& vacancy) { return vacancy.place.bot == place.bot; });
    return is_followed || is_vacant ? std::nullopt : std::optional(Vacancy{match.id, place});
}

void LoadRun::replace_players(int count) {
    for (int tries = 0; tries < count; ++tries) {
        if (const std::optional<Vacancy> leaver = pick_player()) {
            leaver->place.bot_thread->post(
                [bot = leaver->place.bot](BotGroup& bot_group) { bot_group.dismiss(bot); });
            vacancies_.push_back(*leaver);
        }
    }
}

void LoadRun::refill() {
    std::erase_if(vacancies_, [&](const Vacancy& vacancy) {
        try {
            const std::string name = fmt::format("newcomer-{}", newcomers_++);
            vacancy.place.bot_thread->post(
                [bot = vacancy.place.bot, ticket = apis_[0].ticket(vacancy.match, name)](
                    BotGroup& bot_group) { bot_group.queue_join(bot, ticket); });
            return true;
        } catch (const ApiRefusal& refusal) {
            // The server has not heard the leaver go, and is still holding the seat.
            if (refusal.status != 409) {
                throw;
            }
            return false;
        }
    });
}

void LoadRun::restart_players(int count) {
    for (int tries = 0; tries < count; ++tries) {
        if (const std::optional<Vacancy> player = pick_player()) {
            player->place.bot_thread->post(
                [bot = player->place.bot](BotGroup& bot_group) { bot_group.restart(bot); });
        }
    }
}

void LoadRun::tell_all(const BotThread::Order& order) {
    std::ranges::for_each(bot_threads_, [&](BotThread& bot_thread) { bot_thread.post(order); });
}

void LoadRun::set_junk_rate(double per_second) {
    tell_all([each = per_second / plan_.threads](BotGroup& bot_group) {
        bot_group.set_junk_rate(each);
    });
}

BotTotals LoadRun::totals() const {
    BotTotals sum;
    for (const BotThread& bot_thread : bot_threads_) {
        sum.add(bot_thread.totals());
    }
    return sum;
}

std::vector<Duration> LoadRun::take_join_times() {
    std::vector<Duration> times;
    for (BotThread& bot_thread : bot_threads_) {
        std::ranges::copy(bot_thread.take_join_times(), std::back_inserter(times));
    }
    return times;
}

void LoadRun::await_joins() {
    int fewest = std::numeric_limits<int>::max();
    for (Instant deadline = Instant::max(); clock_.now() < deadline && pause(20ms);) {
        const BotTotals sum = totals();
        const int left = sum.waiting + sum.joining;
        if (left == 0) {
            return;
        }
        if (left < fewest) {
            fewest = left;
            deadline = clock_.now() + join_patience;
        }
    }
}

bool LoadRun::pause(Duration length) {
    for (const Instant end = clock_.now() + length; !interrupted_;) {
        const Duration wait = std::min<Duration>(end - clock_.now(), 100ms);
        interrupted_ = signals_.wait(wait).has_value();
        report_progress();
        const BotTotals sum = totals();
        if (sum.waiting + sum.joining + sum.playing == 0 && sum.never_joined + sum.seats_lost > 0) {
            return false;
        }
        if (clock_.now() >= end) {
            break;
        }
    }
    return !interrupted_;
}

void LoadRun::show_progress(std::function<std::string()> more) {
    progress_ = std::move(more);
}

void LoadRun::report_progress() {
    const Instant now = clock_.now();
    if (progress_ && now - reported_at_ >= 1s) {
        const BotTotals sum = totals();
        fmt::print(stderr, "{:4.0f} s  players {}/{}  {}{}\n", to_seconds(age()), sum.playing,
                   wanted(), BotPeriod{reported_, sum, now - reported_at_}.traffic(),
                   *progress_ ? (*progress_)() : "");
        reported_ = sum;
        reported_at_ = now;
    }
}

void LoadRun::start_clock() {
    started_at_ = clock_.now();
    at_start_ = totals();
}

LoadResult LoadRun::result() const {
    const Duration played = clock_.now() - started_at_;
    const BotTotals sum = totals();
    return {report_bots({at_start_, sum, played}, matches()),
            sum.playing == wanted() && sum.playing > 0 && sum.seats_lost + sum.never_joined == 0 &&
                sum.decode_errors == 0};
}

}  // namespace tactus::detail
