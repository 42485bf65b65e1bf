#include <tactus/control/host/matches/world_copier.hpp>
#include <tactus/control/support/log.hpp>
#include <tactus/control/support/request_deadline.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {
namespace {

constexpr Duration copy_retry_interval = 500ms;
constexpr Duration copy_patience = 30s;

/// For a copy that takes the place of an earlier one which was never stored.
void inherit_duties(NewCopy& later, const NewCopy& earlier) {
    later.has_effects = later.has_effects || earlier.has_effects;
    if (later.label.reason == CopyReason::effect && earlier.label.reason == CopyReason::periodic) {
        later.label.reason = CopyReason::periodic;
    }
}

}  // namespace

void WorldCopier::submit(Order order) {
    const MatchId world = order.copy.match;
    const std::scoped_lock lock(mutex_);
    if (const auto earlier = queued_.find(world); earlier != queued_.end()) {
        inherit_duties(order.copy, earlier->second.copy);
    }
    queued_.insert_or_assign(world, std::move(order));
}

std::optional<WorldCopier::Order> WorldCopier::take(MatchId world) {
    const std::scoped_lock lock(mutex_);
    auto node = queued_.extract(world);
    return node ? std::optional(std::move(node.mapped())) : std::nullopt;
}

void WorldCopier::put_back(Order order) {
    const MatchId world = order.copy.match;
    const std::scoped_lock lock(mutex_);
    if (const auto later = queued_.find(world); later != queued_.end()) {
        inherit_duties(later->second.copy, order.copy);
    } else {
        queued_.emplace(world, std::move(order));
    }
}

StoreResult WorldCopier::store(MatchId world) {
    std::optional<Order> order = SystemClock().now() >= retry_at_ ? take(world) : std::nullopt;
    if (!order) {
        return StoreResult::failed;
    }
    try {
        // With any deadline, a wait also ends as soon as the database is known to be down.
        const RequestDeadline deadline(SystemClock().now() + RequestDeadline::limit(copy_patience));
        if (!copies_.add(order->copy, order->row)) {
            supersessions_.note(world, order->copy.label.moment.epoch);
            return StoreResult::superseded;
        }
    } catch (const std::runtime_error& error) {
        ++counters_.world_copy_failures;
        if (!std::exchange(retry_at_, SystemClock().now() + copy_retry_interval)) {
            log(LogLevel::warning,
                std::string(
                    "worlds get no durable copies for now, so their outbox messages wait: ") +
                    error.what());
        }
        put_back(std::move(*order));
        return StoreResult::failed;
    }
    if (std::exchange(retry_at_, std::nullopt)) {
        log(LogLevel::info, "worlds get durable copies again");
    }
    ++counters_.world_copies;
    writer_.release(world, order->mark);
    return StoreResult::stored;
}

StoreResult WorldCopier::store_now(Order order) {
    const MatchId world = order.copy.match;
    const std::unique_lock in_order(storing_, RequestDeadline::limit(copy_patience));
    submit(std::move(order));
    return in_order ? store(world) : StoreResult::failed;
}

void WorldCopier::store_queued() {
    std::vector<MatchId> worlds;
    {
        const std::scoped_lock lock(mutex_);
        for (const auto& [world, order] : queued_) {
            worlds.push_back(world);
        }
    }
    for (const MatchId world : worlds) {
        const std::scoped_lock in_order(storing_);
        store(world);
    }
}

}  // namespace tactus::detail
