// Gives each bot a line on a network, and hands it what arrives there.
#pragma once

#include <deque>
#include <utility>

#include <tactus/app/loadgen/bot_network.hpp>
#include <tactus/app/loadgen/junk.hpp>
#include <tactus/app/loadgen/thin_client.hpp>

namespace tactus::detail {

/// Packets that wait for a full bot's next frame, as they would in its socket.
using Inbox = std::vector<std::vector<std::uint8_t>>;

class Switchboard {
public:
    /// Who has a line: one of the two, or nobody.
    struct Party {
        ThinClient* thin = nullptr;
        Inbox* inbox = nullptr;
    };

    explicit Switchboard(BotNetwork& network) : network_(network) {}

    BotNetwork& network() { return network_; }

    int open(Party party);
    void close(int line);

    /// Hands out what has arrived.
    void deliver(Instant now);

private:
    Party party_of(int line) const {
        return line < std::ssize(parties_) ? parties_[line] : Party{};
    }
    void deliver_batch(std::span<const Arrival> batch, Instant now);

    BotNetwork& network_;
    std::vector<Party> parties_;
    std::deque<int> free_lines_;  ///< Oldest first, so that late packets seldom find a new party.
};

/// One bot's line, for as long as it exists.
class Line final : public DatagramSink {
public:
    /// If there is a `recorder`, it sees all that is sent.
    Line(Switchboard& board, Switchboard::Party party, Junk* recorder = nullptr)
        : board_(board), party_(party), recorder_(recorder), number_(board.open(party)) {}
    Line(const Line&) = delete;
    ~Line() override { board_.close(number_); }

    MutableBytes prepare() override {
        return prepared_ = board_.network().prepare().first(max_datagram_bytes);
    }

    void send(const Address& to, std::size_t size) override {
        if (recorder_ != nullptr) {
            recorder_->record(number_, to, prepared_.first(size));
        }
        board_.network().send(number_, to, size);
    }

    void expect() { board_.network().expect(number_); }

    /// Moves to another address.
    void redial() { board_.close(std::exchange(number_, board_.open(party_))); }

    int number() const { return number_; }

private:
    Switchboard& board_;
    Switchboard::Party party_;
    Junk* recorder_;
    MutableBytes prepared_;
    int number_;
};

}  // namespace tactus::detail
