// The load generator's bots on browsers' connections.
#pragma once

#include <deque>
#include <functional>
#include <unordered_map>
#include <vector>

#include <tactus/app/loadgen/bot_network.hpp>
#include <tactus/net/protocol/wire.hpp>

#include "control/browser_connection.hpp"

namespace tactus::detail::bench {

/// Opens a connection to the host of a ticket's route.
using Opener = std::function<std::unique_ptr<BrowserConnection>(const Address&)>;

/// Each bot has a connection of its own.
class BrowserNetwork final : public BotNetwork {
public:
    explicit BrowserNetwork(Opener open) : open_(std::move(open)) {}

    MutableBytes prepare() override { return outgoing_; }

    void send(int index, const Address& to, std::size_t size) override {
        std::unique_ptr<BrowserConnection>& connection = connections_[index];
        if (!connection || connection->is_closed) {
            connection = open_(to);
        }
        connection->send(Bytes(outgoing_).first(size));
    }

    void expect(int index) override { expected_.push_back(index); }

    std::span<const Arrival> receive() override {
        arrivals_.clear();
        incoming_.clear();
        for (const int index : std::exchange(expected_, {})) {
            if (const auto& connection = connections_[index]) {
                connection->poll([&](Bytes bytes) {
                    arrivals_.push_back(
                        {index, incoming_.emplace_back(bytes.begin(), bytes.end())});
                });
            }
        }
        return arrivals_;
    }

    void close(int index) override { connections_.erase(index); }

private:
    Opener open_;
    std::unordered_map<int, std::unique_ptr<BrowserConnection>> connections_;
    std::vector<int> expected_;
    std::array<std::uint8_t, longest_junk_bytes> outgoing_{};
    std::deque<std::vector<std::uint8_t>> incoming_;
    std::vector<Arrival> arrivals_;
};

}  // namespace tactus::detail::bench
