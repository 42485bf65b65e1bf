// A match's hash chain. Each link covers the one before it, the landmarks since, and the whole
// world, so no part of the past can be changed without changing every later link.
#pragma once

#include <tactus/core/limits.hpp>
#include <tactus/core/time.hpp>
#include <tactus/net/protocol/crypto.hpp>

namespace tactus::detail {

struct Chain {
    static constexpr std::size_t saved_bytes = 2 * sizeof(Digest);

    Digest head{};       ///< The last link; zeros before the first.
    Digest landmarks{};  ///< A hash of the landmarks since; zeros if there were none.

    /// Whether a link falls after this step. Others are made when a match starts, moves and ends.
    static constexpr bool is_due(Step step, StepRate rate) {
        return step.number % (link_seconds * rate.per_second) == 0;
    }

    void add_landmark(Bytes entry) { landmarks = sha256({landmarks, entry}); }

    void add_link(Bytes saved_world) {
        *this = {sha256({bytes_of("tactus link"), head, landmarks, saved_world})};
    }

    /// What the game's `fate` hook is seeded with.
    std::uint64_t fate() const { return load<std::uint64_t>(head.data()); }

    void save(ByteWriter& out) const {
        out.bytes(head);
        out.bytes(landmarks);
    }

    static Chain read(ByteReader& in) {
        return {in.array<sizeof(Digest)>(), in.array<sizeof(Digest)>()};
    }

    friend bool operator==(const Chain&, const Chain&) = default;
};

}  // namespace tactus::detail
