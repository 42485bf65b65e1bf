// A feed is one reliable sequence of items for many readers: a match's step inputs, or the
// snapshots that its spectators see. It is written once into a log, and each reader has only a
// place in it.
//
// A reader gets an opening of its own (the state to start from, if it needs one), then the log from
// some point on, all in order. That is one run. Each packet also repeats a little of what is
// unacknowledged, so a single loss mostly costs no round trip.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include <tactus/core/function_ref.hpp>
#include <tactus/net/protocol/connection.hpp>

namespace tactus::detail {

/// The most that a sender has in flight, and so that a receiver keeps out of order.
inline constexpr std::uint64_t feed_window_bytes = 256 << 10;

/// The newest bytes of an endless run of items.
class FeedLog {
public:
    explicit FeedLog(std::size_t capacity)
        : bytes_(std::make_unique_for_overwrite<std::uint8_t[]>(capacity)), capacity_(capacity) {}

    void append(Bytes item);

    // Offsets count from the first byte ever written.
    std::uint64_t oldest() const { return end_ - std::min<std::uint64_t>(end_, capacity_); }
    std::uint64_t end() const { return end_; }
    std::size_t capacity() const { return capacity_; }

    void copy(std::uint64_t from, std::size_t count, ByteWriter& out) const;

private:
    void append_bytes(Bytes bytes);

    std::unique_ptr<std::uint8_t[]> bytes_;
    std::size_t capacity_;
    std::uint64_t end_ = 0;
};

/// What one packet carries of a reader's bytes.
struct FeedPiece {
    static constexpr std::size_t header_bytes = 4;

    std::uint8_t run = 0;        ///< Changes when the reader must start again, from a new opening.
    std::uint32_t position = 0;  ///< The low 24 bits.
    Bytes bytes;

    static FeedPiece read(ByteReader& in) {
        return {in.u8(), in.u24(), in.bytes(in.rest().size())};
    }
};

class FeedSender {
public:
    /// Begins a run. `opening` must stay as it is while `is_opening`; `from` is an offset in the
    /// log.
    void start(Bytes opening, std::uint64_t from);
    void stop() { is_started_ = false; }

    bool is_started() const { return is_started_; }
    bool is_opening() const { return is_started_ && settled() < opening_size(); }
    std::uint8_t run() const { return run_; }

    /// The log no longer has all that this reader lacks.
    bool is_lost(const FeedLog& log) const;

    /// Takes note of what has arrived, and of what is taken to be lost. Once a tick, before
    /// `write`. The reader waits for a lost piece, so if it `may_copy` it sends that one several
    /// times in a round trip.
    void review(const Connection& connection, Duration tick, bool may_copy, Instant now);

    /// Whether `write` would add anything that is not just a repeat. `end` is how far into the log
    /// the reader may see.
    bool has_news(std::uint64_t end) const;

    /// Fills the rest of packet `number` with a piece, which may be empty. It repeats up to
    /// `repeats` bytes that may still be on their way.
    void write(const FeedLog& log, std::uint64_t end, std::size_t repeats, std::uint64_t number,
               Instant now, ByteWriter& out);

private:
    /// Positions count the reader's own bytes: the opening's length and bytes, then the log's.
    struct Flight {
        std::uint64_t packet = 0;
        std::uint64_t repeated_from = 0;
        std::uint64_t from = 0;
        std::uint64_t to = 0;
        Instant sent_at;
        bool is_lost = false;
        bool is_resent = false;
        std::uint32_t carriers = 1;  ///< Bit n is set if packet `packet - n` carried it.

        bool has_arrived(const Connection& connection) const;
    };

    std::uint64_t opening_size() const { return sizeof(std::uint32_t) + opening_.size(); }
    std::uint64_t position_of(std::uint64_t offset) const {
        return offset - from_ + opening_size();
    }

    /// The position before which every byte has arrived.
    std::uint64_t settled() const { return flights_.empty() ? sent_ : flights_[0].from; }
    bool may_send_more() const;
    void copy(const FeedLog& log, std::uint64_t from, std::uint64_t to, ByteWriter& out) const;

    bool is_started_ = false;
    std::uint8_t run_ = 0;
    Bytes opening_;
    std::uint64_t from_ = 0;
    std::uint64_t sent_ = 0;
    /// The pieces in flight, by position. A connection remembers no more acknowledgements than
    /// this.
    List<Flight, 48> flights_;
};

class FeedReceiver {
public:
    /// Whether a sender could have sent it now.
    bool is_valid(const FeedPiece& piece) const;

    /// The piece must be valid, and from a newer packet than the last.
    void take(const FeedPiece& piece);

    /// The opening or the oldest item, once it is whole. It stays until `pop`.
    std::optional<Bytes> front() const;
    void pop();

    /// Whether the front is the opening of a new run.
    bool is_opening() const { return is_opening_; }
    std::uint8_t run() const { return run_.value_or(0); }

private:
    std::uint64_t expected(const FeedPiece& piece) const { return piece.run == run_ ? next_ : 0; }
    void extend(std::uint64_t position, Bytes bytes);

    std::optional<std::uint8_t> run_;
    bool is_opening_ = true;
    std::uint64_t next_ = 0;
    std::vector<std::uint8_t> arrived_;
    std::size_t popped_ = 0;
    std::map<std::uint64_t, std::vector<std::uint8_t>> early_;  ///< By position.
};

}  // namespace tactus::detail
