// The level as bodies meet it: its triangles and solids in one of Bullet's trees.
#pragma once

#include <BulletCollision/CollisionShapes/btBvhTriangleMeshShape.h>
#include <BulletCollision/CollisionShapes/btTriangleMesh.h>

#include "body.hpp"

namespace tactus3d {

/// Make it in `load`, and keep it in `Assets`. Nothing writes to it afterwards, so all shards may
/// read it at once. The default is empty.
class LevelShape {
public:
    LevelShape() = default;

    explicit LevelShape(const tactus::Level& level)
        : triangles_(std::make_unique<btTriangleMesh>()) {
        for (const Triangle& triangle : level.triangles()) {
            add(triangle.a, triangle.b, triangle.c);
        }
        for (const tactus::Box& solid : level.solids()) {
            add(solid);
        }
        if (triangles_->getNumTriangles() > 0) {
            tree_ = std::make_unique<btBvhTriangleMeshShape>(triangles_.get(),
                                                             /*useQuantizedAabbCompression=*/false);
        }
    }

    /// For the engine. Calls `visit(const btVector3* corners)`, always in the same order.
    template <class Visit>
    void each_triangle_near(const btVector3& low, const btVector3& high, Visit visit) const {
        struct Callback : btTriangleCallback {
            explicit Callback(Visit& given) : visit(given) {}
            void processTriangle(btVector3* corners, int /*part*/, int /*index*/) override {
                visit(corners);
            }
            Visit& visit;
        } callback(visit);
        if (tree_) {
            tree_->processAllTriangles(&callback, low, high);
        }
    }

private:
    void add(Vec3 a, Vec3 b, Vec3 c) {
        using tactus::detail::bullet::to_bullet;
        triangles_->addTriangle(to_bullet(a), to_bullet(b), to_bullet(c));
    }

    void add(const tactus::Box& solid) {
        for (int axis = 0; axis < 3; ++axis) {
            for (const Fixed side : {solid.min[axis], solid.max[axis]}) {
                Vec3 low = solid.min;
                Vec3 high = solid.max;
                low[axis] = side;
                high[axis] = side;
                for (const int other : {(axis + 1) % 3, (axis + 2) % 3}) {
                    Vec3 corner = low;
                    corner[other] = high[other];
                    add(low, corner, high);
                }
            }
        }
    }

    std::unique_ptr<btTriangleMesh> triangles_;
    std::unique_ptr<btBvhTriangleMeshShape> tree_;
};

}  // namespace tactus3d
