#include <tactus/app/loadgen/bot_sockets.hpp>

namespace tactus::detail {
namespace {

/// Bounds one call, so that updates still run while packets pour in.
constexpr std::size_t most_packets_at_once = 16384;

}  // namespace

int BotSockets::open(Receiver receiver) {
    if (free_sockets_.empty()) {
        free_sockets_.push_back(static_cast<int>(receivers_.size()));
        receivers_.emplace_back();
    }
    const int socket_index = free_sockets_.front();
    free_sockets_.pop_front();
    receivers_[socket_index] = receiver;
    return socket_index;
}

void BotSockets::close(int socket_index) {
    network_.close(socket_index);
    receivers_[socket_index] = {};
    free_sockets_.push_back(socket_index);
}

void BotSockets::deliver(Instant now) {
    for (std::size_t count = 0; count < most_packets_at_once;) {
        const std::span<const Arrival> batch = network_.receive();
        if (batch.empty()) {
            return;
        }
        deliver_batch(batch, now);
        count += batch.size();
    }
}

void BotSockets::deliver_batch(std::span<const Arrival> batch, Instant now) {
    // A pipeline, as in a shard: a bot's keys have long since left the cache.
    constexpr std::ptrdiff_t far = 4;
    constexpr std::ptrdiff_t near = 2;
    const auto thin_at = [&](std::ptrdiff_t index) {
        return index >= 0 && index < std::ssize(batch) ? receiver_of(batch[index].socket_index).thin
                                                       : nullptr;
    };
    for (std::ptrdiff_t index = -far; index < std::ssize(batch); ++index) {
        if (const ThinClient* coming = thin_at(index + far)) {
            coming->prefetch_for_receive();
        }
        if (const ThinClient* next = thin_at(index + near)) {
            next->prefetch_send_time();
        }
        if (index < 0) {
            continue;
        }
        const Arrival& arrival = batch[index];
        if (const Receiver receiver = receiver_of(arrival.socket_index); receiver.thin != nullptr) {
            receiver.thin->receive(arrival.bytes, now);
        } else if (receiver.inbox != nullptr) {
            receiver.inbox->emplace_back(arrival.bytes.begin(), arrival.bytes.end());
        }
    }
}

}  // namespace tactus::detail
