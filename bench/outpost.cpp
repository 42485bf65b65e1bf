// scripts/bench outpost: a full match's tick against a full arena's, rays against Bullet's, and the
// memory of a level against that of a match.
//
// Bots play each match once, and a real shard then replays their packets from memory.
#include <BulletCollision/CollisionShapes/btBvhTriangleMeshShape.h>
#include <BulletCollision/CollisionShapes/btTriangleMesh.h>
#include <BulletCollision/NarrowPhaseCollision/btRaycastCallback.h>
#include <fmt/format.h>

#include <tactus/app/figures.hpp>
#include <tactus/app/simulator/rig.hpp>
#include <tactus/control/maps/level_config.hpp>
#include <tactus/control/maps/map_catalog.hpp>
#include <tactus/control/support/allocation_meter.hpp>
#include <tactus/games/arena/arena.hpp>
#include <tactus/games/outpost/outpost.hpp>
#include <tactus/net/io/system_clock.hpp>

#include "fed_shard.hpp"
#include "measurement.hpp"

namespace tactus::detail::bench {
namespace {

constexpr int rounds = 7;
constexpr double most_over_arena = 10;

/// Trucks have filled and left their bases by then.
constexpr Duration settling = 10s;
constexpr Duration window = 1s;

double median(std::vector<double> values) {
    std::ranges::sort(values);
    return values[values.size() / 2];
}

double microseconds_a_tick(Duration time) {
    return 1000 * to_milliseconds(time) / (to_seconds(window) / to_seconds(Load::tick));
}

/// True if the target is met.
bool measure_ticks(HostedMap hosted, Figures& figures) {
    hosted.settings.connection.has_lean_inputs = false;  // As in arena.
    const Tape arena = record_arena(settling + rounds * window + 1s);
    const Tape outpost = record_match(hosted, settling + rounds * window + 1s);
    FedShard baseline(arena, 1);
    FedShard shard(outpost, 1);
    baseline.run(settling);
    shard.run(settling);
    constexpr std::array phases{Phase::receive, Phase::open, Phase::simulate, Phase::capture,
                                Phase::send};
    std::array<std::vector<double>, phases.size()> by_phase;
    std::vector<double> ticks;
    std::vector<double> ratios;
    const auto time_in_phases = [&](const FedShard& timed) {
        std::array<Duration, phases.size()> times;
        std::ranges::transform(phases, times.begin(),
                               [&](Phase phase) { return timed.time_in(phase); });
        return times;
    };
    for (int round = 0; round < rounds; ++round) {
        const std::array before{time_in_phases(shard), time_in_phases(baseline)};
        shard.run(window);
        baseline.run(window);
        std::array<double, 2> whole{};
        for (std::size_t phase = 0; phase < phases.size(); ++phase) {
            by_phase[phase].push_back(
                microseconds_a_tick(time_in_phases(shard)[phase] - before[0][phase]));
            whole[0] += by_phase[phase].back();
            whole[1] += microseconds_a_tick(time_in_phases(baseline)[phase] - before[1][phase]);
        }
        ticks.push_back(whole[0]);
        ratios.push_back(whole[0] / whole[1]);
    }
    shard.verify();
    figures.heading("A full match's 50 ms: medians of interleaved rounds");
    for (std::size_t phase = 0; phase < phases.size(); ++phase) {
        figures.add(fmt::format("{}_us", phase_names[static_cast<int>(phases[phase])]),
                    median(by_phase[phase]));
    }
    figures.add("tick_us", median(ticks));
    figures.add("over_arena", median(ratios));
    figures.add("over_arena_target", most_over_arena);
    return median(ratios) <= most_over_arena;
}

struct NearestTriangle : btTriangleRaycastCallback {
    using btTriangleRaycastCallback::btTriangleRaycastCallback;

