// The real server and the real load generator, each a process on a core of its own.
#pragma once

#include <optional>

#include <tactus/control/http/client.hpp>

#include "measurement.hpp"
#include "pinned_process.hpp"

namespace tactus::bench {

/// The number after `label`, in metrics or in JSON.
double figure(const std::string& text, const std::string& label);

class ServedLoad {
public:
    struct Reading {
        Instant time;
        Duration cpu;  ///< Of the whole server process.
        std::string metrics;

        /// The shard's `tactus_NAME`.
        double operator[](const std::string& name) const {
            return figure(metrics, "\ntactus_" + name + "{shard=\"0\"} ");
        }
    };

    /// Returns once all the bots are connected.
    ServedLoad(const Load& load, int bots_in_each);

    Reading read_after(Duration wait);

    /// Ends the load generator, and gives its report.
    std::string stop_bots();

    const std::string& url() const { return url_; }
    const std::string& api_key() const { return api_key_; }

private:
    std::string api_key_;
    PinnedProcess server_;
    std::string url_;
    HttpClient http_;
    PinnedProcess bots_;
};

}  // namespace tactus::bench
