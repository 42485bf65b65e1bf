// `tactus simulate`: one scenario, or a swarm of them.
#include <fstream>

#include <fmt/format.h>

#include <tactus/app/commands.hpp>
#include <tactus/app/profile/tables.hpp>
#include <tactus/app/simulator/simulator.hpp>
#include <tactus/app/simulator/swarm.hpp>
#include <tactus/control/api/profile_json.hpp>
#include <tactus/control/host/notice_log.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/replay/file_format.hpp>

namespace tactus::detail {
namespace {

Figures::Texts faults_in(const Scenario& scenario, const Figures& report) {
    Figures::Texts faults = unmet_expectations(scenario, report);
    for (const char* key : {"nondeterminism", "first_overflow"}) {
        if (const Figures::Value* findings = report.find(key)) {
            std::ranges::copy(std::get<Figures::Texts>(*findings), std::back_inserter(faults));
        }
    }
    return faults;
}

/// Guards against a mistyped path overwriting a scenario or a map.
void refuse_to_overwrite_another_kind(const std::string& path) {
    std::string start(recording_magic.size(), '\0');
    std::error_code ignored;
    if (std::filesystem::is_regular_file(path, ignored) &&
        std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start)).gcount() > 0 &&
        start != recording_magic) {
        throw InputError(printable(path) + ": is not a recording, so --record will not replace it");
    }
}

/// `profile` is null if none was asked for.
void print_report(const Figures& report, const Json& profile, bool as_json) {
    if (profile.is_null()) {
        report.print(as_json);
    } else if (as_json) {
        Json both = report.json();
        both["profile"] = profile;
        print_profile(both, true);
    } else {
        fmt::print("{}\n", report.to_text());
        print_profile(profile, false);
    }
}

int run_one(const SimulateCommand& command, const MapCatalog& catalog) {
    const Scenario scenario = read_scenario(ConfigTable::load(command.scenario), catalog);
    SimulationOptions options{.checks_determinism = command.checks_determinism};
    options.on_notice = [](Duration time, const Notice& notice) {
        if (notice.kind != Notice::Kind::connected) {
            fmt::print(stderr, "{:8.3f} s  {}\n", to_seconds(time), printable(describe(notice)));
        }
    };
    std::ofstream recording;
    const auto write = [&](std::string_view bytes) {
        if (!(recording << bytes << std::flush)) {
            throw InputError("cannot write " + printable(command.record) + ": " +
                             std::generic_category().message(errno));
        }
    };
    if (!command.record.empty()) {
        if (scenario.has(Fault::Kind::move) || scenario.has(Fault::Kind::crash)) {
            throw InputError(printable(command.scenario) +
                             ": a recording ends where its match moves or crashes; leave out "
                             "--record, or those events");
        }
        refuse_to_overwrite_another_kind(command.record);
        recording.open(command.record, std::ios::binary);
        write({});
        options.on_recorded = write;
    }
    Json profile;
    if (command.profiles) {
        options.on_profiled = [&](const NetcodeProfile& found) { profile = profile_json(found); };
    }
    Figures report = simulate(scenario, options);
    const Figures::Texts unmet = unmet_expectations(scenario, report);
    const bool has_passed = faults_in(scenario, report).empty();
    report.heading("Expectations");
    report.add("expectations_met", scenario.expectations.size() - unmet.size());
    report.add("expectations_unmet", unmet);
    print_report(report, profile, command.json);
    return has_passed ? 0 : 1;
}

std::filesystem::path write_scenario(const std::filesystem::path& folder, std::uint64_t seed,
                                     const std::string& text) {
    std::filesystem::create_directories(folder);
    std::filesystem::path path = folder / fmt::format("seed-{}.toml", seed);
    if (!(std::ofstream(path) << text << std::flush)) {
        throw std::runtime_error("cannot write " + printable(path.string()));
    }
    return path;
}

int run_swarm(const SimulateCommand& command, const MapCatalog& catalog) {
    const std::map<std::string, HostedMap> maps =
        command.map.empty()
            ? catalog.load_all()
            : std::map<std::string, HostedMap>{{command.map, catalog.load(command.map)}};
    const bool folder_is_new = !std::filesystem::exists(command.failures);
    Figures::Texts failures;
    double slowest_recovery = 0;
    for (int count = 0; count < command.swarm; ++count) {
        const std::uint64_t seed = command.seed + count;
        const std::string text = draw_scenario(seed, maps);
        const Scenario scenario = read_scenario(ConfigTable::parse(text, "swarm"), catalog);
        // Written first, so that it is there even if the run takes the process down.
        const std::filesystem::path file = write_scenario(command.failures, seed, text);
        const Figures report =
            simulate(scenario, {.checks_determinism = command.checks_determinism});
        slowest_recovery = std::max(slowest_recovery, report.number("recovery_ms_max"));
        if (const Figures::Texts unmet = faults_in(scenario, report); !unmet.empty()) {
            failures.push_back(file.string());
            fmt::print(stderr, "{}: {}\n", printable(failures.back()), fmt::join(unmet, "; "));
        } else {
            std::filesystem::remove(file);
        }
        if ((count + 1) % 100 == 0) {
            fmt::print(stderr, "{} of {} run, {} failed\n", count + 1, command.swarm,
                       failures.size());
        }
    }
    if (std::error_code not_empty; folder_is_new) {
        std::filesystem::remove(command.failures, not_empty);
    }
    Figures summary;
    summary.heading("Swarm");
    summary.add("scenarios", command.swarm);
    summary.add("failed", failures.size());
    summary.add("recovery_ms_max", slowest_recovery);
    summary.add("failures", failures);
    summary.print(command.json);
    return failures.empty() ? 0 : 1;
}

}  // namespace

int SimulateCommand::run(Games games) const {
    if (scenario.empty() && swarm == 0) {
        throw InputError("simulate needs a scenario file, or --swarm N");
    }
    const MapCatalog catalog(maps, games);
    return swarm > 0 ? run_swarm(*this, catalog) : run_one(*this, catalog);
}

}  // namespace tactus::detail
