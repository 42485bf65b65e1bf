// What a level takes from a 3D file, whatever its format. Every failure is an InputError.
#pragma once

#include <filesystem>

#include <tactus/sim/geometry/level.hpp>
#include <tactus/sim/geometry/real.hpp>

namespace tactus::detail {

/// For a mesh's file, and for each buffer that it names.
inline constexpr std::size_t max_mesh_file_bytes = std::size_t{512} << 20;

/// Where a thing's own axes and origin are in its parent's space.
struct Transform {
    std::array<Real3, 3> axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    Real3 origin;

    Real3 turn(Real3 way) const { return axes[0] * way.x + axes[1] * way.y + axes[2] * way.z; }
    Real3 operator*(Real3 point) const { return origin + turn(point); }

    Transform operator*(const Transform& inner) const {
        return {{turn(inner.axes[0]), turn(inner.axes[1]), turn(inner.axes[2])},
                *this * inner.origin};
    }

    bool mirrors() const { return dot(cross(axes[0], axes[1]), axes[2]) < 0; }
};

/// Patterns for names, as a shell has them.
struct ModelChoice {
    std::vector<std::string> include;  ///< Empty: everything.
    std::vector<std::string> exclude;
    std::vector<std::string> markers;  ///< For the types of the empties that become markers.
};

/// Takes a file's nodes, and adds to a level those that are chosen.
class ModelSink {
public:
    /// A node takes both from the nodes above it.
    struct Standing {
        bool is_included = false;
        bool is_excluded = false;
    };

    ModelSink(const ModelChoice& choice, LevelSource& level);

    Standing standing_of(const std::string& name, Standing above);
    bool takes(Standing standing) const {
        return !standing.is_excluded && (standing.is_included || choice_.include.empty());
    }

    /// Refuses at once a file that is about to bring too many.
    void expect_triangles(std::size_t count) const;

    /// `corners` has three for each triangle.
    void add_triangles(const std::string& name, std::span<const Real3> corners,
                       const Transform& transform);
    void add_empty(const std::string& name, const Transform& transform);

    /// A pattern that no name has matched, which is likely a mistake.
    std::optional<std::string> unmatched(const std::vector<std::string>& patterns) const;

private:
    bool matches(const std::vector<std::string>& patterns, const std::string& name);

    const ModelChoice& choice_;
    LevelSource& level_;
    std::vector<const std::string*> matched_;
};

void read_gltf(const std::filesystem::path& path, const Transform& transform, ModelSink& sink);
void read_obj(const std::filesystem::path& path, const Transform& transform, ModelSink& sink);

}  // namespace tactus::detail
