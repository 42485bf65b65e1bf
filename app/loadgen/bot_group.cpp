#include <tactus/app/loadgen/bot_group.hpp>

namespace tactus::detail {
namespace {

/// By default a shard makes four key exchanges in a wake. With a bound on those under way, a server
/// that takes fewer sets the pace itself.
constexpr int joins_per_wake = 3;
constexpr int most_joining = 512;

constexpr Duration update_slack = 4ms;
constexpr Duration longest_catch_up = 150ms;

/// Inputs are sent a step and 2 ms early, so an update this late has used half of their margin.
constexpr Duration late_update = 10ms;

/// So that falling behind with junk never stops the bots' own updates.
constexpr int most_junk_per_wake = 1000;

}  // namespace

BotGroup::BotGroup(const GameType& game, BotNetwork& network, const Clock& clock,
                   const BotGroupSettings& settings)
    : clock_(clock),
      services_{.game = game,
                .options = {.cipher = settings.cipher, .maps = std::make_shared<MapCache>()},
                .sockets = BotSockets(network),
                .seeds = {settings.seed}} {
    if (settings.makes_junk) {
        services_.junk.emplace();
        stranger_.emplace(services_.sockets, BotSockets::Receiver{});
    }
}

void BotGroup::add_squad(int squad, int size) {
    const auto added = squads_.try_emplace(squad, services_, size).first;
    turns_.push_back({Instant::max(), &added->second});
}

void BotGroup::remove_squad(int squad) {
    const Squad* removed = &squads_.at(squad);
    for (int member = 0; member <= removed->followers.size(); ++member) {
        dismiss({squad, member});
    }
    std::erase_if(turns_, [&](const Turn& turn) { return turn.squad == removed; });
    squads_.erase(squad);
}

void BotGroup::remove_all() {
    waiting_.clear();
    while (!squads_.empty()) {
        remove_squad(squads_.begin()->first);
    }
    services_.sockets.network().flush();
}

void BotGroup::queue_join(BotId bot, std::string ticket) {
    waiting_.push_back({bot, std::move(ticket)});
}

void BotGroup::dismiss(BotId bot) {
    std::erase_if(waiting_, [&](const QueuedJoin& queued) { return queued.bot == bot; });
    Squad& squad = squads_.at(bot.squad);
    if (bot.member > 0) {
        squad.followers.dismiss(bot.member - 1, clock_.now());
    } else if (squad.leader) {
        squad.leader->leave(clock_.now());
        squad.leader.reset();
        std::ranges::find(turns_, &squad, &Turn::squad)->at = Instant::max();
    }
}

void BotGroup::restart(BotId bot) {
    Squad& squad = squads_.at(bot.squad);
    if (bot.member > 0) {
        squad.followers.restart(bot.member - 1, clock_.now());
    } else if (squad.leader) {
        squad.leader->restart(clock_.now());
    }
}

void BotGroup::restart_all() {
    for (const auto& [number, squad] : squads_) {
        for (int member = 0; member <= squad.followers.size(); ++member) {
            restart({number, member});
        }
    }
}

void BotGroup::set_junk_rate(double per_second) {
    junk_interval_ = per_second > 0 ? from_seconds(1 / per_second) : Duration{};
    next_junk_ = clock_.now();
}

void BotGroup::wake() {
    const Instant start = clock_.now();
    admit(start);
    run_updates(start);
    send_junk(start);
    services_.sockets.network().flush();
    services_.statistics.totals.busy += clock_.now() - start;
}

void BotGroup::admit(Instant now) {
    BotTotals& totals = services_.statistics.totals;
    const auto has_room = [&](int admitted) {
        return pace_ == JoinPace::at_once ||
               (pace_ == JoinPace::steady && admitted < joins_per_wake &&
                totals.joining < most_joining);
    };
    for (int admitted = 0; !waiting_.empty() && has_room(admitted); ++admitted) {
        const auto& [bot, ticket] = waiting_.front();
        Squad& squad = squads_.at(bot.squad);
        if (bot.member > 0) {
            squad.followers.admit(bot.member - 1, ticket, now);
        } else {
            squad.leader.emplace(services_, ticket, now);
            std::ranges::find(turns_, &squad, &Turn::squad)->at = now;
        }
        waiting_.pop_front();
    }
    totals.waiting = static_cast<int>(waiting_.size());
}

void BotGroup::run_updates(Instant due) {
    due_.clear();
    for (Turn& turn : turns_) {
        if (turn.at <= due) {
            due_.push_back(&turn);
            turn.squad->leader->listen();
            turn.squad->followers.listen();
        }
    }
    services_.sockets.deliver(due);
    for (std::size_t index = 0; index < due_.size(); ++index) {
        if (index + 2 < due_.size()) {
            prefetch(due_[index + 2]->squad, sizeof(Squad));
            due_[index + 1]->squad->leader->client().prefetch_state();
        }
        run_update(*due_[index]);
    }
}

void BotGroup::run_update(Turn& turn) {
    const Instant real = clock_.now();
    BotTotals& totals = services_.statistics.totals;
    ++totals.updates;
    totals.late_updates += real - turn.at > late_update ? 1 : 0;

    // An update that is late runs as of its own time, and the next follows at once. Otherwise a
    // busy generator would put two steps in one packet, and so ease the load.
    const Instant now = std::clamp(turn.at + update_slack, real - longest_catch_up, real);
    FullBot& leader = *turn.squad->leader;
    leader.run_update(now);
    if (turn.squad->followers.size() > 0) {
        turn.squad->followers.run_update(leader.client(), now);
    }
    turn.at = leader.client().next_update(now);
}

void BotGroup::send_junk(Instant now) {
    if (junk_interval_ == Duration{} || !services_.junk->is_ready()) {
        return;
    }
    BotNetwork& network = services_.sockets.network();
    for (int count = 0; next_junk_ <= now && count < most_junk_per_wake; ++count) {
        const MutableBytes buffer = network.prepare();
        const Junk::Packet& packet = services_.junk->next(buffer.size());
        std::ranges::copy(packet.bytes, buffer.begin());
        network.send(packet.is_from_stranger ? stranger_->number() : packet.socket_index, packet.to,
                     packet.bytes.size());
        ++services_.statistics.totals.junk;
        next_junk_ += junk_interval_;
    }
}

}  // namespace tactus::detail
