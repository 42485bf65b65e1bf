// The hardware addresses of the hosts on our link. An answer to one shard's question may arrive on
// any queue, so all shards share the table. Nobody waits for it: a reader that meets a writer
// misses, and a writer that meets another gives way.
#pragma once

#include <atomic>

#include <tactus/core/time.hpp>
#include <tactus/net/io/ethernet/interface.hpp>

namespace tactus::detail {

class Neighbours {
public:
    /// When the places that an address may take are full, the one longest silent is forgotten.
    /// Gateways have places of their own.
    static constexpr std::size_t capacity = 4096;

    /// An address that has been silent this long is still used, and is asked for again.
    static constexpr Duration fresh_for = 30s;

    explicit Neighbours(const Interface& interface);

    std::optional<MacAddress> find(const Ip& ip) const;

    /// An address that is not in the table is added only with `may_add`.
    void learn(const Ip& ip, const MacAddress& mac, bool may_add, Instant now);

    /// Whether the caller should ask for the address again: it is stale, or an unknown gateway's.
    /// True for at most one caller a second.
    bool claim_refresh(const Ip& ip, Instant now);

private:
    static constexpr std::size_t ways = 4;
    static constexpr std::size_t gateway_places = 2;

    struct Place {
        std::atomic<std::uint32_t> version;  ///< Odd while the next three are being written.
        std::atomic<std::uint64_t> front;
        std::atomic<std::uint64_t> back;
        std::atomic<std::uint64_t> mac;  ///< 0: unknown.
        std::atomic<Instant> ask_at{Instant::min()};

        bool holds(const Ip& wanted) const;
        void write(const Ip& new_ip, std::uint64_t new_mac, Instant new_ask_at);
    };

    static std::size_t first_way(const Ip& ip);
    std::optional<std::size_t> place_of(const Ip& ip) const;

    std::vector<Place> places_;
};

}  // namespace tactus::detail
