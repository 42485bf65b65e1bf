#include <tactus/sim/replication/snapshot/motion_encoder.hpp>

namespace tactus::detail {
namespace {

// The compiler makes these one register where the CPU has one so wide, and several elsewhere.
using Quad [[gnu::vector_size(16)]] = std::uint32_t;
using SignedQuad [[gnu::vector_size(16)]] = std::int32_t;
using WideQuad [[gnu::vector_size(32)]] = std::uint64_t;
constexpr int quad_lanes = 4;

}  // namespace

void MotionEncoder::find(const Projection& projection, SnapshotRing::Rows rows,
                         SnapshotRing::Rows baselines, std::uint64_t slots,
                         std::uint64_t teleported) {
    columns_ = projection.moving.size();
    words_ = counts_ = {};
    std::array<std::uint32_t, block_slots + quad_lanes> row_at{};
    std::array<std::uint32_t, block_slots + quad_lanes> baseline_at{};
    int count = 0;
    for (const int slot : SetBits{columns_ > 0 ? slots : 0}) {
        row_at[count] = static_cast<std::uint32_t>(slot * rows.width);
        baseline_at[count++] = static_cast<std::uint32_t>(slot * baselines.width);
    }

    for (std::size_t column = 0; column < columns_; ++column) {
        const std::size_t place = projection.moving[column];
        const int unused_bits = projection.columns[place].unused_bits();
        const auto gather = [&](const Code* first, const std::uint32_t* at) {
            return Quad(SignedQuad{first[at[0]], first[at[1]], first[at[2]], first[at[3]]});
        };
        std::array<std::uint32_t, block_slots>& differences = differences_[column];
        WideQuad sums{};
        for (int nth = 0; nth < count; nth += quad_lanes) {
            const Quad change = gather(rows.first + place, &row_at[nth]) -
                                gather(baselines.first + place, &baseline_at[nth]);
            const SignedQuad wrapped = SignedQuad(change << unused_bits) >> unused_bits;
            const Quad is_entity = Quad(SignedQuad{0, 1, 2, 3} < count - nth);
            const Quad zigzagged = ((Quad(wrapped) << 1) ^ Quad(wrapped >> 31)) & is_entity;
            std::memcpy(&differences[nth], &zigzagged, sizeof zigzagged);
            sums += __builtin_convertvector(zigzagged, WideQuad);
        }
        std::uint64_t sum = sums[0] + sums[1] + sums[2] + sums[3];
        for (const int slot : SetBits{teleported}) {
            sum -= differences[std::popcount(slots & low_mask(slot))];
        }
        orders_.fit(column, sum, count);
        append_codes(column, count);
    }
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
        const WideQuad values = __builtin_convertvector(narrow, WideQuad);
        const WideQuad quotients = values >> order;
        const WideQuad low = values - (quotients << order);
        words |= (low + low + 1) << ((quotients + counts) & 63);
        counts += quotients + 1 + order + (quotients / rice_escape << 6);
        std::memcpy(&words_[nth], &words, sizeof words);
        std::memcpy(&counts_[nth], &counts, sizeof counts);
    }
}

}  // namespace tactus::detail
