#include <tactus/core/bounded.hpp>
#include <tactus/sim/geometry/real.hpp>
#include <tactus/sim/replication/occluders.hpp>

namespace tactus::detail {
namespace {

// The bounds on one question's work.
constexpr std::size_t most_screens = 192;
constexpr int most_cuts = 1500;

/// A line of sight from above, by how far to the side it is at the shaft's two ends.
struct SightLine {
    double near = 0;
    double far = 0;
};

/// A point from above: its share of the way along the shaft, and how far to the side.
struct ShaftPoint {
    double share = 0;
    double aside = 0;

    /// Above zero if the line passes it on the one side.
    double passed_by(SightLine line) const {
        return line.near + (line.far - line.near) * share - aside;
    }
};

/// Where an occluder rises through the top of the shaft.
using Screen = std::array<ShaftPoint, 2>;

/// A convex set of lines.
using Beam = List<SightLine, 12>;

/// The space between two boxes that holds every line from one to the other.
class Shaft {
public:
    Shaft(const Box& eyes, const Box& body) {
        const auto middle = [](const Box& box) {
            return Real3{(box.min.x.to_double() + box.max.x.to_double()) / 2, 0,
                         (box.min.z.to_double() + box.max.z.to_double()) / 2};
        };
        const double distance = length(middle(body) - middle(eyes));
        ahead_ = (middle(body) - middle(eyes)).unit();
        const double near = half_across(eyes);
        const double far = half_across(body);
        start_ = middle(eyes) + ahead_ * near;
        length_ = distance - near - far;
        if (length_ <= 0) {
            return;
        }
        // How much of a line can lie before the shaft, and how much after it.
        const double before = 2 * near / (length_ + 2 * near);
        const double after = 2 * far / (length_ + 2 * far);
        const auto at_ends = [&](double first, double last) {
            return SightLine{std::max(first, first + (last - first) * before),
                             std::max(last, last + (first - last) * after)};
        };
        half_width_ = at_ends(near, far);
        top_ = at_ends(eyes.max.y.to_double(), body.max.y.to_double());
    }

    bool exists() const { return length_ > 0; }

    Beam all_lines() const {
        const auto [near, far] = half_width_;
        return {4, {{{-near, -far}, {near, -far}, {near, far}, {-near, far}}}};
    }

    /// The top of the shaft, along its middle.
    Vec3 top_at(double share) const {
        return (start_ + ahead_ * (length_ * share) + Real3{0, top_height(share), 0}).to_fixed();
    }

    bool may_be_screened_by(const Box& box) const {
        const Real3 middle = (Real3::of(box.min) + Real3::of(box.max)) * 0.5;
        const ShaftPoint centre = flatten(middle);
        const double half = half_across(box);
        return box.max.y.to_double() >= std::min(top_.near, top_.far) &&
               std::abs(centre.aside) <= half + std::max(half_width_.near, half_width_.far) &&
               std::abs(centre.share - 0.5) * length_ <= half + length_ / 2;
    }

    std::optional<Screen> screen_of(const Triangle& triangle) const {
        const std::array corners{Real3::of(triangle.a), Real3::of(triangle.b),
                                 Real3::of(triangle.c)};
        Screen screen;
        int ends = 0;
        for (int index = 0; index < 3; ++index) {
            const Real3 from = corners[index];
            const Real3 to = corners[(index + 1) % 3];
            const double first = from.y - top_height(flatten(from).share);
            const double last = to.y - top_height(flatten(to).share);
            if ((first < 0) != (last < 0)) {
                screen[ends++] = flatten(from + (to - from) * (first / (first - last)));
            }
        }
        const auto [low, high] = std::minmax(screen[0].share, screen[1].share);
        if (ends == 0 || high < 0 || low > 1) {
            return {};
        }
        const Screen whole = screen;
        for (ShaftPoint& end : screen) {
            if (const double share = std::clamp(end.share, 0.0, 1.0); share != end.share) {
                end = {share, whole[0].aside + (whole[1].aside - whole[0].aside) *
                                                   (share - whole[0].share) /
                                                   (whole[1].share - whole[0].share)};
            }
        }
        return screen;
    }

private:
    /// Half of a box's extent from above, ahead or to the side, whichever is more.
    double half_across(const Box& box) const {
        const double x = (box.max.x.to_double() - box.min.x.to_double()) / 2;
        const double z = (box.max.z.to_double() - box.min.z.to_double()) / 2;
        return std::max(x * std::abs(ahead_.x) + z * std::abs(ahead_.z),
                        x * std::abs(ahead_.z) + z * std::abs(ahead_.x));
    }

