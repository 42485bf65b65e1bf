#include <gtest/gtest.h>

#include <tactus/core/lanes.hpp>
#include <tactus/core/plain_lanes.hpp>

namespace tactus::detail {
namespace {

using PlainQuad = PlainLanes<std::uint32_t>;
using PlainSignedQuad = PlainLanes<std::int32_t>;
using PlainWideQuad = PlainLanes<std::uint64_t>;

static_assert(sizeof(PlainQuad) == sizeof(Quad) && sizeof(PlainWideQuad) == sizeof(WideQuad));

/// Every lane of every operator's result, for one family of types.
template <class Unsigned, class Signed>
std::vector<std::int64_t> results_of(const std::array<std::uint32_t, 8>& numbers, int bits) {
    std::vector<std::int64_t> results;
    const auto keep = [&](const auto&... quads) {
        (results.insert(results.end(), {quads[0], quads[1], quads[2], quads[3]}), ...);
    };
    const auto a = load<Unsigned>(numbers.data());
    const auto b = load<Unsigned>(numbers.data() + 4);
    keep(a + b, a - b, a & b, a | b, a ^ b, a / 7, a << bits, a >> bits, a << (b & 31));
    keep(a == b, a != b, a<b, a> b, a <= b, a >= b, a > numbers[5], Unsigned(a != b));
    const auto c = Signed(a);
    const auto d = Signed(b);
    keep(c, c >> bits, c & (c < 0), c<d, c> d, c <= d, c >= d, Unsigned(c >> 31), Signed{});
    return results;
}

TEST(PlainLanes, GiveWhatTheCompilersVectorsGive) {
    constexpr std::array<std::uint32_t, 5> edges{0, 1, 0x7fffffff, 0x80000000, 0xffffffff};
    std::uint32_t state = 1;
    const auto next = [&] { return state = state * 1664525 + 1013904223; };
    for (int round = 0; round < 512; ++round) {
        std::array<std::uint32_t, 8> numbers;
        for (std::uint32_t& number : numbers) {
            number = next() >> 31 == 0 ? edges[(next() >> 16) % edges.size()] : next();
        }
        ASSERT_EQ((results_of<PlainQuad, PlainSignedQuad>(numbers, round % 32)),
                  (results_of<Quad, SignedQuad>(numbers, round % 32)));
    }
}

TEST(PlainLanes, ShuffleFromBothAndWidenWithoutASign) {
    const PlainQuad mixed = PlainQuad::shuffle({1, 2, 3, ~0U}, {5, 6, 7, 8}, 3, 4, 0, 7);
    EXPECT_EQ((PlainWideQuad(mixed) << 8).lanes,
              (std::array<std::uint64_t, 4>{0xffffffff00, 0x500, 0x100, 0x800}));
}

}  // namespace
}  // namespace tactus::detail
