// Real levels from other people's tools. With TACTUS_FULL_TRIALS set, each trial is 50 times as
// long.
#include <tactus/core/random.hpp>
#include <tactus/sim/geometry/character.hpp>

#include "mesh_files.hpp"

namespace tactus::detail {
namespace {

using Doubles = std::array<double, 3>;

struct KnownMesh {
    std::string file;
    std::size_t triangles;
    Box bounds;

    friend std::ostream& operator<<(std::ostream& out, const KnownMesh& mesh) {
        return out << mesh.file;
    }
};

Doubles doubles(Vec3 vector) {
    return {vector.x.to_double(), vector.y.to_double(), vector.z.to_double()};
}

Doubles minus(Doubles a, Doubles b) {
    return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}

double volume(Doubles a, Doubles b, Doubles c) {
    return a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) +
           a[2] * (b[0] * c[1] - b[1] * c[0]);
}

/// By signed volumes, which is not how the engine does it. Infinite for a miss.
double plain_time_to(const Triangle& triangle, Doubles origin, Doubles way) {
    const Doubles a = minus(doubles(triangle.a), origin);
    const Doubles b = minus(doubles(triangle.b), origin);
    const Doubles c = minus(doubles(triangle.c), origin);
    const std::array sides{volume(way, a, b), volume(way, b, c), volume(way, c, a)};
    if (std::ranges::min(sides) < 0 && std::ranges::max(sides) > 0) {
        return INFINITY;
    }
    const double time = volume(a, b, c) / (sides[0] + sides[1] + sides[2]);
    return time >= 0 ? time : INFINITY;
}

class PublicMesh : public testing::TestWithParam<KnownMesh> {
protected:
    void SetUp() override {
        if (!std::filesystem::exists(public_meshes)) {
            GTEST_SKIP() << "there are no public meshes in " << public_meshes;
        }
        level.emplace(mesh_from(public_meshes, GetParam().file));
    }

    Vec3 near_a_triangle() {
        const auto& [a, b, c] = level->triangles()[random.below(level->triangles().size())];
        return a + (b - a) / 3 + (c - a) / 3 + Vec3{0, random.between(Fixed{0.3}, Fixed{3}), 0};
    }

    Vec3 free_place() {
        for (;;) {
            if (const Vec3 feet = near_a_triangle(); !level->overlaps(Character{}.at(feet))) {
                return feet;
            }
        }
    }

    const int scale = std::getenv("TACTUS_FULL_TRIALS") != nullptr ? 50 : 1;
    std::optional<Level> level;
    Random random{17};
};

TEST_P(PublicMesh, HasItsTrianglesAndBounds) {
    EXPECT_EQ(level->triangles().size(), GetParam().triangles);
    EXPECT_TRUE(is_within(level->bounds().min, GetParam().bounds.min, 0.01));
    EXPECT_TRUE(is_within(level->bounds().max, GetParam().bounds.max, 0.01));
}

TEST_P(PublicMesh, RaysAgreeWithAPlainTestOfEveryTriangle) {
    int hits = 0;
    for (int count = 0; count < 2000 * scale; ++count) {
        const Ray ray{
            near_a_triangle(),
            direction(random.angle(), Angle::degrees(random.between(Fixed{-90}, Fixed{90}))), 3000};
        double nearest = 3000;
        for (const Triangle& triangle : level->triangles()) {
            nearest = std::min(
                nearest, plain_time_to(triangle, doubles(ray.origin), doubles(ray.direction)));
        }
        const std::optional<Contact> contact = level->raycast(ray);
        hits += contact ? 1 : 0;
        ASSERT_NEAR(contact ? contact->distance.to_double() : 3000, nearest, 0.002) << count;
    }
    EXPECT_GT(hits, 200 * scale);
}

TEST_P(PublicMesh, BotsThatRunAndJumpNeverPassThroughOrEndInside) {
    const Fixed dt = Fixed{1} / 60;
    for (int bot = 0; bot < 64; ++bot) {
        Vec3 feet = free_place();
        CharacterState state;
        Vec3 wish;
        for (int step = 0; step < 720 * scale; ++step) {
            if (random.below(40) == 0) {
                wish = direction(random.angle()) * random.between(2, 10);
                state.wants_to_crouch = random.below(5) == 0;
            }
            const bool jumps = state.is_grounded && random.below(60) == 0;
            state.velocity = {wish.x,
                              jumps ? Fixed{8} : std::max<Fixed>(state.velocity.y - dt * 20, -30),
                              wish.z};
            const Vec3 before = feet + Vec3{0, 0.6, 0};
            level->walk({}, feet, state, dt);
            const Vec3 after = feet + Vec3{0, 0.6, 0};
            level->mesh().each_near(
                enclosing({before, before}, {after, after}), [&](const Triangle& triangle) {
                    ASSERT_GT(plain_time_to(triangle, doubles(before), doubles(after - before)), 1)
                        << bot << " at step " << step;
                });
            ASSERT_FALSE(level->overlaps(Character{}.at(feet, state.is_crouched)))
                << bot << " at step " << step;
            if (feet.y < level->bounds().min.y - 5) {
                feet = free_place();
                state = {};
            }
        }
    }
}

INSTANTIATE_TEST_SUITE_P(
    Each, PublicMesh,
    testing::Values(
        KnownMesh{"dungeon.obj", 10'133, {{-25.02, 0, -90.04}, {49.31, 40.18, 8.89}}},
        KnownMesh{"nav_test.obj", 1612, {{-28.89, -4.87, -46.30}, {62.49, 17.01, 31.05}}},
        KnownMesh{"town_model.gltf", 30'477, {{-1024, -4.64, -1024}, {1024, 17.76, 1024}}},
        KnownMesh{"zdm2.glb", 58'772, {{-33.88, -11.97, -29.29}, {43.32, 23.98, 30.31}}},
        KnownMesh{"platform-large-grass.glb", 180, {{-2.6, 0, -2.6}, {2.6, 0.5, 2.6}}}));

}  // namespace
}  // namespace tactus::detail
