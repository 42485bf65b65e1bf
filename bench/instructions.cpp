// scripts/bench instructions: the instructions in one match's tick, by phase, counted by callgrind.
// Unlike a time it is the same on every run, so CI compares it with a pinned figure.
#include <filesystem>
#include <fstream>
#include <map>

#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <valgrind/callgrind.h>

#include <tactus/app/figures.hpp>

#include "fed_shard.hpp"
#include "measurement.hpp"

namespace tactus::detail::bench {
namespace {

/// A tick on x86-64 with AVX2, built by g++ 12. Lower it when a change makes the tick cheaper.
constexpr double pinned_instructions = 783'000;
constexpr double most_over_pinned = 1.05;

/// Whole seconds, so that what is done once a second counts in proportion.
constexpr Duration counted = 2s;

/// Several, so that each bears only its share of what a wake costs.
constexpr int matches = 10;

/// The function that each phase is.
constexpr std::array<std::pair<std::string_view, std::string_view>, 5> phase_functions{{
    {"receive", "tactus::detail::Shard::receive("},
    {"open", "tactus::detail::DataPath::deliver("},
    {"simulate", "tactus::detail::Match::simulate("},
    {"capture", "tactus::detail::Match::capture("},
    {"send", "tactus::detail::Match::send("},
}};

void play_under_callgrind() {
    const Tape tape = record_arena(FedShard::warm_up + counted);
    FedShard shard(tape, matches, {.is_recorded = true, .times_phases = false});
    shard.run(FedShard::warm_up);
    CALLGRIND_START_INSTRUMENTATION;
    shard.run(counted);
    CALLGRIND_DUMP_STATS;
    CALLGRIND_STOP_INSTRUMENTATION;
    shard.verify();
}

void run_callgrind(const std::string& program, const std::string& profile) {
    std::vector<std::string> words{"valgrind",
                                   "--tool=callgrind",
                                   "--quiet",
                                   "--instr-atstart=no",
                                   "--compress-strings=no",
                                   "--combine-dumps=yes",
                                   "--callgrind-out-file=" + profile,
                                   program};
    std::vector<char*> arguments;
    arguments.reserve(words.size() + 1);
    for (std::string& word : words) {
        arguments.push_back(word.data());
    }
    arguments.push_back(nullptr);
    pid_t child = 0;
    int status = 0;
    if (posix_spawnp(&child, "valgrind", nullptr, nullptr, arguments.data(), environ) != 0 ||
        waitpid(child, &status, 0) != child || status != 0) {
        throw std::runtime_error("valgrind did not run to its end");
    }
}

/// The instructions in all calls of functions whose names begin so, with what they call. A call is
/// three lines of a profile: the function, the count, and a position with the cost.
double cost_of_calls(const std::string& profile, std::string_view function) {
    std::ifstream in(profile);
    double cost = 0;
    bool is_in_benchmark = false;  // It seals the packets that it feeds in.
    for (std::string line; std::getline(in, line);) {
        if (line.starts_with("fn=")) {
            is_in_benchmark = line.starts_with("fn=tactus::detail::bench::FedShard::feed");
        } else if (!is_in_benchmark && line.starts_with("cfn=" + std::string(function))) {
            std::getline(in, line);
            std::getline(in, line);
            cost += std::stod(line.substr(line.find(' ')));
        }
    }
    if (cost == 0) {
        throw std::runtime_error(fmt::format("the profile has no call of {}...)", function));
    }
    return cost;
}

int run(bool json) {
    if (RUNNING_ON_VALGRIND != 0) {
        play_under_callgrind();
        return 0;
    }
    const std::string program = std::filesystem::read_symlink("/proc/self/exe");
    const std::string profile = program + ".callgrind";
    run_callgrind(program, profile);
    fmt::print(stderr, "for each function's share: callgrind_annotate {}\n", profile);

    constexpr double ticks = matches * (counted / Load::tick);
    Figures figures;
    figures.heading("Instructions in one match's 50 ms");
    double total = 0;
    for (const auto& [phase, function] : phase_functions) {
        const double each = cost_of_calls(profile, function) / ticks;
        figures.add(fmt::format("{}_instructions", phase), static_cast<std::uint64_t>(each));
        total += each;
    }
    const double cipher = cost_of_calls(profile, "tactus::detail::Aead::") / ticks;
    figures.add("tick_instructions", static_cast<std::uint64_t>(total));
    figures.add("cipher_instructions", static_cast<std::uint64_t>(cipher));
    figures.add("pinned_instructions", static_cast<std::uint64_t>(pinned_instructions));
    figures.add("over_pinned", total / pinned_instructions);
    figures.add("over_pinned_target", most_over_pinned);
    figures.print(json);
    return total <= most_over_pinned * pinned_instructions ? 0 : 1;
}

}  // namespace
}  // namespace tactus::detail::bench

int main(int argc, char** argv) {
    return tactus::detail::bench::run_main(argc, argv, tactus::detail::bench::run);
}
