// What the C API's handles point to, and what its calls share.
#pragma once

#include <deque>
#include <functional>

#include <tactus/capi/exported_game.hpp>
#include <tactus/client.h>
#include <tactus/client/client.hpp>
#include <tactus/sim/game/record_type.hpp>

namespace tactus::detail::capi {

/// Null if there is no such type.
const RecordType* type_at(int number);

int number_of(RecordType::Role role, int index);

/// Returns the text's length, and copies what fits with a zero byte after it.
int copy_text(std::string_view text, char* out, int room);

/// Returns how many items there are, and converts those that fit.
template <class Out>
int copy_each(const auto& items, Out* out, int room, auto convert) {
    int count = 0;
    for (const auto& item : items) {
        if (out != nullptr && count < room) {
            out[count] = convert(item);
        }
        ++count;
    }
    return count;
}

inline std::string_view text_or_empty(const char* text) {
    return text != nullptr ? text : "";
}

inline tactus_shape shape_of(Vec3 from, Vec3 to) {
    const auto metres = [](Fixed length) { return static_cast<float>(length.to_double()); };
    return {{metres(from.x), metres(from.y), metres(from.z)},
            {metres(to.x), metres(to.y), metres(to.z)}};
}

/// Datagrams that wait to be taken away. If nobody does so, the oldest are lost.
class Outbox final : public DatagramSink {
public:
    struct Packet {
        Address to;
        std::vector<std::uint8_t> bytes;
    };

    MutableBytes prepare() override { return buffer_; }

    void send(const Address& to, std::size_t size) override {
        if (packets.size() == most_packets) {
            packets.pop_front();
        }
        packets.push_back({to, {buffer_.data(), buffer_.data() + size}});
    }

    std::deque<Packet> packets;

private:
    static constexpr std::size_t most_packets = 16384;

    std::array<std::uint8_t, max_datagram_bytes> buffer_{};
};

}  // namespace tactus::detail::capi

// NOLINTBEGIN(readability-identifier-naming): the C API's names
struct tactus_record {
    /// Becomes a copy of a struct of that type.
    void assign(int number, const void* object) {
        const auto* first = static_cast<const std::uint8_t*>(object);
        type = number;
        bytes.assign(first, first + declared().layout->size());
    }

    const tactus::detail::RecordType& declared() const {
        return *tactus::detail::capi::type_at(type);
    }

    int type = 0;
    std::vector<std::uint8_t> bytes;
};

struct tactus_client {
    tactus_client(std::string_view ticket, tactus::detail::Instant start)
        : now(start), client(tactus::detail::exported_game(), ticket, {}, start) {}

    tactus::detail::Instant now;
    tactus::detail::Client client;
    tactus::detail::capi::Outbox outbox;
    std::string ticket_text;

    // Each is empty unless the library itself carries the datagrams.
    std::function<void()> update;
    std::function<void()> flush;
    std::function<void()> before_destruction;
};
// NOLINTEND(readability-identifier-naming)

namespace tactus::detail::capi {

/// Null unless the client has a scene.
inline const Map* map_of(const tactus_client* handle) {
    return handle != nullptr && handle->client.has_scene() ? &handle->client.drawn().map()
                                                           : nullptr;
}

inline bool has_role(const tactus_record* record, RecordType::Role role) {
    return record != nullptr && record->declared().role == role;
}

}  // namespace tactus::detail::capi
