// What the C API's handles point to, and what its calls share.
#pragma once

#include <deque>
#include <functional>

#include <tactus/capi/exported_game.hpp>
#include <tactus/client.h>
#include <tactus/client/client_status.hpp>
#include <tactus/sim/game/record_type.hpp>

namespace tactus::detail::capi {

/// Null if there is no such type.
const RecordType* type_at(int number);

int number_of(RecordType::Role role, int index);

/// Returns the text's length, and copies what fits with a zero byte after it.
int copy_text(std::string_view text, char* out, int room);

/// As `tactus_record_values`, of a struct of that type.
int copy_values(int type, const std::uint8_t* object, double* out, int room);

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

inline float to_float(Fixed number) {
    return static_cast<float>(number.to_double());
}

inline void copy_vector(Vec3 vector, float* out) {
    for (int axis = 0; axis < 3; ++axis) {
        out[axis] = to_float(vector[axis]);
    }
}

inline tactus_shape shape_of(Vec3 from, Vec3 to) {
    return {{to_float(from.x), to_float(from.y), to_float(from.z)},
            {to_float(to.x), to_float(to.y), to_float(to.z)}};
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

/// A client is given its store when it is made, and the game names the folders after that.
class LateMapStore final : public MapStore {
public:
    std::vector<std::uint8_t> load(std::uint64_t hash) override {
        return store ? store->load(hash) : std::vector<std::uint8_t>{};
    }

    void save(std::uint64_t hash, Bytes compiled) override {
        if (store) {
            store->save(hash, compiled);
        }
    }

    std::shared_ptr<MapStore> store;
};

/// What needs an operating system. socket.cpp has the one kind, which WebAssembly goes without.
class NativeParts {
public:
    virtual ~NativeParts() = default;

    /// Each is false if the library does not choose this client's paths, and so has done nothing.
    virtual bool advance() = 0;
    virtual bool receive(const Address& from, Bytes datagram) = 0;

    /// It ends the background first. False as above.
    virtual bool leave() = 0;

    virtual bool is_on_websocket() const = 0;
    virtual std::string problem() const = 0;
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
        : now(start),
          client(tactus::detail::exported_game(), ticket, config(), start),
          names{.names = tactus::detail::Ticket::from_text(ticket)
                             .value_or(tactus::detail::Ticket{})
                             .names} {}

    tactus::detail::ClientConfig config() const {
        tactus::detail::ClientConfig made({.maps = maps});
        made.map_store = map_store;
        return made;
    }

    tactus::detail::Instant now;
    /// Added to the caller's times, if its clock stood still while the client was in the
    /// background.
    tactus::Duration clock_shift{};
    bool has_just_left_background = false;

    std::shared_ptr<tactus::MapCache> maps = std::make_shared<tactus::MapCache>();
    std::shared_ptr<tactus::detail::capi::LateMapStore> map_store =
        std::make_shared<tactus::detail::capi::LateMapStore>();
    tactus::detail::Client client;
    tactus::detail::capi::Outbox outbox;
    tactus::detail::Ticket names;  ///< Only the names of its ticket, which never change.
    std::string ticket_text;
    std::string map_problem;
    std::string problem_text;

    /// While there is one, `client` is another thread's.
    std::optional<tactus::detail::ClientStatus> background;

    // Each is empty unless the library itself carries the datagrams.
    std::function<void()> update;
    std::function<void()> flush;
    std::function<void()> before_destruction;

    /// Null until it is needed. Last, so that its thread stops before the client goes.
    std::unique_ptr<tactus::detail::capi::NativeParts> native;
};
// NOLINTEND(readability-identifier-naming)

namespace tactus::detail::capi {

/// Null if there is no handle, or its client is in the background.
template <class Handle>
auto* client_of(Handle* handle) {
    return handle != nullptr && !handle->background ? &handle->client : nullptr;
}

/// Null unless the client has a scene.
inline const Map* map_of(const tactus_client* handle) {
    const Client* client = client_of(handle);
    return client != nullptr && client->has_scene() ? &client->drawn().map() : nullptr;
}

inline bool has_role(const tactus_record* record, RecordType::Role role) {
    return record != nullptr && record->declared().role == role;
}

}  // namespace tactus::detail::capi
