// The real server, as a process on one core, and the real load generator in this one on another.
#pragma once

#include <filesystem>

#include <tactus/app/loadgen/trial.hpp>

#include "measurement.hpp"
#include "pinned_process.hpp"
#include "thread_times.hpp"

namespace tactus::detail::bench {

class ServedLoad {
public:
    enum class Path : std::uint8_t { kernel, memif };

    /// One shard, on `arena` with AES-GCM. The plan gives the sort of bots, and may name another
    /// map of that game. There is no match yet.
    ServedLoad(const Load& load, LoadPlan plan, Path path = Path::kernel);

    Trial& trial() { return trial_; }
    Duration cpu_time() const { return read_cpu_clock(server_.cpu_clock()); }

    pid_t process() const { return server_.id(); }
    ApiClient api() const;

    struct Watched {
        Period period;
        double cpu_share = 0;  ///< Of the whole server process.
        double clients_cpu_share = 0;
    };

    /// Throws if a signal comes.
    Watched watch(Duration length);

private:
    /// For the server's config and data.
    struct Folder {
        Folder();
        Folder(const Folder&) = delete;
        ~Folder();

        std::filesystem::path path;
    };

    Signals signals_;
    Folder folder_;
    PinnedProcess server_;
    Trial trial_;
};

inline double median(std::vector<double> values) {
    return quantile(std::move(values), 0.5);
}

/// Measures the real server through the kernel, with thin bots.
Measurement measure_server(const Load& load);

/// The same on `arena-lean`, once its clients have found their links clean.
Measurement measure_lean_server(const Load& load);

}  // namespace tactus::detail::bench
