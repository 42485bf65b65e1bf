#include <tactus/core/assert.hpp>
#include <tactus/net/protocol/connection.hpp>

namespace tactus::detail {
namespace {

constexpr int number_bits = 16;

constexpr Duration ack_delay_unit = 100us;
constexpr std::int64_t max_ack_delay = 0xffff;

/// A packet counts as lost once one this much later has been acknowledged without it.
constexpr std::uint64_t reordering_allowance = 8;
constexpr float loss_smoothing = 1.0F / 128;

std::size_t header_bytes(Side sender) {
    return 1 + (sender == Side::client ? sizeof(ConnectionId) : 0) + number_bits / 8;
}

}  // namespace

void Connection::start(Side side, const SessionKeys& keys, ConnectionId id, Instant now,
                       std::uint64_t first_number) {
    side_ = side;
    id_ = id;
    received_ = acknowledged_ = PacketWindow(first_number);
    first_number_ = next_number_ = first_number;
    heard_at_ = newest_arrived_at_ = sent_at_ = acknowledged_at_ = now;
    round_trip_ = latest_round_trip_ = {};
    loss_ = 0;
    bytes_sent_ = 0;
    last_timed_ = {low_microseconds(now)};
    spilled_number_.reset();
    const bool client = side == Side::client;
    sealing_.set_key(keys.cipher, client ? keys.client_to_server : keys.server_to_client);
    opening_.set_key(keys.cipher, client ? keys.server_to_client : keys.client_to_server);
}

std::variant<OpenedPacket, DropReason> Connection::open(MutableBytes packet) const {
    const std::size_t header = header_bytes(side_ == Side::client ? Side::server : Side::client);
    if (packet.size() < header + tag_bytes) {
        return DropReason::malformed;
    }
    const auto low = load<std::uint16_t>(packet.data() + header - number_bits / 8);
    const std::uint64_t number = expand_low_bits(low, number_bits, received_.end());
    // Early in a connection the nearest number may lie before the first, and so wrap below zero.
    if (static_cast<std::int64_t>(number - first_number_) < 0 || !received_.is_fresh(number)) {
        return DropReason::replayed;
    }
    if (!opening_.open(number, packet.first(header), packet.subspan(header))) {
        return DropReason::forged;
    }

    ByteReader in(packet.subspan(header, packet.size() - header - tag_bytes));
    OpenedPacket opened{.number = number,
                        .is_newest = number >= received_.end(),
                        .ack_newest = expand_low_bits(in.u16(), number_bits, next_number_),
                        .ack_marks = in.u32(),
                        .ack_delay = in.u16() * ack_delay_unit};
    opened.frames = in.rest();
    const bool was_sent = opened.ack_newest >= first_number_ && opened.ack_newest < next_number_;
    if (!in.ok() || (opened.ack_marks != 0 && (!was_sent || (opened.ack_marks & 1) == 0))) {
        return DropReason::malformed;
    }
    return opened;
}

std::optional<Echo> Connection::accept(const OpenedPacket& packet, Instant now) {
    received_.add(packet.number);
    heard_at_ = now;
    if (packet.is_newest) {
        newest_arrived_at_ = now;
    }
    if (packet.ack_marks == 0) {
        return {};
    }
    const std::uint64_t old_end = acknowledged_.end();
    acknowledged_.add(packet.ack_newest, packet.ack_marks);
    if (acknowledged_.end() == old_end) [[likely]] {
        return {};
    }
    estimate_loss(old_end);
    return take_acknowledgement(packet, now);
}

std::optional<Echo> Connection::take_acknowledgement(const OpenedPacket& packet, Instant now) {
    acknowledged_at_ = now;
    const bool is_kept = next_number_ - packet.ack_newest <= timed_packets;
    // A spilled packet stands for those sent with it, which the peer acknowledges together.
    if (!is_kept && (!spilled_number_ || packet.ack_newest < *spilled_number_)) [[unlikely]] {
        return {};
    }
    if (packet.ack_delay == max_ack_delay * ack_delay_unit) {
        return {};
    }
    last_timed_ = is_kept ? sent_[packet.ack_newest % timed_packets] : spilled_;
    const Duration since_sent = std::uint32_t{low_microseconds(now) - last_timed_.time} * 1us;
    latest_round_trip_ = std::max<Duration>(since_sent - packet.ack_delay, 1us);
    const Duration change = latest_round_trip_ - round_trip_;
    round_trip_ += round_trip_ == Duration{} ? change : change / 8;
    if (!is_kept) [[unlikely]] {
        spilled_number_.reset();
        return {};
    }
    return Echo{now - since_sent, packet.ack_delay};
}

std::uint32_t Connection::bytes_in_flight() const {
    const std::uint64_t packets = next_number_ - acknowledged_.end();
    if (packets < timed_packets) [[likely]] {
        return bytes_sent_ - last_timed_.bytes;
    }
    const std::uint32_t kept = bytes_sent_ - sent_[next_number_ % timed_packets].bytes;
    return static_cast<std::uint32_t>(kept * packets / (timed_packets - 1));
}

Duration Connection::age_of(std::uint64_t number, Instant now) const {
    const std::uint64_t kept = next_number_ - std::min(next_number_ - number, timed_packets);
    return static_cast<std::int32_t>(low_microseconds(now) - sent_[kept % timed_packets].time) *
           1us;
}

Duration Connection::age_of_acknowledged(Instant now) const {
    return acknowledged_.empty() ? Duration{} : age_of(acknowledged_.end() - 1, now);
}

Duration Connection::most_age_of_acknowledged(Instant now) const {
    return next_number_ - acknowledged_.end() < timed_packets && !acknowledged_.empty()
               ? age_of_acknowledged(now)
               : static_cast<std::int32_t>(low_microseconds(now) - last_timed_.time) * 1us;
}

Duration Connection::age_of_unacknowledged(Instant now) const {
    return acknowledged_.end() == next_number_ ? Duration{} : age_of(acknowledged_.end(), now);
}

void Connection::estimate_loss(std::uint64_t old_end) {
    // Judge the packets that have just fallen far enough behind, as far back as marks reach.
    const std::uint64_t advance = std::min<std::uint64_t>(acknowledged_.end() - old_end, 32);
    for (std::uint64_t step = 0; step < advance; ++step) {
        const std::uint64_t behind = reordering_allowance + advance - step;
        if (behind <= acknowledged_.end() - first_number_) {
            const float lost = acknowledged_.contains(acknowledged_.end() - behind) ? 0 : 1;
            loss_ += (lost - loss_) * loss_smoothing;
        }
    }
    // Otherwise the estimate would decay into the denormal numbers, which are slow.
    loss_ = loss_ < 1e-6F ? 0 : loss_;
}

ByteWriter Connection::begin(MutableBytes buffer, Instant now) const {
    ByteWriter out(buffer.first(std::min(buffer.size(), max_datagram_bytes) - tag_bytes));
    if (side_ == Side::client) {
        out.u8(static_cast<std::uint8_t>(PacketType::client_data));
        out.u64(id_.value);
    } else {
        out.u8(static_cast<std::uint8_t>(PacketType::server_data));
    }
    out.u16(next_number_);
    out.u16(received_.end() - 1);
    out.u32(received_.bits());
    out.u16(
        std::clamp<std::int64_t>((now - newest_arrived_at_) / ack_delay_unit, 0, max_ack_delay));
    return out;
}

std::size_t Connection::seal(const ByteWriter& packet, Instant now) {
    require(packet.ok(), "a packet's frames fit it");
    const std::size_t header = header_bytes(side_);
    const MutableBytes datagram(packet.written().data(), packet.size() + tag_bytes);
    sealing_.seal(next_number_, datagram.first(header), datagram.subspan(header));
    SentPacket& record = sent_[next_number_ % timed_packets];
    if (next_number_ - acknowledged_.end() >= timed_packets) [[unlikely]] {
        if (!spilled_number_ || *spilled_number_ < acknowledged_.end()) {
            spilled_ = record;
            spilled_number_ = next_number_ - timed_packets;
        }
    }
    bytes_sent_ += static_cast<std::uint32_t>(datagram.size()) + network_header_bytes;
    record = {low_microseconds(now), bytes_sent_};
    ++next_number_;
    sent_at_ = now;
    return datagram.size();
}

}  // namespace tactus::detail
