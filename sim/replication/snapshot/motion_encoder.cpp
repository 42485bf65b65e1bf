#include <tactus/core/lanes.hpp>
#include <tactus/sim/replication/snapshot/motion_encoder.hpp>

namespace tactus::detail {

void MotionEncoder::find(const Projection& projection, SnapshotRing::Rows rows,
                         SnapshotRing::Rows baselines, std::uint64_t slots,
                         std::uint64_t teleported) {
    columns_ = projection.moving.size();
    const int count = std::popcount(slots);
    const int padded = (count + quad_lanes - 1) / quad_lanes * quad_lanes;
    std::fill_n(words_.begin(), padded, 0);
    std::fill_n(counts_.begin(), padded, 0);

    // Moving columns mostly lie side by side, so they are subtracted along the rows, four at a
    // time.
    for (std::size_t first = 0; first < columns_;) {
        const std::size_t start =
            std::min<std::size_t>(projection.moving[first], projection.columns.size() - quad_lanes);
        std::array<Quad, block_slots> changes;
        Quad* next = changes.data();
        for (const int slot : SetBits{slots}) {
            *next++ = load_quad(rows[slot] + start) - load_quad(baselines[slot] + start);
        }
        std::fill(next, changes.data() + padded, Quad{});
        std::array<std::array<Quad, block_slots / quad_lanes>, quad_lanes> by_column;
        for (int group = 0; group < padded / quad_lanes; ++group) {
            const std::array<Quad, quad_lanes> turned = transposed(&changes[group * quad_lanes]);
            by_column[0][group] = turned[0];
            by_column[1][group] = turned[1];
            by_column[2][group] = turned[2];
            by_column[3][group] = turned[3];
        }
        for (; first < columns_ && projection.moving[first] < start + quad_lanes; ++first) {
            const std::size_t place = projection.moving[first];
            std::uint64_t sum =
                take_column(first, std::span(by_column[place - start]).first(padded / quad_lanes),
                            projection.columns[place].unused_bits());
            for (const int slot : SetBits{teleported}) {
                sum -= differences_[first][std::popcount(slots & low_mask(slot))];
            }
            orders_.fit(first, sum, count);
            append_codes(first, count);
        }
    }
}

std::uint64_t MotionEncoder::take_column(std::size_t column, std::span<const Quad> changes,
                                         int unused_bits) {
    std::uint32_t* out = differences_[column].data();
    WideQuad sums{};
    for (const Quad change : changes) {
        const SignedQuad wrapped = SignedQuad(change << unused_bits) >> unused_bits;
        const Quad zigzagged = (Quad(wrapped) << 1) ^ Quad(wrapped >> 31);
        std::memcpy(std::exchange(out, out + quad_lanes), &zigzagged, sizeof zigzagged);
        sums += TACTUS_WIDEN(zigzagged);
    }
    return sums[0] + sums[1] + sums[2] + sums[3];
}

/// As `rice_code`, without its escape.
void MotionEncoder::append_codes(std::size_t column, int count) {
    const unsigned order = orders_[column];
    for (int nth = 0; nth < count; nth += quad_lanes) {
        Quad narrow;
        WideQuad words;
        WideQuad counts;
        std::memcpy(&narrow, &differences_[column][nth], sizeof narrow);
        std::memcpy(&words, &words_[nth], sizeof words);
        std::memcpy(&counts, &counts_[nth], sizeof counts);
        const WideQuad values = TACTUS_WIDEN(narrow);
        const WideQuad quotients = values >> order;
        const WideQuad low = values - (quotients << order);
        words |= (low + low + 1) << ((quotients + counts) & 63);
        counts += quotients + 1 + order + (quotients / rice_escape << 6);
        std::memcpy(&words_[nth], &words, sizeof words);
        std::memcpy(&counts_[nth], &counts, sizeof counts);
    }
}

}  // namespace tactus::detail
