#include <numeric>

#include <tactus/sim/geometry/box_tree.hpp>
#include <tactus/sim/geometry/real.hpp>

namespace tactus::detail {
namespace {

constexpr std::size_t most_in_a_leaf = 4;
constexpr int bin_count = 16;

/// Below this a node is only halved, so that no input makes the tree deeper than `max_depth`.
constexpr int most_chosen_splits = 36;

struct Bin {
    std::optional<Box> bounds;
    std::size_t count = 0;

    void add(const Bin& other) {
        if (other.bounds) {
            bounds = enclosing(bounds.value_or(*other.bounds), *other.bounds);
            count += other.count;
        }
    }

    /// A ray meets a box in proportion to its area.
    double cost() const {
        const Real3 size = bounds ? Real3::of(bounds->max) - Real3::of(bounds->min) : Real3{};
        return (size.x * size.y + size.y * size.z + size.z * size.x) * static_cast<double>(count);
    }
};

Vec3 centre_of(const Box& box) {
    const auto middle = [&](int axis) {
        return Fixed::from_raw((box.min[axis].raw() + box.max[axis].raw()) / 2);
    };
    return {middle(0), middle(1), middle(2)};
}

/// Puts first the items of the cheapest split, and gives their number. Zero if there is no split.
std::size_t split_by_area(std::span<const Box> boxes, std::span<std::uint32_t> items) {
    Box centres = Box::around(centre_of(boxes[items[0]]), {});
    for (const std::uint32_t item : items) {
        centres = enclosing(centres, Box::around(centre_of(boxes[item]), {}));
    }
    const auto bin_of = [&](std::uint32_t item, int axis) {
        const std::int64_t low = centres.min[axis].raw();
        return (centre_of(boxes[item])[axis].raw() - low) * bin_count /
               (centres.max[axis].raw() - low + 1);
    };
    double least_cost = 1e300;
    int best_axis = 0;
    int best_bin = 0;
    for (int axis = 0; axis < 3; ++axis) {
        std::array<Bin, bin_count> bins;
        for (const std::uint32_t item : items) {
            bins[bin_of(item, axis)].add({boxes[item], 1});
        }
        std::array<Bin, bin_count> from = bins;
        for (int bin = bin_count - 2; bin > 0; --bin) {
            from[bin].add(from[bin + 1]);
        }
        Bin before;
        for (int bin = 1; bin < bin_count; ++bin) {
            before.add(bins[bin - 1]);
            const double cost = before.cost() + from[bin].cost();
            if (before.count > 0 && from[bin].count > 0 && cost < least_cost) {
                least_cost = cost;
                best_axis = axis;
                best_bin = bin;
            }
        }
    }
    // Stable, since libraries differ in the order that std::partition leaves.
    const auto rest = std::stable_partition(items.begin(), items.end(), [&](std::uint32_t item) {
        return bin_of(item, best_axis) < best_bin;
    });
    return rest - items.begin();
}

}  // namespace

BoxTree::BoxTree(std::span<const Box> boxes, std::vector<std::uint32_t>& order) {
    order.resize(boxes.size());
    std::iota(order.begin(), order.end(), 0);
    if (boxes.empty()) {
        return;
    }
    nodes_.push_back({.count = static_cast<std::uint32_t>(boxes.size())});
    std::vector<std::pair<std::size_t, int>> waiting{{0, 0}};
    while (!waiting.empty()) {
        const auto [index, depth] = waiting.back();
        waiting.pop_back();
        const Node whole = nodes_[index];
        const std::span items = std::span(order).subspan(whole.first, whole.count);
        Box bounds = boxes[items[0]];
        for (const std::uint32_t item : items) {
            bounds = enclosing(bounds, boxes[item]);
        }
        nodes_[index].bounds = bounds;
        if (items.size() <= most_in_a_leaf) {
            continue;
        }
        const std::size_t chosen = depth < most_chosen_splits ? split_by_area(boxes, items) : 0;
        const auto first_count = static_cast<std::uint32_t>(chosen > 0 ? chosen : items.size() / 2);
        nodes_[index] = {bounds, static_cast<std::uint32_t>(nodes_.size())};
        waiting.emplace_back(nodes_.size() + 1, depth + 1);
        waiting.emplace_back(nodes_.size(), depth + 1);
        nodes_.push_back({{}, whole.first, first_count});
        nodes_.push_back({{}, whole.first + first_count, whole.count - first_count});
    }
    nodes_.shrink_to_fit();
}

}  // namespace tactus::detail
