// The C API's client: its life, what it sends and hears, and its statistics.
#include <cmath>

#include <tactus/capi/handles.hpp>

namespace tactus::detail::capi {
namespace {

static_assert(TACTUS_CLOSED == static_cast<int>(ClientState::closed));
static_assert(TACTUS_MAX_DATAGRAM == max_datagram_bytes);

/// Seconds since 1970 fit, with room to add to them.
Duration bounded(double seconds) {
    constexpr double longest = 4e9;
    return from_seconds(std::isnan(seconds) ? 0 : std::clamp(seconds, 0.0, longest));
}

Instant move_clock(tactus_client& handle, double seconds) {
    const Instant given{bounded(seconds)};
    if (std::exchange(handle.has_just_left_background, false)) {
        handle.clock_shift = std::max(handle.clock_shift, handle.now - given);
    }
    return handle.now = std::max(handle.now, given + handle.clock_shift);
}

Address address_in(const tactus_datagram& datagram) {
    return {std::to_array(datagram.ip), static_cast<std::uint16_t>(datagram.port)};
}

void receive(tactus_client* handle, const Address& from, const std::uint8_t* bytes, int size,
             double now) {
    if (client_of(handle) == nullptr || bytes == nullptr || size <= 0 ||
        size > TACTUS_MAX_DATAGRAM) {
        return;
    }
    move_clock(*handle, now);
    if (!handle->native || !handle->native->receive(from, Bytes(bytes, size))) {
        std::array<std::uint8_t, max_datagram_bytes> copy;
        std::copy_n(bytes, size, copy.begin());
        handle->client.receive(MutableBytes(copy).first(size), handle->now);
    }
}

DisconnectReason reason_of(const tactus_client& handle) {
    return handle.background ? handle.background->reason : handle.client.reason();
}

Spectator* spectator_of(tactus_client* handle) {
    return client_of(handle) != nullptr ? handle->client.spectator() : nullptr;
}

template <auto Member>
double statistic(tactus_client& handle) {
    const auto value =
        (handle.background ? handle.background->stats : handle.client.stats()).*Member;
    if constexpr (std::is_same_v<decltype(value), const Duration>) {
        return to_milliseconds(value);
    } else {
        return static_cast<double>(value);
    }
}

template <auto Member>
double spectator_seconds_of(tactus_client& handle) {
    const Spectator* spectator = spectator_of(&handle);
    return spectator != nullptr ? to_seconds((spectator->*Member)()) : -1;
}

double on_websocket(tactus_client& handle) {
    return handle.native && handle.native->is_on_websocket() ? 1 : 0;
}

struct Statistic {
    const char* name;
    double (*read)(tactus_client&);
};

constexpr auto statistics = std::to_array<Statistic>({
    {"round_trip_ms", statistic<&ClientStats::round_trip>},
    {"loss", statistic<&ClientStats::loss>},
    {"tick_interval_ms", statistic<&ClientStats::tick_interval>},
    {"render_delay_ms", statistic<&ClientStats::render_delay>},
    {"input_margin_ms", statistic<&ClientStats::input_margin>},
    {"lagging", statistic<&ClientStats::lagging>},
    {"packets_sent", statistic<&ClientStats::packets_sent>},
    {"input_bytes_sent", statistic<&ClientStats::input_bytes_sent>},
    {"snapshots_received", statistic<&ClientStats::snapshots_received>},
    {"snapshot_bytes_received", statistic<&ClientStats::snapshot_bytes_received>},
    {"packets_dropped", statistic<&ClientStats::packets_dropped>},
    {"decode_errors", statistic<&ClientStats::decode_errors>},
    {"corrections", statistic<&ClientStats::corrections>},
    {"desyncs", statistic<&ClientStats::desyncs>},
    {"reconnects", statistic<&ClientStats::reconnects>},
    {"guessed_steps", statistic<&ClientStats::guessed_steps>},
    {"rollbacks", statistic<&ClientStats::rollbacks>},
    {"states_received", statistic<&ClientStats::states_received>},
    {"behind_s", spectator_seconds_of<&Spectator::behind>},
    {"kept_s", spectator_seconds_of<&Spectator::kept>},
    {"throttled_to_kbit", statistic<&ClientStats::throttled_to_kbit>},
    {"on_websocket", on_websocket},
    {"input_packets_sent", statistic<&ClientStats::input_packets_sent>},
    {"longest_snapshot_gap_ms", statistic<&ClientStats::longest_snapshot_gap>},
    {"steps_replayed", statistic<&ClientStats::steps_replayed>},
});

}  // namespace

}  // namespace tactus::detail::capi

using namespace tactus;
using namespace tactus::detail;
using namespace tactus::detail::capi;

tactus_client* tactus_client_open(const char* ticket, double now) {
    return new tactus_client(text_or_empty(ticket), Instant{bounded(now)});
}

void tactus_client_receive(tactus_client* client, const uint8_t* bytes, int32_t size, double now) {
    receive(client, {}, bytes, size, now);
}

void tactus_client_receive_from(tactus_client* client, const tactus_datagram* datagram,
                                double now) {
    if (datagram != nullptr) {
        receive(client, address_in(*datagram), datagram->bytes, datagram->size, now);
    }
}

