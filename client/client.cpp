#include <utility>

#include <tactus/client/client.hpp>
#include <tactus/client/stages/lockstep_stage.hpp>
#include <tactus/client/stages/snapshot_stage.hpp>
#include <tactus/client/stages/spectator_stage.hpp>

namespace tactus::detail {
namespace {

/// The server forgets an accepted handshake that it hears no more of, so start again before that.
constexpr Duration first_answer_patience = 3s;

/// After this much silence the ticket's other routes are asked where the match is.
constexpr Duration ask_around_after = 1s;

/// A longer gap between two calls means that the process was not running, and so not trying.
constexpr Duration suspension = 1s;

/// The server says so every few snapshots, for as long as it is throttling.
constexpr Duration throttle_notice_lifetime = 2s;

std::unique_ptr<Stage> make_stage(const StageParts& parts) {
    if (is_spectator(parts.welcome.seat)) {
        return std::make_unique<SpectatorStage>(parts);
    }
    if (is_input_only(static_cast<SyncModel>(parts.welcome.sync_model))) {
        return std::make_unique<LockstepStage>(parts);
    }
    return std::make_unique<SnapshotStage>(parts);
}

}  // namespace

Client::Client(const GameType& game, std::string_view ticket, ClientConfig options, Instant now)
    : game_(game),
      options_(std::move(options)),
      give_up_at_(now + options_.connect_timeout),
      checked_at_(now) {
    if (!options_.maps) {
        options_.maps = std::make_shared<MapCache>();
    }
    if (!is_available(options_.cipher)) {
        options_.cipher = Cipher::chacha_poly;
    }
    if (std::optional<Ticket> read = Ticket::from_text(ticket)) {
        ticket_ = std::move(*read);
        start_handshake(now);
    } else {
        close(DisconnectReason::bad_ticket);
    }
}

void Client::start_handshake(Instant now) {
    handshaker_.emplace(ticket_, game_.build_id, options_.cipher, now,
                        KnownLocation{.epoch = welcome_.epoch,
                                      .quiet = link_ ? std::optional(link_->server) : std::nullopt,
                                      .follows_redirects = options_.follows_redirects});
}

/// The first route is the host's. The rest are fallbacks, which stay.
void Client::note_host(const Route& route) {
    if (std::ranges::count(ticket_.routes, route) == 0) {
        ticket_.routes.front() = route;
    }
}

void Client::release_all_events() {
    if (stage_) {
        stage_->release_all_events();
    }
    if (link_ && link_->first_stage) {
        link_->first_stage->release_all_events();
    }
}

void Client::close(DisconnectReason reason) {
    release_all_events();
    state_ = ClientState::closed;
    reason_ = reason;
    handshaker_.reset();
    link_.reset();
    download_.reset();
}

void Client::lose_link(const CloseMessage& close_message, Instant now) {
    if (!can_reconnect(close_message.reason)) {
        close(close_message.reason);
        return;
    }
    if (close_message.reason == DisconnectReason::moved && link_ &&
        close_message.epoch >= welcome_.epoch) {
        const Route there = destination_of(close_message, link_->server);
        if (options_.follows_redirects || there.address == link_->server.address) {
            note_host(there);
            std::iter_swap(ticket_.routes.begin(), std::ranges::find(ticket_.routes, there));
            welcome_.epoch = close_message.epoch;
        }
    }
    if (!close_message.token.empty()) {
        ticket_.token.assign(close_message.token.begin(), close_message.token.end());
        for (Route& route : ticket_.routes) {
            // The first is the host's, even if that is on the last of 256 shards.
            if (route.steering == Route::no_shard &&
                (close_message.port_per_shard || &route != ticket_.routes.data())) {
                continue;
            }
            const int shift =
                close_message.port_per_shard ? close_message.route.steering - route.steering : 0;
            route.address.port = static_cast<std::uint16_t>(route.address.port + shift);
            route.steering = close_message.route.steering;
        }
        welcome_.epoch = 0;
    }
    drop_link(close_message.reason, now);
    start_handshake(now);
}

void Client::drop_link(DisconnectReason reason, Instant now) {
    if (link_ && link_->has_been_answered) {
        give_up_at_ = now + welcome_.seat_hold + options_.reconnect_grace;
        reason_ = reason;
    }
    release_all_events();
    link_.reset();
    state_ = stage_ ? ClientState::reconnecting : ClientState::connecting;
}

void Client::check_silence(Instant now) {
    if (const Duration gap = now - std::exchange(checked_at_, now); gap > suspension) {
        give_up_at_ += gap;
        // An Accept that has waited this long may be for a connection that the server has
        // forgotten.
        if (gap > first_answer_patience && state_ != ClientState::closed &&
            !(link_ && link_->has_been_answered)) {
            link_.reset();
            start_handshake(now);
        }
    }
    if (link_) {
        // If the streams end between our Welcome and our first packet, the server ignores us.
        const Duration for_resuming =
            std::min(first_answer_patience, 500ms + 2 * link_->connection.handshake_round_trip());
        const Duration patience = link_->has_been_answered ? welcome_.timeout
                                  : link_->resumes         ? for_resuming
                                                           : first_answer_patience;
        const Duration silence = now - link_->connection.heard_at();
        if (silence > patience) {
            lose_link({DisconnectReason::timed_out}, now);
        } else if (silence < ask_around_after) {
            handshaker_.reset();
        } else if (!handshaker_) {
            start_handshake(now);
        }
    } else if (handshaker_ && now > give_up_at_) {
        close(reason_ == DisconnectReason::unknown ? DisconnectReason::no_answer : reason_);
    }
}

void Client::receive(MutableBytes packet, Instant now) {
    // After a long suspension the socket still holds packets, from a connection that is gone.
    check_silence(now);
    if (link_ && is_type(packet, PacketType::server_data)) {
        receive_data(packet, now);
    } else if (handshaker_ && handshaker_->receive(packet, now)) {
        finish_handshake(now);
    } else {
        ++stats_.packets_dropped;
    }
}

void Client::finish_handshake(Instant now) {
    if (const std::optional<Handshaker::Accepted> accepted = handshaker_->accepted()) {
        open_link(*accepted, now);
    } else if (const std::optional<CloseMessage> refusal = handshaker_->refused()) {
        if (refusal->reason == DisconnectReason::cipher_unsupported &&
            options_.cipher != Cipher::chacha_poly) {
            options_.cipher = Cipher::chacha_poly;
            start_handshake(now);
        } else {
            lose_link(*refusal, now);
        }
    }
}

void Client::open_link(const Handshaker::Accepted& accepted, Instant now) {
    const Welcome& welcome = accepted.welcome;

    if (welcome.map_bytes == 0 || welcome.map_bytes > max_transfer_bytes || welcome.step < Step{} ||
        welcome.step.number > max_step_number || welcome.sync_model >= sync_model_names.size()) {
        close(DisconnectReason::protocol_error);
        return;
    }
    if (link_) {
        drop_link(DisconnectReason::moved, now);
    }
    note_host(accepted.route);
    handshaker_.reset();
    welcome_ = welcome;
    link_ = std::make_unique<Link>();
    link_->server = accepted.route;
    link_->connection.start(Side::client, accepted.keys, welcome.connection, now,
                            options_.first_packet_number);
    link_->connection.set_handshake_round_trip(accepted.round_trip);
    link_->resumes = welcome.streams != ConnectionId{} && welcome.streams == streams_.name;
    if (!link_->resumes) {
        streams_.name = welcome.connection;
        streams_.commands.reset(static_cast<std::uint16_t>(options_.first_packet_number));
        streams_.events.reset(static_cast<std::uint16_t>(options_.first_packet_number));
        if (TrafficMeter* meter = profiler_.meter()) {
            meter->follow(streams_.events, streams_.commands);
        }
    }
    streams_.commands.rewind();
    streams_.commands.clear_limit();  // This server may be of release 0.1, and never give one.
    unreliable_.clear();
    state_ = stage_ ? ClientState::reconnecting : ClientState::loading;

    if (options_.map_store && !options_.maps->contains(welcome.map_hash)) {
        auto stored = Map::load(game_, options_.map_store->load(welcome.map_hash));
        if (stored && (*stored)->hash() == welcome.map_hash) {
            (*options_.maps)[welcome.map_hash] = *stored;
        }
    }
    const auto cached = options_.maps->find(welcome.map_hash);
    if (cached != options_.maps->end()) {
        use_map(cached->second);
    } else if (!download_ || download_->hash != welcome.map_hash ||
               download_->chunks.bytes().size() != welcome.map_bytes) {
        download_ = {welcome.map_hash, TransferReceiver(welcome.map_bytes)};
    }
}

void Client::use_map(std::shared_ptr<const Map> map) {
    if (welcome_.seat.index >= map->seats() && !is_spectator(welcome_.seat)) {
        close(DisconnectReason::protocol_error);
        return;
    }
    download_.reset();
    link_->first_stage =
        make_stage({std::move(map), welcome_, options_, stats_, events_, profiler_});
    link_->first_stage->note_idle_round_trip(link_->connection.handshake_round_trip());
}

Stage* Client::current_stage() const {
    return link_->is_playing ? stage_.get() : link_->first_stage.get();
}

void Client::receive_data(MutableBytes packet, Instant now) {
    const auto result = link_->connection.open(packet);
    const auto* opened = std::get_if<OpenedPacket>(&result);
    if (opened == nullptr) {
        ++stats_.packets_dropped;
        return;
    }
    if (TrafficMeter* meter = profiler_.meter()) {
        const Stage* stage = current_stage();
        const bool has_snapshots = stage != nullptr && !is_spectator(welcome_.seat) &&
                                   !is_input_only(static_cast<SyncModel>(welcome_.sync_model));
        meter->add_down(opened->frames, has_snapshots ? &stage->map() : nullptr);
    }
    Frames frames;
    const bool parsed = frames.read(Side::server, opened->frames);
    if (const std::optional<Piece> piece =
            parsed ? AddedFrames::read(frames).piece : std::nullopt) {
        stats_.snapshot_bytes_received += packet.size();
        if (!take_piece(*opened, *piece, frames, now)) {
            return;
        }
        packet = {};
    }
    // An overtaken snapshot is not acknowledged, so it never becomes a baseline.
    if (parsed && frames.body && opened->number < link_->newest_snapshot) {
        return;
    }
    if (!parsed || !is_acceptable(frames)) {
        ++stats_.decode_errors;
        return;
    }

    const std::optional<Echo> echo = link_->connection.accept(*opened, now);
    link_->has_been_answered = true;
    if (frames.path_challenge) {
        link_->challenge = frames.path_challenge;
        link_->owes_packet = true;
    }
    if (frames.new_id && opened->is_newest) {
        link_->connection.set_id(*frames.new_id);
    }
    const AddedFrames added = AddedFrames::read(frames);
    take_additions(added, opened->is_newest, now);
    if (frames.close) {
        lose_link(*frames.close, now);
    } else if (frames.body) {
        stats_.snapshot_bytes_received += packet.size();
        // Our own pauses, and delays on the way down, each lengthen only one of the two.
        const Connection& connection = link_->connection;
        current_stage()->note_uplink_wait(
            std::min(opened->ack_delay,
                     connection.age_of_unacknowledged(now) - connection.round_trip()),
            now);
        current_stage()->note_tick_phase(
            added.tick_phase ? std::optional(Duration{*added.tick_phase}) : std::nullopt);
        const std::optional<Echo> earlier = std::exchange(link_->echo_in_pieces, {});
        take_snapshot(*opened, echo ? echo : earlier, now);
        take_stream(frames, now);
    } else if (frames.chunk && download_) {
        take_chunk(*frames.chunk);
    }
}

bool Client::take_piece(const OpenedPacket& packet, const Piece& piece, Frames& frames,
                        Instant now) {
    if (packet.number < link_->newest_snapshot || !link_->pieces.add(packet.number, piece)) {
        return false;
    }
    const bool is_taken_already = packet.number - piece.since_first <= link_->newest_snapshot;
    const std::optional<Bytes> whole = is_taken_already ? std::nullopt : link_->pieces.whole();
    if (!whole) {
        // The last piece is acknowledged only if the snapshot is good, as a single packet is.
        const std::optional<Echo> echo = link_->connection.accept(packet, now);
        link_->echo_in_pieces = echo && !is_taken_already ? echo : link_->echo_in_pieces;
        link_->has_been_answered = true;
        return false;
    }
    if (TrafficMeter* meter = profiler_.meter(); meter != nullptr && current_stage() != nullptr) {
        meter->add_joined_pieces(*whole, current_stage()->map());
    }
    frames = {};
    const bool is_read = frames.read(Side::server, *whole);
    stats_.decode_errors += is_read ? 0 : 1;
    return is_read;
}

bool Client::is_acceptable(const Frames& frames) {
    if (frames.chunk && download_ && !download_->chunks.is_valid(*frames.chunk)) {
        return false;
    }
    return !frames.body || (current_stage() != nullptr && current_stage()->decode(*frames.body));
}

void Client::take_snapshot(const OpenedPacket& packet, const std::optional<Echo>& echo,
                           Instant now) {
    link_->newest_snapshot = packet.number;
    link_->owes_packet = link_->owes_packet || !link_->is_playing || is_spectator(welcome_.seat);
    current_stage()->apply(echo, now);
    if (!link_->is_playing && link_->first_stage->has_world()) {
        if (stage_) {
            ++stats_.reconnects;
            link_->first_stage->take_over_from(*stage_);
        }
        stage_ = std::move(link_->first_stage);
        link_->is_playing = true;
        // So that a game never finds itself playing with no scene.
        stage_->update(now, 0);
        state_ = ClientState::playing;
    }
    ++stats_.snapshots_received;
    stats_.longest_snapshot_gap =
        std::max(stats_.longest_snapshot_gap, now - last_snapshot_at_.value_or(now));
    last_snapshot_at_ = now;
}

void Client::take_stream(const Frames& frames, Instant now) {
    if (frames.segment_ack) {
        streams_.commands.acknowledge(*frames.segment_ack);
    }
    if (frames.segment) {
        streams_.events.take(*frames.segment);
    }
    for (std::optional<Bytes> event; (event = streams_.events.front()); streams_.events.pop()) {
        stats_.decode_errors += current_stage()->queue_event(*event) ? 0 : 1;
    }
    if (streams_.events.is_broken() || current_stage()->is_broken()) {
        lose_link({DisconnectReason::protocol_error}, now);
    }
}

void Client::take_additions(const AddedFrames& added, bool is_newest, Instant now) {
    if (added.stream_limit && is_newest) {
        streams_.commands.set_limit(*added.stream_limit);
    }
    if (added.throttle) {
        stats_.throttled_to_kbit =
            static_cast<int>(std::min<std::uint32_t>(*added.throttle, INT32_MAX));
        link_->throttled_until = now + throttle_notice_lifetime;
        if (stage_) {
            stage_->note_throttled(now);
        }
    }
    if (added.profile && link_->is_playing) {
        profiler_.take_request(*added.profile, now);
    }
    if (added.unreliable && link_->is_playing) {
        each_unreliable(*added.unreliable, [&](Bytes event) {
            stats_.decode_errors += stage_->pass_event(event) ? 0 : 1;
        });
    }
}

void Client::take_chunk(const Chunk& chunk) {
    download_->chunks.take(chunk);
    if (!download_->chunks.is_complete()) {
        return;
    }
    link_->owes_packet = true;
    auto map = Map::load(game_, download_->chunks.bytes());
    if (!map || (*map)->hash() != welcome_.map_hash) {
        close(DisconnectReason::bad_map);
        return;
    }
    (*options_.maps)[welcome_.map_hash] = *map;
    if (options_.map_store) {
        options_.map_store->save(welcome_.map_hash, (*map)->compiled());
    }
    use_map(*map);
}

void Client::set_profiling(bool is_on) {
    profiler_.stop();
    if (is_on) {
        profiler_.start(game_);
        profiler_.meter()->follow(streams_.events, streams_.commands);
    }
}

void Client::set_input(const void* input) {
    if (state_ == ClientState::playing) {
        stage_->set_input(input);
    }
}

bool Client::send_command(int type, const void* command) {
    std::array<std::uint8_t, max_type_index_bytes + max_message_bytes> buffer;
    ByteWriter encoded(buffer);
    encode_message(game_.commands, type, command, encoded);
    return state_ == ClientState::playing && !is_spectator(welcome_.seat) &&
           streams_.commands.push(encoded.written());
}

bool Client::send_unreliable(int type, const void* command) {
    std::array<std::uint8_t, max_type_index_bytes + max_message_bytes> buffer;
    ByteWriter encoded(buffer);
    encode_message(game_.commands, type, command, encoded);
    return state_ == ClientState::playing && !is_spectator(welcome_.seat) &&
           unreliable_.push(encoded.written());
}

std::optional<AnyEvent> Client::poll_event() {
    if (events_.empty()) {
        return {};
    }
    AnyEvent event = std::move(events_.front());
    events_.pop_front();
    return event;
}

}  // namespace tactus::detail
