#include <map>

#include <tactus/core/bits.hpp>
#include <tactus/sim/geometry/mesh.hpp>
#include <tactus/sim/geometry/real.hpp>

namespace tactus::detail {
namespace {

/// Raw values, which doubles hold exactly, and need no scaling.
Real3 raw_of(Vec3 vector) {
    return {static_cast<double>(vector.x.raw()), static_cast<double>(vector.y.raw()),
            static_cast<double>(vector.z.raw())};
}

/// The points `start + way * time`, up to the nearest hit so far.
class RayWalk {
public:
    RayWalk(Real3 start, Real3 way, double limit) : start_(start), way_(way), limit_(limit) {
        for (int axis = 0; axis < 3; ++axis) {
            inverse_[axis] = way[axis] == 0 ? 1e30 : 1 / way[axis];
        }
    }

    double limit() const { return limit_; }

    std::optional<std::uint32_t> through(const TriangleMesh& mesh) {
        struct Waiting {
            std::uint32_t node;
            double enters;
        };
        const std::span nodes = mesh.tree().nodes();
        std::optional<std::uint32_t> nearest;
        std::array<Waiting, BoxTree::max_depth + 1> waiting;
        waiting[0] = {0, 0};
        for (int count = nodes.empty() ? 0 : 1; count > 0;) {
            const auto [index, enters] = waiting[--count];
            if (enters > limit_) {
                continue;
            }
            const BoxTree::Node& node = nodes[index];
            if (node.count == 0) {
                Waiting near{node.first, time_to(nodes[node.first].bounds)};
                Waiting far{node.first + 1, time_to(nodes[node.first + 1].bounds)};
                if (far.enters < near.enters) {
                    std::swap(near, far);
                }
                waiting[count] = far;
                count += far.enters <= limit_ ? 1 : 0;
                waiting[count++] = near;
            }
            for (std::uint32_t place = node.first; place < node.first + node.count; ++place) {
                nearest = stop_at(mesh.triangles()[place]) ? place : nearest;
            }
        }
        return nearest;
    }

private:
    double time_to(const Box& box) const {
        // Half a raw unit larger, so that a ray along a face is inside it.
        const Real3 low = raw_of(box.min) - start_ - Real3{0.5, 0.5, 0.5};
        const Real3 high = raw_of(box.max) - start_ + Real3{0.5, 0.5, 0.5};
        const Real3 first{low.x * inverse_.x, low.y * inverse_.y, low.z * inverse_.z};
        const Real3 second{high.x * inverse_.x, high.y * inverse_.y, high.z * inverse_.z};
        const double enters =
            std::max(std::max(std::min(first.x, second.x), std::min(first.y, second.y)),
                     std::max(std::min(first.z, second.z), 0.0));
        const double leaves =
            std::min(std::min(std::max(first.x, second.x), std::max(first.y, second.y)),
                     std::max(first.z, second.z));
        return enters <= leaves ? enters : 1e300;
    }

    /// Möller and Trumbore's test. A triangle reaches a hair past its edges, so that no ray slips
    /// between two.
    bool stop_at(const Triangle& triangle) {
        constexpr double hair = 1e-9;
        const Real3 corner = raw_of(triangle.a);
        const Real3 first = raw_of(triangle.b) - corner;
        const Real3 second = raw_of(triangle.c) - corner;
        const Real3 across = cross(way_, second);
        const double determinant = dot(first, across);
        const double size = std::abs(determinant);
        const Real3 offset = determinant < 0 ? corner - start_ : start_ - corner;
        const double u = dot(offset, across);
        if (size == 0 || u < -hair * size || u > size + hair * size) {
            return false;
        }
        const Real3 normal = cross(offset, first);
        const double v = dot(way_, normal);
        if (v < -hair * size || u + v > size + hair * size) {
            return false;
        }
        const double time = dot(second, normal) / size;
        if (time < 0 || time > limit_) {
            return false;
        }
        limit_ = time;
        return true;
    }

