#include "fed_shard.hpp"

#include <tactus/net/io/system_clock.hpp>

#include "measurement.hpp"

namespace tactus::detail::bench {
namespace {

/// During a wake the shard's clock runs this much slower than real time. So the shard times its
/// own phases, while to the matches a wake is as good as instant, as it was on the tape.
constexpr int slow_motion = 64;

constexpr std::size_t receive_batch = 128;
constexpr std::size_t most_inbound_bytes_per_match = 64 * 128;
constexpr std::size_t outbound_ring_bytes = 64 << 10;

}  // namespace

CipherWork::CipherWork() {
    cipher_.set_key(Cipher::aes_gcm, {});
    cipher_.seal(0, Bytes(sealed_input_).first(header_bytes),
                 MutableBytes(sealed_input_).subspan(header_bytes));
}

void CipherWork::run() {
    for (int count = 0; count < 3 * Load::players; ++count) {
        auto input = sealed_input_;
        if (!cipher_.open(0, Bytes(input).first(header_bytes),
                          MutableBytes(input).subspan(header_bytes))) {
            throw std::runtime_error("the cipher does not open what it sealed");
        }
    }
    for (int count = 0; count < Load::players; ++count) {
        cipher_.seal(count, Bytes(snapshot_).first(3), MutableBytes(snapshot_).subspan(3));
    }
}

FedShard::FedShard(const Tape& tape, int matches, FedOptions options)
    : tape_(tape),
      options_(options),
      keys_{Cipher::aes_gcm, secure_random<Key>(), secure_random<Key>()},
      replays_(matches),
      outbound_(outbound_ring_bytes + max_datagram_bytes),
      shard_(0, {}, ClusterKey({}), *this, *this, queues_, *metrics_) {
    sealing_.set_key(keys_.cipher, keys_.client_to_server);
    inbound_.reserve(matches * most_inbound_bytes_per_match);
    for (int index = 0; index < matches; ++index) {
        replays_[index].begins_at = game_time_ + stagger * index / matches;
    }
}

Instant FedShard::now() const {
    return woken_at_ && options_.times_phases
               ? game_time_ + (SystemClock().now() - *woken_at_) / slow_motion
               : game_time_;
}

Duration FedShard::time_in(Phase phase) const {
    return metrics_->phase_time[static_cast<int>(phase)].sum() * slow_motion;
}

void FedShard::begin(Replay& replay) {
    replay.place = begun_++;
    auto made = std::make_unique<HostedMatch>(MatchPlan{.id = {std::uint64_t(begun_)},
                                                        .hosted = tape_.hosted,
                                                        .seed = tape_.seed,
                                                        .endless = true,
                                                        .keeps_journal = true,
                                                        .is_recorded = options_.is_recorded});
    recording_.resize(made->match.recorder().room());
    replay.match = shard_.adopt(made);
    replay.first_tick = replay.match->scheduler().next_tick();
    for (int seat = 0; seat < tape_.hosted.map->seats(); ++seat) {
        const std::string name = "player-" + std::to_string(seat);
        replay.match->seats().reserve({std::string_view(name)}, seat + 1, game_time_);
    }
}

void FedShard::feed(Replay& replay) {
    const auto millisecond = static_cast<std::size_t>((game_time_ - replay.first_tick) / 1ms);
    if (millisecond % 1000 == 0) {
        replay.match->journal().clear();
        replay.match->recorder().take(recording_);
    }
    for (const Tape::Packet& packet : tape_.arrivals.at(millisecond)) {
        const ConnectionId id = connection_id_at(0, replay.place, packet.seat, 1);
        const Address from = Address::ipv4({10, 0, 0, 1}, packet.seat.index);
        if ((replay.connected & bit_at(packet.seat.index)) == 0) {
            replay.connected |= bit_at(packet.seat.index);
            Connection connection;
            connection.start(Side::server, keys_, id, game_time_);
            replay.match->connections().connect(packet.seat, connection, from, game_time_);
        }
        const std::size_t start = inbound_.size();
        inbound_.resize(start + packet.size + tag_bytes);
        const MutableBytes bytes = MutableBytes(inbound_).subspan(start);
        std::memcpy(bytes.data(), &tape_.bytes[packet.offset], packet.size);
        store(&bytes[1], id);
        const std::size_t header = 1 + sizeof id + 2;
        sealing_.seal(load<std::uint16_t>(&bytes[header - 2]), bytes.first(header),
                      bytes.subspan(header));
        datagrams_.push_back({from, bytes});
    }
}

Duration FedShard::run(Duration length) {
    Duration busy{};
    for (const Instant end = game_time_ + length; game_time_ < end; game_time_ += 1ms) {
        inbound_.clear();
        datagrams_.clear();
        delivered_ = 0;
        while (begun_ < matches() && replays_[begun_].begins_at <= game_time_) {
            begin(replays_[begun_]);
        }
        for (Replay& replay : std::span(replays_).first(begun_)) {
            if (game_time_ >= replay.first_tick) {
                feed(replay);
            }
        }
        // Players do not take turns match by match.
        for (std::size_t left = datagrams_.size(); left > 1; --left) {
            std::swap(datagrams_[left - 1], datagrams_[order_.below(left)]);
        }
        woken_at_ = SystemClock().now();
        shard_.wake();
        busy += SystemClock().now() - *std::exchange(woken_at_, std::nullopt);
        queues_.each_notice([](const Notice&) {});
    }
    return busy;
}

std::span<const Datagram> FedShard::receive() {
    const std::size_t count = std::min(receive_batch, datagrams_.size() - delivered_);
    return std::span(datagrams_).subspan(std::exchange(delivered_, delivered_ + count), count);
}

MutableBytes FedShard::prepare() {
    return MutableBytes(outbound_).subspan(sent_bytes_ % outbound_ring_bytes, max_datagram_bytes);
}

void FedShard::send(const Address&, std::size_t size) {
    sent_bytes_ += size;
}

void FedShard::verify() const {
    for (const Replay& replay : replays_) {
        const World& world = replay.match->world();
        if (world.hash() != tape_.world_hashes.at(world.step())) {
            throw std::runtime_error("a replayed match has parted from the recorded one");
        }
    }
    if (metrics_->play.recordings_broken.value() > 0) {
        throw std::runtime_error("a recording broke off");
    }
    for (int reason = 0; reason < drop_reason_count; ++reason) {
        if (metrics_->play.drops[reason].value() > 0) {
            throw std::runtime_error("replayed packets were dropped as " +
                                     std::string(name_of(static_cast<DropReason>(reason))));
        }
    }
}

}  // namespace tactus::detail::bench
