// Declarations, and the encoding of inputs, events, commands and rules that follows from them.
#include <cmath>
#include <set>

#include <gtest/gtest.h>

#include "core/hex.hpp"
#include "sim/sampler.hpp"

namespace tactus::detail {
namespace {

enum class Mood : std::int8_t { grim = -1, glad = 1 };

struct Everything {
    bool flag = false;
    Mood mood = Mood::glad;
    std::uint16_t small = 0;
    int whole = 0;
    std::uint32_t mask = 0;
    std::int64_t wide = 0;
    float real = 0;
    Angle angle;
    Vec3 vector;
    Step step;
    Seat seat;
    EntityId entity;
    std::array<sampler::Item, 2> pair{};
    List<Text<3>, 3> words;
    Text<8> text = "default";

    static void describe(Fields<Everything>& fields) {
        fields.add("flag", &Everything::flag);
        fields.add("mood", &Everything::mood);
        fields.add("small", &Everything::small);
        fields.add("whole", &Everything::whole);
        fields.add("mask", &Everything::mask);
        fields.add("wide", &Everything::wide);
        fields.add("real", &Everything::real);
        fields.add("angle", &Everything::angle);
        fields.add("vector", &Everything::vector);
        fields.add("step", &Everything::step);
        fields.add("seat", &Everything::seat);
        fields.add("entity", &Everything::entity);
        fields.add("pair", &Everything::pair);
        fields.add("words", &Everything::words);
        fields.add("text", &Everything::text);
    }

    friend bool operator==(const Everything&, const Everything&) = default;
};

template <class T>
MessageType type_for() {
    return {detail::layout_of<T>("sample"), Precision::declared, max_message_bytes};
}

template <class T>
ByteVector encoding_of(const T& value) {
    return written_by([&](ByteWriter& out) { type_for<T>().encode(&value, out); });
}

template <class T>
std::optional<T> decoded_as(const ByteVector& bytes) {
    T value;
    ByteReader in(bytes);
    type_for<T>().decode(in, &value);
    return in.finished() ? std::optional(value) : std::nullopt;
}

TEST(Schema, EveryFieldTypeComesBackExactlyAtItsExtremes) {
    const Everything extreme{true,
                             Mood::grim,
                             UINT16_MAX,
                             INT32_MIN,
                             UINT32_MAX,
                             INT64_MIN + 1,
                             -1e-30F,
                             Angle::from_raw(INT16_MAX),
                             {Fixed::from_raw(INT32_MAX), Fixed::from_raw(INT32_MIN), 0.1},
                             {std::int64_t{1} << 40},
                             {5},
                             {65535, 65535},
                             {{{9, -5}, {0, 500}}},
                             {2, {"€", "a"}},
                             "x"};
    EXPECT_TRUE(decoded_as<Everything>(encoding_of(extreme)) == extreme);
    EXPECT_TRUE(decoded_as<Everything>(encoding_of(Everything{})) == Everything{});
}

TEST(Schema, AFieldTakesOnlyTheBitsOfItsRangeAndAListOnlyItsElements) {
    EXPECT_EQ(to_hex(encoding_of(sampler::Item{9, 500})), "991f");
    EXPECT_EQ(to_hex(encoding_of(sampler::Pack{{1, 2}, {1, {sampler::Item{3, -5}}}})),
              "010002800d00");
    EXPECT_EQ(type_for<sampler::Pack>().max_bytes(), 8U);
}

TEST(Schema, ValuesAreRoundedAndClampedOnTheWayOut) {
    const auto sent = [](const sampler::Input& input) {
        return decoded_as<sampler::Input>(encoding_of(input)).value();
    };
    EXPECT_EQ(sent({.walk = 0.3}).walk, Fixed{0.25});
    EXPECT_EQ(sent({.walk = -7}).walk, Fixed{-1});
    EXPECT_EQ(sent({.lean = INFINITY}).lean, 1);
    EXPECT_EQ(sent({.lean = NAN}).lean, 0);
}

TEST(Schema, AValueOutsideItsRangeIsRefusedOnTheWayIn) {
    EXPECT_FALSE(decoded_as<sampler::Item>(from_hex("0a00")));
    EXPECT_FALSE(decoded_as<sampler::Item>(from_hex("a01f")));
    EXPECT_FALSE(decoded_as<sampler::Pack>(from_hex("0000000003000000")));
}

TEST(Schema, AFloatOutsideItsRangeOrNotANumberIsRefusedOnTheWayIn) {
    const auto is_accepted = [](float lean) {
        const ByteVector bytes = written_by([&](ByteWriter& out) {
            BitWriter bits(out);
            bits.bits(0, 5 + 16);
            bits.bits(std::bit_cast<std::uint32_t>(lean) ^ 0x80000000, 32);
            bits.bits(0, 1);
            bits.align();
        });
        return decoded_as<sampler::Input>(bytes).has_value();
    };
    EXPECT_TRUE(is_accepted(-1));
    EXPECT_FALSE(is_accepted(1.001F));
    EXPECT_FALSE(is_accepted(NAN));
}

TEST(Schema, AMessageMustHaveAKnownTypeAndItsExactLength) {
    const auto type_in = [](const char* hex) {
        sampler::Say room;
        return decode_message(sampler::game().commands, from_hex(hex), &room);
    };
    EXPECT_EQ(type_in("01010002800d00"), 1);
    EXPECT_FALSE(type_in("01010002800d"));
    EXPECT_FALSE(type_in("01010002800d0000"));
    EXPECT_FALSE(type_in("02"));
}

TEST(Schema, PressesMergeAndReleaseWithoutTouchingHeldControls) {
    const MessageType& type = sampler::game().input;
    const sampler::Input tap{.walk = -1, .fire = true};
    sampler::Input held{.walk = 1};
    EXPECT_TRUE(type.merge_presses(&tap, &held));
    EXPECT_TRUE(type.has_press(&held));
    type.release_presses(&held);
    EXPECT_FALSE(held.fire);
    EXPECT_EQ(held.walk, Fixed{1});
}

/// A struct that each test declares in its own way.
struct Draft {
    static inline void (*describe)(Fields<Draft>&) = nullptr;