    Real3 start_;
    Real3 way_;
    Real3 inverse_;
    double limit_;
};

void add_faces(const Box& box, std::vector<Triangle>& triangles) {
    for (int face = 0; face < 6; ++face) {
        const int axis = face / 2;
        const bool is_high = face % 2 == 1;
        const int first = (axis + (is_high ? 1 : 2)) % 3;
        const int second = 3 - axis - first;
        std::array<Vec3, 4> corners{box.min, box.min, box.min, box.min};
        for (int index = 0; index < 4; ++index) {
            corners[index][axis] = (is_high ? box.max : box.min)[axis];
            corners[index][first] = (index == 1 || index == 2 ? box.max : box.min)[first];
            corners[index][second] = (index >= 2 ? box.max : box.min)[second];
        }
        triangles.push_back({corners[0], corners[1], corners[2]});
        triangles.push_back({corners[0], corners[2], corners[3]});
    }
}

}  // namespace

TriangleMesh::TriangleMesh(std::span<const Triangle> triangles) {
    std::vector<Box> boxes;
    boxes.reserve(triangles.size());
    for (const Triangle& triangle : triangles) {
        boxes.push_back(bounds_of(triangle));
    }
    std::vector<std::uint32_t> order;
    tree_ = BoxTree(boxes, order);
    triangles_.reserve(order.size());
    for (const std::uint32_t index : order) {
        triangles_.push_back(triangles[index]);
    }
}

std::optional<TriangleMesh::Hit> TriangleMesh::raycast(const Ray& ray) const {
    RayWalk walk(raw_of(ray.origin), raw_of(ray.direction), ray.range.to_double());
    const std::optional<std::uint32_t> triangle = walk.through(*this);
    return triangle ? std::optional(Hit{Fixed::from_double(walk.limit()), *triangle})
                    : std::nullopt;
}

bool TriangleMesh::is_between(Vec3 from, Vec3 to) const {
    // A point that lies on a surface can be seen from in front of it.
    const Real3 whole = raw_of(to) - raw_of(from);
    const Real3 way = whole.unit();
    constexpr double margin = 0.001 * Fixed::one;
    return RayWalk(raw_of(from) + way * margin, way, length(whole) - 2 * margin)
        .through(*this)
        .has_value();
}

Vec3 normal_of(const Triangle& triangle) {
    const Real3 corner = raw_of(triangle.a);
    return cross(raw_of(triangle.b) - corner, raw_of(triangle.c) - corner).unit().to_fixed();
}

std::vector<Triangle> with_faces_of(std::span<const Box> solids,
                                    std::span<const Triangle> triangles) {
    std::vector<Triangle> all(triangles.begin(), triangles.end());
    for (const Box& solid : solids) {
        add_faces(solid, all);
    }
    return all;
}

void write_next_point(Vec3 point, Vec3& last, ByteWriter& out) {
    for (int axis = 0; axis < 3; ++axis) {
        out.varint(zigzag(static_cast<std::int32_t>(point[axis].raw() - last[axis].raw())));
    }
    last = point;
}

Vec3 read_next_point(ByteReader& in, Vec3& last, Fixed extent) {
    for (int axis = 0; axis < 3; ++axis) {
        last[axis] = Fixed::from_raw(last[axis].raw() + unzigzag(in.varint()));
        if (last[axis] < -extent || last[axis] > extent) {
            in.fail();
        }
    }
    return last;
}

void write_triangles(std::span<const Triangle> triangles, ByteWriter& out) {
    out.varint(static_cast<std::uint32_t>(triangles.size()));
    std::map<std::array<Fixed, 3>, std::size_t> numbers;
    Vec3 last;
    for (const Triangle& triangle : triangles) {
        for (const Vec3 corner : {triangle.a, triangle.b, triangle.c}) {
            const auto [known, is_new] =
                numbers.try_emplace({corner.x, corner.y, corner.z}, numbers.size());
            out.varint(is_new ? 0 : static_cast<std::uint32_t>(numbers.size() - known->second));
            if (is_new) {
                write_next_point(corner, last, out);
            }
        }
    }
}

std::vector<Triangle> read_triangles(ByteReader& in, Fixed extent) {
    const std::size_t count = in.varint();
    if (count > max_triangles || 3 * count > in.rest().size()) {
        in.fail();
        return {};
    }
    std::vector<Vec3> corners;
    Vec3 last;
    const auto read_corner = [&] {
        const std::size_t back = in.varint();
        if (back > corners.size()) {
            in.fail();
            return last;
        }
        return back > 0 ? corners[corners.size() - back]
                        : corners.emplace_back(read_next_point(in, last, extent));
    };
    std::vector<Triangle> triangles(count);
    for (Triangle& triangle : triangles) {
        triangle = {read_corner(), read_corner(), read_corner()};
    }
    return triangles;
}

}  // namespace tactus::detail