void tactus_client_advance(tactus_client* client, double now) {
    if (client_of(client) == nullptr) {
        return;
    }
    move_clock(*client, now);
    if (!client->native || !client->native->advance()) {
        client->client.update(client->outbox, client->now);
    }
}

int32_t tactus_client_next_datagram(tactus_client* client, tactus_datagram* out) {
    if (client == nullptr || out == nullptr || client->outbox.packets.empty()) {
        return 0;
    }
    const auto& [to, bytes] = client->outbox.packets.front();
    std::ranges::copy(to.ip, out->ip);
    std::ranges::copy(bytes, out->bytes);
    out->port = to.port;
    out->size = static_cast<int>(bytes.size());
    client->outbox.packets.pop_front();
    return 1;
}

void tactus_client_update(tactus_client* client) {
    if (client_of(client) != nullptr && client->update) {
        client->update();
    }
}

void tactus_client_leave(tactus_client* client) {
    if (client != nullptr && !(client->native && client->native->leave())) {
        client->client.leave(client->outbox, client->now);
        if (client->flush) {
            client->flush();
        }
    }
}

void tactus_client_destroy(tactus_client* client) {
    if (client != nullptr && client->before_destruction) {
        client->before_destruction();
    }
    delete client;
}

int32_t tactus_client_state(const tactus_client* client) {
    if (client == nullptr) {
        return TACTUS_CLOSED;
    }
    return static_cast<int>(client->background ? client->background->state
                                               : client->client.state());
}

// The names and the sentences are literals or whole strings, so each ends with a zero byte.
// NOLINTBEGIN(bugprone-suspicious-stringview-data-usage)
const char* tactus_client_reason(const tactus_client* client) {
    return client != nullptr ? name_of(reason_of(*client)).data() : "";
}

const char* tactus_client_reason_text(const tactus_client* client) {
    return client != nullptr ? explain(reason_of(*client)).data() : "";
}

const char* tactus_client_host_name(const tactus_client* client, const tactus_datagram* datagram) {
    const std::string_view name = client != nullptr && datagram != nullptr
                                      ? client->names.name_of(address_in(*datagram))
                                      : "";
    return name.empty() ? "" : name.data();
}
// NOLINTEND(bugprone-suspicious-stringview-data-usage)

const char* tactus_client_ticket(tactus_client* client) {
    if (client == nullptr) {
        return "";
    }
    client->ticket_text = client->background ? client->background->ticket : client->client.ticket();
    return client->ticket_text.c_str();
}

const char* tactus_client_problem(tactus_client* client) {
    if (client == nullptr) {
        return "";
    }
    const std::string native = client->native ? client->native->problem() : "";
    client->problem_text = native.empty() ? client->map_problem : native;
    return client->problem_text.c_str();
}

int32_t tactus_client_set_input(tactus_client* client, const tactus_record* input) {
    if (client_of(client) == nullptr || tactus_client_state(client) != TACTUS_PLAYING ||
        !has_role(input, RecordType::Role::input)) {
        return 0;
    }
    client->client.set_input(input->bytes.data());
    return 1;
}

int32_t tactus_client_send(tactus_client* client, const tactus_record* command) {
    return client_of(client) != nullptr && has_role(command, RecordType::Role::command) &&
           client->client.send_command(command->declared().index, command->bytes.data());
}

int32_t tactus_client_send_unreliably(tactus_client* client, const tactus_record* command) {
    return client_of(client) != nullptr && has_role(command, RecordType::Role::command) &&
           client->client.send_unreliable(command->declared().index, command->bytes.data());
}

int32_t tactus_client_poll_event(tactus_client* client, tactus_record* out) {
    const std::optional<AnyEvent> event =
        client_of(client) != nullptr && out != nullptr ? client->client.poll_event() : std::nullopt;
    if (!event) {
        return TACTUS_NO_EVENT;
    }
    out->assign(number_of(RecordType::Role::event, event->type), event->state.data());
    return event->is_effect ? TACTUS_EFFECT : TACTUS_SERVER_EVENT;
}

double tactus_client_statistic(tactus_client* client, const char* name) {
    for (const Statistic& known : statistics) {
        if (client != nullptr && known.name == text_or_empty(name)) {
            return known.read(*client);
        }
    }
    return -1;
}

const char* tactus_statistic_name(int32_t index) {
    return index >= 0 && index < std::ssize(statistics) ? statistics[index].name : "";
}

void tactus_client_set_interpolation(tactus_client* client, int32_t is_on) {
    if (client_of(client) != nullptr) {
        client->client.set_interpolation(is_on != 0);
    }
}

void tactus_client_watch(tactus_client* client, int32_t seat) {
    if (Spectator* spectator = spectator_of(client)) {
        spectator->watch(seat >= 0 && seat < max_seats ? seat_at(seat) : Seat{});
    }
}

void tactus_client_seek(tactus_client* client, double seconds_behind) {
    if (Spectator* spectator = spectator_of(client)) {
        spectator->seek(bounded(seconds_behind));
    }
}

void tactus_client_set_speed(tactus_client* client, double speed) {
    if (Spectator* spectator = spectator_of(client)) {
        spectator->set_speed(speed);
    }
}