    std::int8_t count = 0;
    float real = 0;
};

Layout layout_declared(void (*describe)(Fields<Draft>&)) {
    Draft::describe = describe;
    return detail::layout_of<Draft>("draft");
}

/// `Options` is handed the options of the float.
template <auto Options>
Layout layout_with() {
    return layout_declared([](Fields<Draft>& fields) {
        fields.add("count", &Draft::count);
        Options(fields.add("real", &Draft::real));
    });
}

TEST(Schema, AnyChangeOfOptionChangesTheBuildId) {
    std::set<std::uint64_t> hashes;
    for (const Layout& layout :
         {layout_with<[](FieldOptions) {}>(),
          layout_with<[](FieldOptions real) { real.range(0, 1); }>(),
          layout_with<[](FieldOptions real) { real.range(0, 1).precision(0.5); }>(),
          layout_with<[](FieldOptions real) { real.audience(Audience::team); }>(),
          layout_with<[](FieldOptions real) { real.blended(); }>(),
          layout_with<[](FieldOptions real) { real.rewound(); }>(),
          layout_with<[](FieldOptions real) { real.press(); }>()}) {
        Hasher hasher;
        layout.add_to(hasher);
        EXPECT_TRUE(hashes.insert(hasher.value()).second);
    }
}

TEST(SchemaDeathTest, AMemberLeftOutOrNamedTwiceIsToldInPlainWords) {
    const auto forgetful = [](Fields<Draft>& fields) { fields.add("count", &Draft::count); };
    const auto repetitive = [](Fields<Draft>& fields) {
        fields.add("count", &Draft::count);
        fields.add("real", &Draft::count);
    };
    EXPECT_DEATH(layout_declared(forgetful), "'draft' is wrong: it has 2 members, but .* names 1");
    EXPECT_DEATH(layout_declared(repetitive), "'real' repeats a name or a member");
}

TEST(SchemaDeathTest, AnImpossibleOptionIsToldInPlainWords) {
    constexpr auto backwards = [](FieldOptions real) { real.range(1, 0); };
    constexpr auto unbounded = [](FieldOptions real) { real.precision(0.1); };
    constexpr auto half_turn = [](FieldOptions real) { real.range(0, 180).blended_as_angle(); };
    EXPECT_DEATH(layout_with<backwards>(), "field 'real' has a range that is empty");
    EXPECT_DEATH(layout_with<unbounded>(), "needs range.. before precision");
    EXPECT_DEATH(layout_with<half_turn>(), "a range of 360 degrees");
}

TEST(SchemaDeathTest, AnImpossibleKindOrMessageIsToldInPlainWords) {
    const Layout plain = layout_with<[](FieldOptions) {}>();
    const Layout hidden =
        layout_with<[](FieldOptions real) { real.rewound().audience(Audience::owner); }>();
    const EntityKind one{.capacity = 1};
    const auto shapes = [](const void*, Hitboxes&) {};
    EXPECT_DEATH(Kind({}, plain, nullptr), "set one of capacity and per_seat");
    EXPECT_DEATH(Kind(one, hidden, nullptr), "'real' is rewound, so everyone must see it");
    EXPECT_DEATH(Kind(one, plain, shapes), "mark the fields that its hitboxes use");
    EXPECT_DEATH(MessageType(plain, Precision::declared, 4), "take 5 bytes .* the limit is 4");
}

}  // namespace
}  // namespace tactus::detail
