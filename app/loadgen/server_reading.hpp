// What a host's /metrics said at one moment.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace tactus::detail {

class ServerReading {
public:
    ServerReading() = default;

    /// Reads Prometheus text. What is not a series is skipped.
    explicit ServerReading(std::string_view text);

    /// The values of the series with this name and, if one is given, a label such as `le="0.005"`.
    std::vector<double> each(std::string_view name, std::string_view label = {}) const;

    /// Over all shards. Zero if there is no such series.
    double sum(std::string_view name, std::string_view label = {}) const;

    /// How many of a histogram's samples were at most `bound`, which must be one of its own.
    double at_most(const std::string& histogram, double bound) const;

private:
    struct Series {
        std::string labels;
        double value = 0;
    };

    std::multimap<std::string, Series, std::less<>> series_;
};

}  // namespace tactus::detail
