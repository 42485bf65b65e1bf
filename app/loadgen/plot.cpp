#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include <tactus/app/loadgen/plot.hpp>

namespace tactus::detail {
namespace {

// In pixels. A panel is the plot itself, and a cell is that with its labels.
constexpr int panels_across = 3;
constexpr double cell_width = 340;
constexpr double cell_height = 215;
constexpr double panel_width = 255;
constexpr double panel_height = 130;
constexpr double panel_left = 62;
constexpr double panel_top = 34;
constexpr double title_height = 44;

constexpr std::string_view plot_style =
    "text{font:11px sans-serif;fill:#555}.name{font-size:13px;fill:#111}"
    ".title{font-size:18px;fill:#111}line{stroke:#e2e2e2}"
    "polyline{fill:none;stroke:#2166ac;stroke-width:1.5}circle{fill:#2166ac}"
    ".failed{fill:#fff;stroke:#b2182b;stroke-width:1.5}";

/// From zero to a round number, in round steps.
struct PlotScale {
    PlotScale(std::string_view name, const std::vector<double>& values)
        : is_share(name.ends_with("_share")) {
        const double least = is_share ? 0.002 : 4;
        const double most = std::max(std::ranges::max(values), least);
        const double power = std::pow(10, std::floor(std::log10(most / 5)));
        const auto fits = [&](double factor) { return 5 * factor * power >= most; };
        step = power * (fits(1) ? 1 : fits(2) ? 2 : fits(5) ? 5 : 10);
        steps = static_cast<int>(std::ceil(most / step - 1e-9));
    }

    double share_of(double value) const { return value / (step * steps); }

    std::string label(int index) const {
        const double value = step * index;
        return is_share                   ? fmt::format("{:g}%", 100 * value)
               : value >= 1e6             ? fmt::format("{:g} M", value / 1e6)
               : step >= 1e3 && index > 0 ? fmt::format("{:g} k", value / 1e3)
                                          : fmt::format("{:g}", value);
    }

    bool is_share;
    double step;
    int steps;
};

std::string svg_text(double x, double y, std::string_view attributes, std::string_view text) {
    std::string escaped;
    for (const char next : text) {
        escaped += next == '&' ? "&amp;" : next == '<' ? "&lt;" : std::string(1, next);
    }
    return fmt::format("<text x='{:.1f}' y='{:.1f}' {}>{}</text>\n", x, y, attributes, escaped);
}

std::string svg_axes(const PlotScale& across, const PlotScale& up) {
    std::string svg;
    for (int index = 0; index <= up.steps; ++index) {
        const double y = panel_height * (up.steps - index) / up.steps;
        svg += fmt::format("<line x2='{0}' y1='{1:.1f}' y2='{1:.1f}'/>\n", panel_width, y);
        svg += svg_text(-7, y + 4, "text-anchor='end'", up.label(index));
    }
    for (int index = 0; index <= across.steps; ++index) {
        svg += svg_text(panel_width * index / across.steps, panel_height + 16,
                        "text-anchor='middle'", across.label(index));
    }
    return svg;
}

std::string svg_panel(const Figures::Rows& rows, std::string_view across, std::string_view name) {
    const std::vector<double> xs = Figures::column(rows, across);
    const std::vector<double> ys = Figures::column(rows, name);
    const std::vector<double> sustained = Figures::column(rows, "sustained");
    const PlotScale x_scale(across, xs);
    const PlotScale y_scale(name, ys);
    std::vector<std::size_t> order(rows.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t row) { return xs[row]; });

    std::string points;
    std::string marks;
    for (const std::size_t row : order) {
        const double x = panel_width * x_scale.share_of(xs[row]);
        const double y = panel_height * (1 - y_scale.share_of(ys[row]));
        const bool failed = !sustained.empty() && sustained[row] == 0;
        points += fmt::format("{:.1f},{:.1f} ", x, y);
        marks += fmt::format("<circle cx='{:.1f}' cy='{:.1f}' {}/>\n", x, y,
                             failed ? "r='3.5' class='failed'" : "r='2'");
    }
    return svg_text(0, -12, "class='name'", name) + svg_axes(x_scale, y_scale) +
           svg_text(panel_width / 2, panel_height + 31, "text-anchor='middle'", across) +
           "<polyline points='" + points + "'/>\n" + marks;
}

}  // namespace

std::string plot_svg(std::string_view title, const Figures::Rows& rows, std::string_view across) {
    std::string body = svg_text(16, 30, "class='title'", title);
    if (std::ranges::count(Figures::column(rows, "sustained"), 0) > 0) {
        body += svg_text(panels_across * cell_width - 22, 30, "text-anchor='end'",
                         "A red ring marks a stage that was not sustained.");
    }
    int panels = 0;
    for (const auto& [name, value] : rows.empty() ? Figures::Row{} : rows.front()) {
        if (name != across && name != "sustained") {
            const std::div_t cell = std::div(panels++, panels_across);
            body += fmt::format(
                "<g transform='translate({} {})'>\n{}</g>\n", cell.rem * cell_width + panel_left,
                cell.quot * cell_height + panel_top + title_height, svg_panel(rows, across, name));
        }
    }
    const int lines = (panels + panels_across - 1) / panels_across;
    return fmt::format(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} {1}'>\n"
        "<style>{2}</style>\n<rect width='100%' height='100%' fill='#fff'/>\n{3}</svg>\n",
        panels_across * cell_width, title_height + lines * cell_height, plot_style, body);
}

}  // namespace tactus::detail
