// Gives each bot a socket on a network, and hands it what arrives there.
#pragma once

#include <deque>
#include <utility>

#include <tactus/app/loadgen/bot_network.hpp>
#include <tactus/app/loadgen/junk.hpp>
#include <tactus/app/loadgen/thin_client.hpp>

namespace tactus::detail {

/// Packets that wait for a full bot's next update, as they would in its socket.
using Inbox = std::vector<std::vector<std::uint8_t>>;

class BotSockets {
public:
    /// Who reads a socket: one of the two, or nobody.
    struct Receiver {
        ThinClient* thin = nullptr;
        Inbox* inbox = nullptr;
    };

    explicit BotSockets(BotNetwork& network) : network_(network) {}

    BotNetwork& network() { return network_; }

    int open(Receiver receiver);
    void close(int socket_index);

    /// Hands out what has arrived.
    void deliver(Instant now);

private:
    Receiver receiver_of(int socket_index) const {
        return socket_index < std::ssize(receivers_) ? receivers_[socket_index] : Receiver{};
    }
    void deliver_batch(std::span<const Arrival> batch, Instant now);

    BotNetwork& network_;
    std::vector<Receiver> receivers_;
    /// Oldest first, so that late packets seldom find a new receiver.
    std::deque<int> free_sockets_;
};

/// One bot's socket, for as long as it exists.
class BotSocket final : public DatagramSink {
public:
    /// If there is a `recorder`, it sees all that is sent.
    BotSocket(BotSockets& sockets, BotSockets::Receiver receiver, Junk* recorder = nullptr)
        : sockets_(sockets),
          receiver_(receiver),
          recorder_(recorder),
          number_(sockets.open(receiver)) {}
    BotSocket(const BotSocket&) = delete;
    ~BotSocket() override { sockets_.close(number_); }

    MutableBytes prepare() override {
        return prepared_ = sockets_.network().prepare().first(max_datagram_bytes);
    }

    void send(const Address& to, std::size_t size) override {
        if (recorder_ != nullptr) {
            recorder_->record(number_, to, prepared_.first(size));
        }
        sockets_.network().send(number_, to, size);
    }

    void expect() { sockets_.network().expect(number_); }

    /// Moves to another address.
    void rebind() { sockets_.close(std::exchange(number_, sockets_.open(receiver_))); }

    int number() const { return number_; }

private:
    BotSockets& sockets_;
    BotSockets::Receiver receiver_;
    Junk* recorder_;
    MutableBytes prepared_;
    int number_;
};

}  // namespace tactus::detail
