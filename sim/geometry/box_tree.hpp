// A bounding volume hierarchy over things that do not move. The same boxes give the same tree on
// every platform, so queries meet the things in the same order.
#pragma once

#include <span>
#include <vector>

#include <tactus/sim/geometry/shapes.hpp>

namespace tactus::detail {

class BoxTree {
public:
    static constexpr int max_depth = 64;

    struct Node {
        Box bounds;
        std::uint32_t first = 0;  ///< A leaf's first place in `order`, or else its two children.
        std::uint32_t count = 0;  ///< Zero unless it is a leaf.
    };

    BoxTree() = default;

    /// `order` gets the boxes' indices, in the order of the leaves.
    BoxTree(std::span<const Box> boxes, std::vector<std::uint32_t>& order);

    std::span<const Node> nodes() const { return nodes_; }

    /// Calls `visit(place)` for each place in the leaves whose bounds `may_matter`.
    void each(const auto& may_matter, const auto& visit) const {
        std::array<std::uint32_t, max_depth + 1> waiting;
        waiting[0] = 0;
        for (int count = nodes_.empty() ? 0 : 1; count > 0;) {
            const Node& node = nodes_[waiting[--count]];
            if (!may_matter(node.bounds)) {
                continue;
            }
            if (node.count == 0) {
                waiting[count++] = node.first + 1;
                waiting[count++] = node.first;
            }
            for (std::uint32_t place = node.first; place < node.first + node.count; ++place) {
                visit(place);
            }
        }
    }

private:
    std::vector<Node> nodes_;
};

}  // namespace tactus::detail
