#include "fuzz/table.hpp"

#include <utility>

#include <tactus/games/arena/arena.hpp>

#include "sim/sampler.hpp"

namespace tactus::detail::fuzz {
namespace {

constexpr Duration frame_time = 20ms;

std::shared_ptr<const Map> small_arena() {
    MapSource source(game_type<arena::Arena>());
    source.seats = 2;
    source.level = sampler::map_source().level;
    source.level.markers.push_back({"ammo", {1, 0, 3}});
    return *Map::compile(game_type<arena::Arena>(), source);
}

SnapshotWriter& shared_writer() {
    static SnapshotWriter writer;
    return writer;
}

}  // namespace

const std::shared_ptr<const Map>& map_of(bool plays_arena) {
    static const std::shared_ptr<const Map> arena_map = small_arena();
    return plays_arena ? arena_map : sampler::map();
}

void Outbox::send(const Address&, std::size_t size) {
    require(size <= max_datagram_bytes, "a datagram is within the limit");
    log_.emplace_back(buffer_.begin(), buffer_.begin() + size);
}

std::vector<ByteVector> Outbox::take() {
    const auto first = static_cast<std::ptrdiff_t>(std::exchange(taken_, log_.size()));
    return {log_.begin() + first, log_.end()};
}

ByteVector Outbox::forgery(const Move& move) const {
    if (move.options < 0x80 || log_.empty()) {
        return move.bytes;
    }
    ByteVector packet = log_[move.options % 64 % log_.size()];
    packet.resize(std::max(packet.size(), move.bytes.size()));
    flip(packet, move.bytes);
    return packet;
}

Impostor::Impostor(Side side, const SessionKeys& keys, ConnectionId id, Instant now) {
    connection_.start(side, keys, id, now);
}

std::optional<ByteVector> Impostor::hear(ByteVector packet, Instant now) {
    const auto result = connection_.open(packet);
    const auto* opened = std::get_if<OpenedPacket>(&result);
    if (opened == nullptr) {
        return {};
    }
    connection_.accept(*opened, now);
    return ByteVector(opened->frames.begin(), opened->frames.end());
}

ByteVector Impostor::say(const Move& move, Instant now) {
    constexpr std::size_t ack_bytes = 8;
    ByteVector packet(max_datagram_bytes);
    ByteWriter out = connection_.begin(packet, now);
    ByteReader in(move.bytes);
    if ((move.options & garbles_ack) != 0) {
        flip(out.written().last(ack_bytes), in.bytes(ack_bytes));
    }
    out.bytes(in.bytes(std::min(in.rest().size(), out.room())));
    packet.resize(connection_.seal(out, now));
    return packet;
}

Table::Table(bool plays_arena)
    : services_{from_server, shared_writer(), counters_, *this},
      gateway_(0, {}, key_, matches_, services_),
      bot_(map_of(plays_arena)->game().make_bot(1)) {
    auto hosted = std::make_unique<HostedMatch>(
        MatchPlan{.id = {1}, .hosted = {map_of(plays_arena)}, .is_recorded = true});
    hosted->match.start(services_, now);
    matches_.put(0, std::move(hosted));
    ticket =
        Ticket::issue(key_, match().seats().reserve({"ann"}, 1, now).value(), {Route{elsewhere}});
    client.emplace(match().map().game(), ticket.to_text(), ClientOptions{}, now);
}

void Table::serve(ByteVector packet, const Address& from) {
    gateway_.handshakes().begin_wake(now);
    gateway_.receive({from, packet}, now);
}

void Table::tick() {
    if (now >= match().scheduler().next_tick()) {
        gateway_.data_path().deliver(*matches_.at(0));
        match().simulate(now);
        match().capture(now);
        match().send(now);
    }
}

void Table::draw_frame() {
    client->update(from_client, now);
    while (client->poll_event()) {
    }
    if (!client->has_scene()) {
        return;
    }
    const World& drawn = client->drawn();
    for (const Pool& pool : drawn.map().pools()) {
        client->draw_pool(pool);
    }
    drawn.each_slot(drawn.alive(), [&](int slot) {
        const Seat owner = drawn.header_of(slot).owner;
        require(!owner || owner.index < drawn.map().seats(), "a game may index by an owner");
    });
    alignas(8) std::array<std::uint8_t, max_input_bytes> input{};
    bot_->think(*client, input.data());
    client->set_input(input.data());
}

void Table::play(Duration length) {
    for (const Instant end = now + length; now < end;) {
        now = std::min(now + frame_time, end);
        for (ByteVector& packet : from_server.take()) {
            client->receive(packet, now);
        }
        draw_frame();
        for (const ByteVector& packet : from_client.take()) {
            serve(packet);
        }
        tick();
    }
}

void Table::play_until_accepted() {
    play(2 * frame_time);
    accepted_ = matches_.at(0)->seat_handshakes[0].pending[0];
    require(now < accepted_.expires_at, "a Knock and a Hello take a frame each");
}

Impostor Table::impostor(Side side) const {
    return {side, accepted_.keys, accepted_.id, now};
}

Script Table::record(bool plays_arena, Side sender) {
    Table table(plays_arena);
    table.play_until_accepted();
    Impostor listener = table.impostor(sender == Side::client ? Side::server : Side::client);
    const Outbox& outbox = sender == Side::client ? table.from_client : table.from_server;
    Script script{plays_arena};
    Instant last_sent = table.now;
    std::size_t heard = outbox.log().size();
    for (const Instant end = table.now + 1s; table.now < end;) {
        table.play(frame_time);
        // The listener takes no acknowledgement of more packets than it has sent itself.
        listener.say({}, table.now);
        for (; heard < outbox.log().size(); ++heard) {
            const Duration wait = table.now - std::exchange(last_sent, table.now);
            script.moves.push_back({static_cast<std::uint8_t>(wait / 1ms), 0,
                                    listener.hear(outbox.log()[heard], table.now).value()});
        }
    }
    require(table.client->state() == ClientState::playing, "the recorded client played");
    return script;
}

}  // namespace tactus::detail::fuzz