    btScalar reportHit(const btVector3& /*normal*/, btScalar share, int /*part*/,
                       int /*triangle*/) override {
        return share;
    }
};

btVector3 bullet_vector(Vec3 vector) {
    return {btScalar(vector.x.to_double()), btScalar(vector.y.to_double()),
            btScalar(vector.z.to_double())};
}

/// True if the target is met.
bool measure_rays(const Level& level, Figures& figures) {
    constexpr int ray_count = 50'000;
    btTriangleMesh triangles;
    for (const auto& [a, b, c] : level.triangles()) {
        triangles.addTriangle(bullet_vector(a), bullet_vector(b), bullet_vector(c));
    }
    btBvhTriangleMeshShape shape(&triangles, /*useQuantizedAabbCompression=*/true);

    Random random{1};
    std::vector<Ray> rays(ray_count);
    for (Ray& ray : rays) {
        const Vec3 corner = level.triangles()[random.below(level.triangles().size())].a;
        ray = {corner + Vec3{0.1, 1.6, 0.1},
               direction(random.angle(), Angle::degrees(random.between(-60, 60))), 120};
    }
    const auto rate_of = [&](int& hits, const auto& cast) {
        const Instant start = SystemClock().now();
        hits = static_cast<int>(std::ranges::count_if(rays, cast));
        return ray_count / to_seconds(SystemClock().now() - start);
    };
    std::array<std::vector<double>, 3> found;
    std::array<int, 2> hits{};
    for (int round = 0; round < rounds; ++round) {
        found[0].push_back(
            rate_of(hits[0], [&](const Ray& ray) { return level.raycast(ray).has_value(); }));
        found[1].push_back(rate_of(hits[1], [&](const Ray& ray) {
            NearestTriangle hit(bullet_vector(ray.origin), bullet_vector(ray.at(ray.range)));
            shape.performRaycast(&hit, hit.m_from, hit.m_to);
            return hit.m_hitFraction < 1;
        }));
        found[2].push_back(found[0].back() / found[1].back());
    }
    if (std::abs(hits[0] - hits[1]) > ray_count / 100) {
        throw std::runtime_error("Bullet's rays and ours do not hit alike");
    }
    figures.add("triangles", level.triangles().size());
    figures.add("rays_per_s", std::llround(median(found[0])));
    figures.add("bullet_rays_per_s", std::llround(median(found[1])));
    figures.add("rays_over_bullet", median(found[2]));
    figures.add("rays_over_bullet_target", 1.0);
    return median(found[2]) >= 1;
}

int run_outpost(bool json) {
    Figures figures;
    const std::array games{&game_type<outpost::Outpost>()};
    std::optional<AllocationMeter> meter(std::in_place);
    const HostedMap hosted = MapCatalog(TACTUS_MAPS_DIR, games).load("outpost");
    const std::int64_t level_bytes = meter->bytes();
    const auto match = std::make_unique<Match>(
        MatchPlan{.hosted = hosted, .keeps_journal = true, .is_recorded = true});
    const std::int64_t match_bytes = meter->bytes() - level_bytes;
    meter.reset();

    const bool is_cheap = measure_ticks(hosted, figures);
    figures.heading("Memory that is allocated");
    figures.add("bytes_for_the_map", level_bytes);
    figures.add("bytes_for_each_match", match_bytes);

    // The public level is not ours to ship. Without it, outpost's own will do.
    const std::filesystem::path zdm2 = TACTUS_PUBLIC_MESHES "/zdm2.glb";
    std::optional<Level> level;
    if (std::filesystem::exists(zdm2)) {
        level.emplace(read_level(ConfigTable::parse("meshes = [{ file = 'zdm2.glb' }]",
                                                    zdm2.parent_path() / "map.toml")));
    }
    figures.heading("Rays");
    figures.add("mesh", std::string(level ? "zdm2.glb" : "outpost.glb"));
    const bool is_fast = measure_rays(level ? *level : hosted.map->level(), figures);
    figures.print(json);
    return is_cheap && is_fast ? 0 : 1;
}

}  // namespace
}  // namespace tactus::detail::bench

int main(int argc, char** argv) {
    return tactus::detail::bench::run_main(argc, argv, tactus::detail::bench::run_outpost);
}
