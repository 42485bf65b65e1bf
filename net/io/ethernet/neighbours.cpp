#include <tactus/net/io/ethernet/neighbours.hpp>

namespace tactus::detail {

bool Neighbours::Place::holds(const Ip& wanted) const {
    return back == wanted.back && front == wanted.front;
}

void Neighbours::Place::write(const Ip& new_ip, std::uint64_t new_mac, Instant new_ask_at) {
    std::uint32_t even = version & ~1U;
    if (version.compare_exchange_strong(even, even + 1)) {
        front = new_ip.front;
        back = new_ip.back;
        mac = new_mac;
        ask_at = new_ask_at;
        version = even + 2;
    }
}

Neighbours::Neighbours(const Interface& interface) : places_(gateway_places + capacity) {
    std::size_t next = 0;
    for (const std::optional<Subnet>& subnet : {interface.ipv4, interface.ipv6}) {
        if (subnet && subnet->gateway) {
            places_[next++].write(*subnet->gateway, 0, Instant::min());
        }
    }
}

std::size_t Neighbours::first_way(const Ip& ip) {
    const std::uint64_t mixed = __builtin_bswap64(ip.back) * 0x9e3779b97f4a7c15;
    return gateway_places + (mixed >> (64 - std::countr_zero(capacity / ways))) * ways;
}

std::optional<std::size_t> Neighbours::place_of(const Ip& ip) const {
    for (std::size_t index = 0; index < gateway_places; ++index) {
        if (places_[index].holds(ip)) {
            return index;
        }
    }
    const std::size_t first = first_way(ip);
    for (std::size_t index = first; index < first + ways; ++index) {
        if (places_[index].holds(ip)) {
            return index;
        }
    }
    return std::nullopt;
}

std::optional<MacAddress> Neighbours::find(const Ip& ip) const {
    const std::optional<std::size_t> index = place_of(ip);
    if (!index) {
        return std::nullopt;
    }
    const Place& place = places_[*index];
    const std::uint32_t version = place.version;
    const std::uint64_t mac = place.holds(ip) ? place.mac.load() : 0;
    if (mac == 0 || version % 2 != 0 || place.version != version) {
        return std::nullopt;
    }
    return load<MacAddress>(&mac);
}

void Neighbours::learn(const Ip& ip, const MacAddress& mac, bool may_add, Instant now) {
    std::uint64_t word = 0;
    store(&word, mac);
    std::optional<std::size_t> index = place_of(ip);
    if (index && places_[*index].mac == word) {
        places_[*index].ask_at = now + fresh_for;  // The version stays, so readers do not miss.
        return;
    }
    if (!index && may_add) {
        const auto set = std::span(places_).subspan(first_way(ip), ways);
        const auto oldest =
            std::ranges::min_element(set, {}, [](const Place& way) { return way.ask_at.load(); });
        index = &*oldest - places_.data();
    }
    if (index) {
        places_[*index].write(ip, word, now + fresh_for);
    }
}

bool Neighbours::claim_refresh(const Ip& ip, Instant now) {
    const std::optional<std::size_t> index = place_of(ip);
    if (!index) {
        return false;
    }
    std::atomic<Instant>& ask_at = places_[*index].ask_at;
    Instant due = ask_at;
    return due <= now && ask_at.compare_exchange_strong(due, now + 1s);
}

}  // namespace tactus::detail
