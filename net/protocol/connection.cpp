#include <tactus/core/assert.hpp>
#include <tactus/net/protocol/connection.hpp>

namespace tactus::detail {
namespace {

/// A packet counts as lost once one this much later has been acknowledged without it.
constexpr std::uint64_t reordering_allowance = 8;
constexpr float loss_smoothing = 1.0F / 128;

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
    const auto decrypted = authenticate(packet);
    if (const auto* reason = std::get_if<DropReason>(&decrypted)) {
        return *reason;
    }
    return read(std::get<AuthenticPacket>(decrypted));
}

std::optional<Echo> Connection::take_acknowledgement(std::uint64_t newest, Duration delay,
                                                     Instant now) {
    acknowledged_at_ = now;
    const bool is_kept = next_number_ - newest <= timed_packets;
    // A spilled packet stands for those sent with it, which the peer acknowledges together.
    if (!is_kept && (!spilled_number_ || newest < *spilled_number_)) [[unlikely]] {
        return {};
    }
    if (delay == max_ack_delay * ack_delay_unit) {
        return {};
    }
    last_timed_ = is_kept ? sent_[newest % timed_packets] : spilled_;
    const Duration since_sent = std::uint32_t{low_microseconds(now) - last_timed_.time} * 1us;
    latest_round_trip_ = std::max<Duration>(since_sent - delay, 1us);
    const Duration change = latest_round_trip_ - round_trip_;
    round_trip_ += round_trip_ == Duration{} ? change : change / 8;
    if (!is_kept) [[unlikely]] {
        spilled_number_.reset();
        return {};
    }
    return Echo{now - since_sent, delay};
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
