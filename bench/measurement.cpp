#include "measurement.hpp"

#include <cstdio>
#include <stdexcept>
#include <string_view>

#include <sys/resource.h>

#include <tactus/shard/cpus.hpp>

namespace tactus::detail::bench {

Load load_on_two_cores(int matches) {
    const std::vector<int> cpus = allowed_cpus();
    if (cpus.size() < 2) {
        throw std::runtime_error(
            "this benchmark needs two cores: one for the server, one for its clients");
    }
    rlimit files{};
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
    return {.matches = matches, .server_cpu = cpus[0], .client_cpu = cpus[1]};
}

Duration read_cpu_clock(clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return time.tv_sec * 1s + time.tv_nsec * 1ns;
}

int run_main(int argc, char** argv, int (*benchmark)(bool json)) noexcept {
    try {
        return benchmark(argc > 1 && std::string_view(argv[1]) == "--json");
    } catch (const std::exception& error) {
        std::fprintf(stderr, "bench: %s\n", error.what());
        return 1;
    }
}

}  // namespace tactus::detail::bench
