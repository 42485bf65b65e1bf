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
    return handle.now = std::max(handle.now, Instant{bounded(seconds)});
}

template <auto Member>
double statistic(Client& client) {
    const auto value = client.stats().*Member;
    if constexpr (std::is_same_v<decltype(value), const Duration>) {
        return to_milliseconds(value);
    } else {
        return static_cast<double>(value);
    }
}

template <auto Member>
double spectator_seconds_of(Client& client) {
    return client.spectator() != nullptr ? to_seconds((client.spectator()->*Member)()) : -1;
}

struct Statistic {
    const char* name;
    double (*read)(Client&);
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
});

Spectator* spectator_of(tactus_client* handle) {
    return handle != nullptr ? handle->client.spectator() : nullptr;
}

}  // namespace

}  // namespace tactus::detail::capi

using namespace tactus;
using namespace tactus::detail;
using namespace tactus::detail::capi;

tactus_client* tactus_client_open(const char* ticket, double now) {
    return new tactus_client(text_or_empty(ticket), Instant{bounded(now)});
}

void tactus_client_receive(tactus_client* client, const uint8_t* bytes, int32_t size, double now) {
    if (client != nullptr && bytes != nullptr && size > 0 && size <= TACTUS_MAX_DATAGRAM) {
        std::array<std::uint8_t, max_datagram_bytes> copy;
        std::copy_n(bytes, size, copy.begin());
        client->client.receive(MutableBytes(copy).first(size), move_clock(*client, now));
    }
}

void tactus_client_advance(tactus_client* client, double now) {
    if (client != nullptr) {
        client->client.update(client->outbox, move_clock(*client, now));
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
    if (client != nullptr && client->update) {
        client->update();
    }
}

void tactus_client_leave(tactus_client* client) {
    if (client != nullptr) {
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
    return static_cast<int>(client != nullptr ? client->client.state() : ClientState::closed);
}

// The names and the sentences are literals, so each ends with a zero byte.
// NOLINTBEGIN(bugprone-suspicious-stringview-data-usage)
const char* tactus_client_reason(const tactus_client* client) {
    return client != nullptr ? name_of(client->client.reason()).data() : "";
}

const char* tactus_client_reason_text(const tactus_client* client) {
    return client != nullptr ? explain(client->client.reason()).data() : "";
}
// NOLINTEND(bugprone-suspicious-stringview-data-usage)

const char* tactus_client_ticket(tactus_client* client) {
    return client != nullptr ? (client->ticket_text = client->client.ticket()).c_str() : "";
}

int32_t tactus_client_set_input(tactus_client* client, const tactus_record* input) {
    if (tactus_client_state(client) != TACTUS_PLAYING ||
        !has_role(input, RecordType::Role::input)) {
        return 0;
    }
    client->client.set_input(input->bytes.data());
    return 1;
}

int32_t tactus_client_send(tactus_client* client, const tactus_record* command) {
    return client != nullptr && has_role(command, RecordType::Role::command) &&
           client->client.send_command(command->declared().index, command->bytes.data());
}

int32_t tactus_client_poll_event(tactus_client* client, tactus_record* out) {
    const std::optional<AnyEvent> event =
        client != nullptr && out != nullptr ? client->client.poll_event() : std::nullopt;
    if (!event) {
        return TACTUS_NO_EVENT;
    }
    out->assign(number_of(RecordType::Role::event, event->type), event->state.data());
    return event->is_effect ? TACTUS_EFFECT : TACTUS_SERVER_EVENT;
}

double tactus_client_statistic(tactus_client* client, const char* name) {
    for (const Statistic& known : statistics) {
        if (client != nullptr && known.name == text_or_empty(name)) {
            return known.read(client->client);
        }
    }
    return -1;
}

const char* tactus_statistic_name(int32_t index) {
    return index >= 0 && index < std::ssize(statistics) ? statistics[index].name : "";
}

void tactus_client_set_interpolation(tactus_client* client, int32_t is_on) {
    if (client != nullptr) {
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
