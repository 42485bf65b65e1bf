// Runs a BotGroup on a thread of its own, in real time.
#pragma once

#include <functional>
#include <future>
#include <mutex>
#include <thread>

#include <tactus/app/loadgen/bot_group.hpp>

namespace tactus::detail {

/// Any thread may `post`; the rest is for the one that made it. At its end every bot leaves.
class BotThread {
public:
    using Order = std::function<void(BotGroup&)>;
    using NetworkMaker = std::function<std::unique_ptr<BotNetwork>()>;

    /// The network is made on the new thread. What that throws is thrown here.
    BotThread(const GameType& game, const BotGroupSettings& settings,
              const NetworkMaker& make_network);

    /// The order is carried out before the next wake, after those posted earlier.
    void post(Order order);

    /// Returns once all orders have been carried out.
    void await_orders() const;

    /// As of the last wake. Until `totals` shows it, an order counts as a bot that is waiting.
    BotTotals totals() const;

    /// The join times since the last call.
    std::vector<Duration> take_join_times();

private:
    void run(BotGroup& bot_group, const std::stop_token& stop);

    mutable std::mutex mutex_;  ///< Guards the next three.
    std::vector<Order> orders_;
    int orders_unfinished_ = 0;
    BotStatistics statistics_;

    std::promise<void> started_;
    std::jthread thread_;
};

}  // namespace tactus::detail