    double top_height(double share) const { return top_.near + (top_.far - top_.near) * share; }

    ShaftPoint flatten(Real3 place) const {
        const Real3 offset = place - start_;
        return {dot(offset, ahead_) / length_, offset.x * ahead_.z - offset.z * ahead_.x};
    }

    Real3 start_;
    Real3 ahead_;
    double length_ = 0;
    SightLine half_width_;
    SightLine top_;
};

/// The lines that pass a point on one side. A beam with no room for another corner is kept whole.
Beam passing(const Beam& beam, ShaftPoint point, double side) {
    // Lines that only squeeze between two screens which share an end do not count.
    constexpr double clearance = 1e-6;
    Beam kept;
    for (std::size_t index = 0; index < beam.size(); ++index) {
        const SightLine from = beam[index];
        const SightLine to = beam[(index + 1) % beam.size()];
        const double first = side * point.passed_by(from) - clearance;
        const double last = side * point.passed_by(to) - clearance;
        const double share = first == last ? 0 : first / (first - last);
        if ((first > 0 && !kept.push_back(from)) ||
            ((first > 0) != (last > 0) &&
             !kept.push_back({from.near + (to.near - from.near) * share,
                              from.far + (to.far - from.far) * share}))) {
            return beam;
        }
    }
    return kept;
}

bool stop_all(std::span<const Screen> screens, const Beam& beam, int& cuts_left) {
    const auto misses = [&](const Screen& screen) {
        int passes = 0;
        for (const SightLine line : beam) {
            passes +=
                (screen[0].passed_by(line) > 0 ? 1 : -1) + (screen[1].passed_by(line) > 0 ? 1 : -1);
        }
        return std::abs(passes) == 2 * static_cast<int>(beam.size());
    };
    if (beam.size() < 3) {
        return true;
    }
    const auto met = std::ranges::find_if_not(screens, misses);
    cuts_left -= 1 + static_cast<int>(met - screens.begin()) / 4;
    return met != screens.end() && cuts_left > 0 &&
           std::ranges::all_of(std::array{1.0, -1.0}, [&](double side) {
               return stop_all({met + 1, screens.end()},
                               passing(passing(beam, (*met)[0], side), (*met)[1], side), cuts_left);
           });
}

}  // namespace

bool Occluders::hide(const Box& eyes, const Box& body) const {
    const Shaft shaft(eyes, body);
    if (!shaft.exists() || !mesh_.is_between(shaft.top_at(0), shaft.top_at(1))) {
        return false;
    }
    List<Screen, most_screens> screens;
    mesh_.tree().each(
        [&](const Box& bounds) {
            return screens.size() < most_screens && shaft.may_be_screened_by(bounds);
        },
        [&](std::uint32_t place) {
            if (const std::optional<Screen> screen = shaft.screen_of(mesh_.triangles()[place])) {
                screens.push_back(*screen);
            }
        });
    // The widest first, since few of them are then needed.
    std::ranges::sort(screens, std::greater{}, [](const Screen& screen) {
        return std::abs(screen[0].aside - screen[1].aside);
    });
    int cuts_left = most_cuts;
    return stop_all({screens.begin(), screens.end()}, shaft.all_lines(), cuts_left);
}

}  // namespace tactus::detail
