#include <tactus/app/loadgen/bot_thread.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {

BotThread::BotThread(const GameType& game, const BotGroupSettings& settings,
                     const NetworkMaker& make_network) {
    std::future<void> has_started = started_.get_future();
    thread_ = std::jthread([this, &game, settings, &make_network](const std::stop_token& stop) {
        std::unique_ptr<BotNetwork> network;
        try {
            network = make_network();
        } catch (const std::exception&) {
            started_.set_exception(std::current_exception());
            return;
        }
        started_.set_value();
        const SystemClock clock;
        BotGroup bot_group(game, *network, clock, settings);
        run(bot_group, stop);
        bot_group.remove_all();
    });
    has_started.get();
}

void BotThread::post(Order order) {
    const std::scoped_lock lock(mutex_);
    orders_.push_back(std::move(order));
    ++orders_unfinished_;
}

void BotThread::await_orders() const {
    const auto is_busy = [&] {
        const std::scoped_lock lock(mutex_);
        return orders_unfinished_ > 0;
    };
    while (is_busy()) {
        std::this_thread::sleep_for(1ms);
    }
}

BotTotals BotThread::totals() const {
    const std::scoped_lock lock(mutex_);
    BotTotals totals = statistics_.totals;
    totals.waiting += orders_unfinished_;
    return totals;
}

std::vector<Duration> BotThread::take_join_times() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(statistics_.join_times, {});
}

void BotThread::run(BotGroup& bot_group, const std::stop_token& stop) {
    constexpr Duration wake_interval = 1ms;
    std::vector<Order> taken;
    while (!stop.stop_requested()) {
        const Instant start = SystemClock().now();
        for (const Order& order : taken) {
            order(bot_group);
        }
        bot_group.wake();
        {
            const std::scoped_lock lock(mutex_);
            std::vector<Duration>& times = bot_group.statistics().join_times;
            statistics_.totals = bot_group.statistics().totals;
            statistics_.join_times.insert(statistics_.join_times.end(), times.begin(), times.end());
            times.clear();
            orders_unfinished_ -= static_cast<int>(taken.size());
            taken = std::exchange(orders_, {});
        }
        sleep_until(start + wake_interval);
    }
}

}  // namespace tactus::detail
