#include <tactus/net/protocol/pieces.hpp>

namespace tactus::detail {

bool SentPieces::has_arrived(const Connection& connection, std::uint64_t first_packet) const {
    std::uint64_t end = first_packet + 1;
    for (const Run& run : runs_) {
        end = run.first == first_packet ? std::max(end, run.end) : end;
    }
    for (std::uint64_t number = first_packet; number < end; ++number) {
        if (!connection.is_acknowledged(number)) {
            return false;
        }
    }
    return true;
}

bool PieceAssembler::add(std::uint64_t packet, const Piece& piece) {
    if (piece.index >= piece.count || piece.count > max_snapshot_pieces || piece.bytes.empty() ||
        packet < first_packet_ + piece.index) {
        return false;
    }
    if (packet - piece.index != first_packet_ || pieces_.empty()) {
        first_packet_ = packet - piece.index;
        pieces_.assign(piece.count, {});
    }
    if (piece.count != pieces_.size()) {
        return false;
    }
    pieces_[piece.index].assign(piece.bytes.begin(), piece.bytes.end());
    return true;
}

std::optional<Bytes> PieceAssembler::take_whole() {
    if (pieces_.empty() ||
        std::ranges::any_of(pieces_, [](const auto& piece) { return piece.empty(); })) {
        return {};
    }
    whole_.clear();
    for (const std::vector<std::uint8_t>& piece : pieces_) {
        whole_.insert(whole_.end(), piece.begin(), piece.end());
    }
    pieces_.clear();
    return whole_;
}

}  // namespace tactus::detail
