#include <tactus/core/bits.hpp>
#include <tactus/net/protocol/feed.hpp>

namespace tactus::detail {
namespace {

constexpr int position_bits = 24;

/// Left unused, so that a lost piece fits a later packet with a few more transport frames.
constexpr std::size_t slack_bytes = 16;

/// No more are repeated, so that late acknowledgements do not make packets larger.
constexpr std::size_t repeated_pieces = 8;

/// In each round trip.
constexpr int copies_of_a_lost_piece = 4;

/// A server that sends more than this without ending an item is taken to be broken.
constexpr std::size_t most_unread_bytes = std::size_t{64} << 20;
constexpr std::size_t most_early_pieces = 4096;

}  // namespace

void FeedLog::append(Bytes item) {
    std::array<std::uint8_t, 5> buffer;
    ByteWriter length(buffer);
    length.varint(static_cast<std::uint32_t>(item.size()));
    append_bytes(length.written());
    append_bytes(item);
}

void FeedLog::append_bytes(Bytes bytes) {
    while (!bytes.empty()) {
        const std::size_t place = end_ % capacity_;
        const std::size_t count = std::min(bytes.size(), capacity_ - place);
        std::memcpy(&bytes_[place], bytes.data(), count);
        bytes = bytes.subspan(count);
        end_ += count;
    }
}

void FeedLog::copy(std::uint64_t from, std::size_t count, ByteWriter& out) const {
    const std::size_t place = from % capacity_;
    const std::size_t before_the_wrap = std::min(count, capacity_ - place);
    out.bytes({&bytes_[place], before_the_wrap});
    out.bytes({&bytes_[0], count - before_the_wrap});
}

void FeedSender::start(Bytes opening, std::uint64_t from) {
    is_started_ = true;
    ++run_;
    opening_ = opening;
    from_ = from;
    sent_ = 0;
    flights_.count = 0;
}

bool FeedSender::is_lost(const FeedLog& log) const {
    return is_started_ &&
           std::max(settled(), opening_size()) - opening_size() + from_ < log.oldest();
}

bool FeedSender::Flight::has_arrived(const Connection& connection) const {
    for (const int back : SetBits{carriers}) {
        if (connection.is_acknowledged(packet - back)) {
            return true;
        }
    }
    return false;
}

void FeedSender::review(const Connection& connection, Duration tick, bool may_copy, Instant now) {
    // From the newest, since a packet that arrived makes up for those that it repeated.
    std::uint64_t covered_from = UINT64_MAX;
    for (std::size_t index = flights_.size(); index-- > 0;) {
        Flight& flight = flights_[index];
        const bool has_arrived = flight.has_arrived(connection);
        if (has_arrived || flight.from >= covered_from) {
            covered_from =
                std::min(covered_from, has_arrived ? flight.repeated_from : covered_from);
            flights_.erase(index);
        } else {
            // A client that has nothing else to say acknowledges within 25 ms.
            const Duration patience = connection.round_trip() * 5 / 4 + tick + 30ms;
            const int copies = flight.is_resent && may_copy ? copies_of_a_lost_piece : 1;
            flight.is_lost = now - flight.sent_at > patience / copies;
        }
    }
}

bool FeedSender::may_send_more() const {
    return flights_.size() < flights_.items.size() &&
           sent_ - settled() + max_datagram_bytes <= feed_window_bytes;
}

bool FeedSender::has_news(std::uint64_t end) const {
    return is_started_ && (std::ranges::any_of(flights_, &Flight::is_lost) ||
                           (sent_ < position_of(end) && may_send_more()));
}

void FeedSender::write(const FeedLog& log, std::uint64_t end, std::size_t repeats,
                       std::uint64_t number, Instant now, ByteWriter& out) {
    const std::size_t room = out.room() - FeedPiece::header_bytes;
    Flight piece{number, sent_, sent_, sent_, now};
    Flight* lost = std::ranges::find_if(flights_, [&](const Flight& flight) {
        return flight.is_lost && flight.to - flight.from <= room;
    });
    if (!is_started_) {
        piece = {};
    } else if (lost != flights_.end()) {
        // An outage loses many small pieces in a row, and one packet can carry them all.
        std::uint64_t to = lost->to;
        for (Flight* next = lost + 1; next != flights_.end() && next->is_lost && next->from == to &&
                                      next->to - lost->from <= room - slack_bytes;) {
            to = next->to;
            flights_.erase(next - flights_.begin());
        }
        const bool is_same = to == lost->to && number - lost->packet < 32;
        const std::uint32_t earlier = is_same ? lost->carriers << (number - lost->packet) : 0;
        piece = *lost = {number, lost->from, lost->from, to, now, false, true, earlier | 1};
    } else {
        piece.to = may_send_more() ? std::min(position_of(end), sent_ + room - slack_bytes) : sent_;
        const std::uint64_t spare =
            std::min<std::uint64_t>(room - (piece.to - piece.from), repeats);
        const std::uint64_t oldest = flights_.size() > repeated_pieces
                                         ? flights_[flights_.size() - repeated_pieces].from
                                         : settled();
        piece.repeated_from = sent_ - std::min(spare, sent_ - oldest);
        if (piece.to > sent_) {
            flights_.push_back(piece);
            sent_ = piece.to;
        }
    }
    out.u8(run_);
    out.u24(piece.repeated_from);
    copy(log, piece.repeated_from, piece.to, out);
}

void FeedSender::copy(const FeedLog& log, std::uint64_t from, std::uint64_t to,
                      ByteWriter& out) const {
    const auto length =
        std::bit_cast<std::array<std::uint8_t, 4>>(static_cast<std::uint32_t>(opening_.size()));
    std::uint64_t start = 0;
    for (const Bytes part : {Bytes(length), opening_}) {
        if (from < to && from < start + part.size()) {
            const std::size_t count = std::min<std::uint64_t>(to, start + part.size()) - from;
            out.bytes(part.subspan(from - start, count));
            from += count;
        }
        start += part.size();
    }
    if (from < to) {
        log.copy(from - start + from_, to - from, out);
    }
}

bool FeedReceiver::is_valid(const FeedPiece& piece) const {
    const std::uint64_t next = expected(piece);
    const auto position =
        static_cast<std::int64_t>(expand_low_bits(piece.position, position_bits, next));
    return piece.bytes.empty() ||
           (position >= 0 && static_cast<std::uint64_t>(position) <= next + feed_window_bytes &&
            arrived_.size() < most_unread_bytes &&
            (early_.size() < most_early_pieces || static_cast<std::uint64_t>(position) <= next));
}

void FeedReceiver::take(const FeedPiece& piece) {
    if (piece.bytes.empty()) {
        return;
    }
    if (piece.run != run_) {
        *this = {};
        run_ = piece.run;
    }
    arrived_.erase(arrived_.begin(),
                   arrived_.begin() + static_cast<std::ptrdiff_t>(std::exchange(popped_, 0)));
    const std::uint64_t position = expand_low_bits(piece.position, position_bits, next_);
    if (position > next_) {
        if (std::vector<std::uint8_t>& kept = early_[position]; kept.size() < piece.bytes.size()) {
            kept.assign(piece.bytes.begin(), piece.bytes.end());
        }
        return;
    }
    extend(position, piece.bytes);
    for (; !early_.empty() && early_.begin()->first <= next_; early_.erase(early_.begin())) {
        extend(early_.begin()->first, early_.begin()->second);
    }
}

void FeedReceiver::extend(std::uint64_t position, Bytes bytes) {
    const Bytes fresh = bytes.subspan(std::min<std::uint64_t>(next_ - position, bytes.size()));
    arrived_.insert(arrived_.end(), fresh.begin(), fresh.end());
    next_ += fresh.size();
}

std::optional<Bytes> FeedReceiver::front() const {
    ByteReader in(Bytes(arrived_).subspan(popped_));
    const Bytes item = in.bytes(is_opening_ ? in.u32() : in.varint());
    return in.ok() ? std::optional(item) : std::nullopt;
}

void FeedReceiver::pop() {
    ByteReader in(Bytes(arrived_).subspan(popped_));
    in.bytes(std::exchange(is_opening_, false) ? in.u32() : in.varint());
    popped_ = arrived_.size() - in.rest().size();
}

}  // namespace tactus::detail
