#include <tactus/app/loadgen/crowd.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {

Crowd::Crowd(const GameType& game, const TroopSettings& settings,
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
        Troop troop(game, *network, clock, settings);
        run(troop, stop);
        troop.remove_all();
    });
    has_started.get();
}

void Crowd::post(Order order) {
    const std::scoped_lock lock(mutex_);
    orders_.push_back(std::move(order));
    ++orders_unfinished_;
}

void Crowd::await_orders() const {
    const auto is_busy = [&] {
        const std::scoped_lock lock(mutex_);
        return orders_unfinished_ > 0;
    };
    while (is_busy()) {
        std::this_thread::sleep_for(1ms);
    }
}

BotTotals Crowd::totals() const {
    const std::scoped_lock lock(mutex_);
    BotTotals totals = ledger_.totals;
    totals.waiting += orders_unfinished_;
    return totals;
}

std::vector<Duration> Crowd::take_join_times() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(ledger_.join_times, {});
}

void Crowd::run(Troop& troop, const std::stop_token& stop) {
    constexpr Duration wake_interval = 1ms;
    std::vector<Order> taken;
    while (!stop.stop_requested()) {
        const Instant start = SystemClock().now();
        for (const Order& order : taken) {
            order(troop);
        }
        troop.wake();
        {
            const std::scoped_lock lock(mutex_);
            std::vector<Duration>& times = troop.ledger().join_times;
            ledger_.totals = troop.ledger().totals;
            ledger_.join_times.insert(ledger_.join_times.end(), times.begin(), times.end());
            times.clear();
            orders_unfinished_ -= static_cast<int>(taken.size());
            taken = std::exchange(orders_, {});
        }
        sleep_until(start + wake_interval);
    }
}

}  // namespace tactus::detail
