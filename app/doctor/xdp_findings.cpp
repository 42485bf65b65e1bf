#include <fmt/format.h>

#include <tactus/app/doctor/findings.hpp>
#include <tactus/net/io/xdp_link.hpp>
#include <tactus/net/io/xdp_module.hpp>

namespace tactus::detail::doctor {
namespace {

/// The complaint is a cause, then a sentence of advice.
Finding finding_from(const std::string& check, Verdict verdict, const std::string& complaint) {
    const std::size_t stop = complaint.find(". ");
    return {check, verdict, complaint.substr(0, stop),
            stop == std::string::npos ? complaint : complaint.substr(stop + 2)};
}

/// The step returns what it found, or throws.
Finding try_step(const std::string& check, FunctionRef<std::string()> step) {
    try {
        return {check, Verdict::ok, step()};
    } catch (const std::runtime_error& refusal) {
        return finding_from(check, Verdict::failure, refusal.what());
    }
}

Finding judge_xdp_queues(const XdpCardOptions& plan) {
    if (const std::string shortage = xdp_queue_shortage(plan); !shortage.empty()) {
        return finding_from("xdp_queues", Verdict::warning, shortage);
    }
    return {"xdp_queues", Verdict::ok,
            fmt::format("{} for {} shard(s)", plan.interface.receive_queues, plan.shards)};
}

Finding judge_xdp_memory(const Machine& machine, const XdpCardOptions& plan) {
    const std::string needs = "the queues lock " + size_text(plan.locked_bytes());
    if (machine.locked_memory_bytes.value_or(plan.locked_bytes()) >= plan.locked_bytes()) {
        return {"xdp_memory", Verdict::ok, needs};
    }
    return {"xdp_memory", Verdict::failure,
            needs + ", and the limit is " + size_text(*machine.locked_memory_bytes),
            "ulimit -l unlimited, or LimitMEMLOCK=infinity under systemd; or lower xdp.ring"};
}

/// Loading the filter tries every privilege, and the filter is never attached.
std::string try_filter(const XdpCardOptions& plan) {
    const std::string& name = plan.interface.name;
    if (open_xdp_card(plan)->is_taken()) {
        throw std::runtime_error(name + " has an XDP program already. Stop the server or other " +
                                 "program that put it there");
    }
    return "it loads, and " + name + " has no other";
}

}  // namespace

std::vector<Finding> try_xdp(const Machine& machine, const ShardPoolSettings& settings) {
    if (settings.transport.backend != Backend::xdp) {
        return {};
    }
    std::vector<Finding> findings{try_step("xdp_module", [] { return load_xdp_module(); })};
    std::optional<XdpCardOptions> plan;
    findings.push_back(try_step("xdp_interface", [&] {
        plan = plan_xdp_card(settings.udp, settings.shards, settings.transport);
        return fmt::format("{}, with {} address(es) to serve", plan->interface.name,
                           plan->interface.addresses.size());
    }));
    if (plan) {
        findings.push_back(judge_xdp_queues(*plan));
        findings.push_back(judge_xdp_memory(machine, *plan));
    }
    if (plan && findings.front().verdict == Verdict::ok) {
        findings.push_back(try_step("xdp_filter", [&] { return try_filter(*plan); }));
    }
    return findings;
}

}  // namespace tactus::detail::doctor
