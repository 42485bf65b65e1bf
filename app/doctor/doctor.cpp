// `tactus doctor`: says whether this host can serve a config well, and how to mend what is amiss.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <tactus/app/commands.hpp>
#include <tactus/app/doctor/findings.hpp>
#include <tactus/control/host/config/dpdk_config.hpp>
#include <tactus/control/support/json.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {
namespace doctor {
namespace {

std::string_view name_of(Verdict verdict) {
    return verdict_names[static_cast<int>(verdict)];
}

void print_json(const std::vector<Finding>& findings, bool passed) {
    auto checks = nlohmann::ordered_json::array();
    for (const Finding& finding : findings) {
        checks.push_back(
            {{"check", finding.check},
             {"verdict", name_of(finding.verdict)},
             {"detail", finding.detail},
             {"fix", finding.fix.empty() ? nullptr : nlohmann::ordered_json(finding.fix)}});
    }
    fmt::print("{}\n", dump_json({{"passed", passed}, {"checks", checks}}));
}

void print_table(const std::vector<Finding>& findings, bool passed) {
    for (const Finding& finding : findings) {
        fmt::print("{:<8} {:<15} {}\n", name_of(finding.verdict), finding.check,
                   printable(finding.detail));
        if (!finding.fix.empty()) {
            fmt::print("{:<24} fix: {}\n", "", printable(finding.fix));
        }
    }
    fmt::print("\n{} {} warning(s).{}\n",
               passed ? "This host can serve with these settings."
                      : "A server with these settings would not start.",
               std::ranges::count(findings, Verdict::warning, &Finding::verdict),
               std::ranges::count(findings, Verdict::note, &Finding::verdict) > 0
                   ? " Notes are about what these settings do not use."
                   : "");
}

}  // namespace
}  // namespace doctor

int DoctorCommand::run(Games /*games*/) const {
    using namespace doctor;
    ServerConfig settings = read_server_config(config.empty() ? ConfigTable::parse("", "defaults")
                                                              : ConfigTable::load(config));
    apply(overrides, settings);

    const Machine machine = Machine::examine();
    std::vector<Finding> findings = judge_system(machine, settings.host);
    std::ranges::copy(judge_dpdk(machine, settings.host), std::back_inserter(findings));
    std::ranges::copy(try_xdp(machine, settings.host), std::back_inserter(findings));
    if (const std::optional<std::string> fault = dpdk_fault_in(settings.host)) {
        const std::size_t stop = fault->find("; ");
        findings.push_back({"dpdk_config", doctor::Verdict::failure, fault->substr(0, stop),
                            fault->substr(stop + 2)});
    }
    const bool passed =
        std::ranges::count(findings, doctor::Verdict::failure, &Finding::verdict) == 0;
    (json ? print_json : print_table)(findings, passed);
    return passed ? 0 : 1;
}

}  // namespace tactus::detail
