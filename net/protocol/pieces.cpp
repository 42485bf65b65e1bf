#include <utility>

#include <tactus/core/bits.hpp>
#include <tactus/net/protocol/pieces.hpp>

namespace tactus::detail {
namespace {

/// Bursts have failed if none is acknowledged this long after the round trip.
constexpr Duration burst_patience = 150ms;

/// Bursts are not tried for this long after they have failed, or a held piece was lost.
constexpr Duration holding_period = 2s;

/// After this a newer snapshot is of more use than the rest of the held one.
constexpr Duration longest_hold = 4s;

}  // namespace

Piece piece_of(Bytes frames, std::size_t packet_bytes, int index) {
    const std::size_t each = packet_bytes - piece_overhead_bytes;
    const Bytes rest = frames.subspan(index * each);
    return {.index = static_cast<std::uint8_t>(index),
            .count = static_cast<std::uint8_t>((frames.size() + each - 1) / each),
            .since_first = static_cast<std::uint8_t>(index),
            .bytes = rest.first(std::min(each, rest.size()))};
}

bool PieceSender::has_arrived(const Connection& connection, std::uint64_t first_packet) {
    if (held_.count > 0 && first_packet == held_.first_packet) {
        return held_.has_arrived;
    }
    std::uint64_t end = first_packet + 1;
    for (const Burst& burst : bursts_) {
        end = burst.first == first_packet ? std::max(end, burst.end) : end;
    }
    for (std::uint64_t number = first_packet; number < end; ++number) {
        if (!connection.is_acknowledged(number)) {
            return false;
        }
    }
    if (end > first_packet + 1) {
        bursts_began_.reset();
    }
    return true;
}

void PieceSender::note_burst(std::uint64_t first_packet, int count, Instant now) {
    bursts_[next_burst_++ % bursts_.size()] = {first_packet, first_packet + count};
    bursts_began_ = bursts_began_.value_or(now);
}

bool PieceSender::are_bursts_failing(const Connection& connection, Instant now) const {
    return now < holds_until_ ||
           (bursts_began_ && now - *bursts_began_ > connection.round_trip() + burst_patience);
}

void PieceSender::hold(Bytes frames, std::size_t packet_bytes, std::uint64_t first_packet,
                       Instant now) {
    if (std::exchange(bursts_began_, {})) {
        holds_until_ = now + holding_period;
    }
    // Once it is no longer the held one, its first packet alone must not pass for all of it.
    bursts_[next_burst_++ % bursts_.size()] = {first_packet, UINT64_MAX};
    std::ranges::copy(frames, room_.begin());
    const int count = piece_of(frames, packet_bytes, 0).count;
    held_ = {.frames = room_.first(frames.size()),
             .packet_bytes = packet_bytes,
             .since = now,
             .first_packet = first_packet,
             .count = count,
             .missing = static_cast<std::uint32_t>(low_mask(count))};
}

void PieceSender::review(const Connection& connection, Instant now) {
    for (const int index : SetBits{held_.missing & held_.sent}) {
        if (connection.is_acknowledged(held_.last_packets[index])) {
            held_.missing &= ~(1U << index);
        }
    }
    held_.has_arrived = held_.missing == 0;
    const std::uint64_t packets = connection.next_number() - held_.first_packet;
    if (now - held_.since > longest_hold || packets > UINT8_MAX - max_snapshot_pieces) {
        held_.missing = 0;
    }
}

std::optional<Piece> PieceSender::next_piece(const Connection& connection, Instant now) {
    for (const int index : SetBits{held_.missing}) {
        const bool is_sent = (held_.sent >> index & 1) != 0;
        if (is_sent && held_.last_packets[index] >= connection.acknowledged().end()) {
            continue;
        }
        if (is_sent) {
            holds_until_ = now + holding_period;
        }
        held_.sent |= 1U << index;
        held_.last_packets[index] = connection.next_number();
        Piece piece = piece_of(held_.frames, held_.packet_bytes, index);
        piece.since_first =
            static_cast<std::uint8_t>(connection.next_number() - held_.first_packet);
        return piece;
    }
    return {};
}

bool PieceAssembler::add(std::uint64_t packet, const Piece& piece) {
    if (piece.index >= piece.count || piece.count > max_snapshot_pieces || piece.bytes.empty() ||
        packet < first_packet_ + piece.since_first) {
        return false;
    }
    if (packet - piece.since_first != first_packet_ || pieces_.empty()) {
        first_packet_ = packet - piece.since_first;
        pieces_.assign(piece.count, {});
    }
    if (piece.count != pieces_.size()) {
        return false;
    }
    pieces_[piece.index].assign(piece.bytes.begin(), piece.bytes.end());
    return true;
}

std::optional<Bytes> PieceAssembler::whole() {
    if (pieces_.empty() ||
        std::ranges::any_of(pieces_, [](const auto& piece) { return piece.empty(); })) {
        return {};
    }
    whole_.clear();
    for (const std::vector<std::uint8_t>& piece : pieces_) {
        whole_.insert(whole_.end(), piece.begin(), piece.end());
    }
    return whole_;
}

}  // namespace tactus::detail
