#include <charconv>
#include <cmath>
#include <numeric>

#include <tactus/app/loadgen/server_reading.hpp>

namespace tactus::detail {
namespace {

/// The number that the text starts with, or else NaN.
double leading_number(std::string_view text) {
    double number = NAN;
    std::from_chars(text.data(), text.data() + text.size(), number);
    return number;
}

}  // namespace

ServerReading::ServerReading(std::string_view text) {
    while (!text.empty()) {
        const std::string_view line = text.substr(0, text.find('\n'));
        text.remove_prefix(std::min(line.size() + 1, text.size()));
        const std::size_t last_space = line.rfind(' ');
        if (line.starts_with('#') || last_space == std::string_view::npos) {
            continue;
        }
        const std::size_t name_end = line.find_first_of("{ ");
        const double value = leading_number(line.substr(last_space + 1));
        if (std::isfinite(value)) {
            series_.emplace(
                line.substr(0, name_end),
                Series{std::string(line.substr(name_end, last_space - name_end)), value});
        }
    }
}

std::vector<double> ServerReading::each(std::string_view name, std::string_view label) const {
    std::vector<double> values;
    for (auto [next, end] = series_.equal_range(name); next != end; ++next) {
        if (next->second.labels.find(label) != std::string::npos) {
            values.push_back(next->second.value);
        }
    }
    return values;
}

double ServerReading::sum(std::string_view name, std::string_view label) const {
    const std::vector<double> values = each(name, label);
    return std::accumulate(values.begin(), values.end(), 0.0);
}

double ServerReading::at_most(const std::string& histogram, double bound) const {
    constexpr std::string_view key = "le=\"";
    double count = 0;
    for (auto [next, end] = series_.equal_range(histogram + "_bucket"); next != end; ++next) {
        const std::string_view labels = next->second.labels;
        const std::size_t start = labels.find(key);
        if (start != std::string_view::npos &&
            std::abs(leading_number(labels.substr(start + key.size())) / bound - 1) < 1e-6) {
            count += next->second.value;
        }
    }
    return count;
}

}  // namespace tactus::detail
