#include <cmath>

#include <fmt/format.h>

#include <tactus/app/doctor/findings.hpp>
#include <tactus/shard/cpus.hpp>

namespace tactus::detail::doctor {
namespace {

/// A shard's registered buffers, and its rings, which newer kernels count too.
constexpr std::uint64_t locked_bytes_per_shard = 680 << 10;

bool uses_sockets(const ShardPoolSettings& settings) {
    return settings.transport.backend != Backend::dpdk;
}

Finding judge_uring(const Machine& machine, const ShardPoolSettings& settings) {
    if (machine.uring_refusal.empty()) {
        return {"io_uring", Verdict::ok, "works, on Linux " + machine.kernel};
    }
    const Backend backend = settings.transport.backend;
    const Verdict unless_demanded =
        backend == Backend::automatic ? Verdict::warning : Verdict::note;
    return {"io_uring", backend == Backend::uring ? Verdict::failure : unless_demanded,
            fmt::format("on Linux {}, {}", machine.kernel, machine.uring_refusal),
            "run Linux 6.1 or later with `sysctl -w kernel.io_uring_disabled=0`, and let the "
            "container's seccomp profile allow io_uring; or set backend = \"socket\""};
}

Finding judge_steering(const Machine& machine, const ShardPoolSettings& settings) {
    if (machine.steering_refusal.empty()) {
        return {"steering", Verdict::ok, "the kernel can steer packets to their shard"};
    }
    const bool needed = uses_sockets(settings) && settings.steer && settings.shards > 1;
    return {"steering", needed ? Verdict::failure : Verdict::note, machine.steering_refusal,
            "let the sandbox allow SO_ATTACH_REUSEPORT_CBPF, or set shards.steer = false"};
}

Finding judge_ipv6(const Machine& machine, const ShardPoolSettings& settings) {
    if (machine.has_ipv6) {
        return {"ipv6", Verdict::ok, "the kernel has it"};
    }
    const bool needed = uses_sockets(settings) && !settings.udp.is_ipv4();
    return {"ipv6", needed ? Verdict::failure : Verdict::note, "the kernel has no IPv6",
            "take ipv6.disable=1 off the kernel's command line, or give `udp` an IPv4 address"};
}

Finding judge_buffers(const Machine& machine, const ShardPoolSettings& settings) {
    constexpr int wanted = SocketGroup::buffer_bytes;
    const std::string granted =
        fmt::format("{} to receive and {} to send", size_text(machine.receive_buffer_bytes),
                    size_text(machine.send_buffer_bytes));
    if (std::min(machine.receive_buffer_bytes, machine.send_buffer_bytes) >= wanted) {
        return {"socket_buffers", Verdict::ok, granted};
    }
    return {"socket_buffers", uses_sockets(settings) ? Verdict::warning : Verdict::note,
            fmt::format("{}, of {} asked for, so a short stall loses packets", granted,
                        size_text(wanted)),
            fmt::format("sysctl -w net.core.rmem_max={0} net.core.wmem_max={0}, and put both in "
                        "/etc/sysctl.d/ to keep them",
                        wanted)};
}

Finding judge_locked_memory(const Machine& machine, const ShardPoolSettings& settings) {
    const TransportOptions& transport = settings.transport;
    const bool maps_for_card = !uses_sockets(settings) && !transport.dpdk.nic.is_virtual();
    const bool zero_copy = uses_sockets(settings) && transport.backend != Backend::socket &&
                           transport.backend != Backend::xdp &&
                           transport.zero_copy != ZeroCopy::off;
    const std::uint64_t for_sockets = zero_copy ? settings.shards * locked_bytes_per_shard : 0;
    const std::uint64_t needed =
        maps_for_card ? transport.dpdk.nic.memory_bytes(settings.shards) : for_sockets;
    if (!machine.locked_memory_bytes) {
        return {"locked_memory", Verdict::ok, "no limit applies"};
    }
    const std::string detail =
        fmt::format("the limit is {}, and {} shard(s) lock {}",
                    size_text(*machine.locked_memory_bytes), settings.shards, size_text(needed));
    if (*machine.locked_memory_bytes >= needed) {
        return {"locked_memory", Verdict::ok, detail};
    }
    const bool fatal = maps_for_card || transport.zero_copy == ZeroCopy::on;
    return {"locked_memory", fatal ? Verdict::failure : Verdict::warning, detail,
            "ulimit -l unlimited, or LimitMEMLOCK=infinity under systemd, or --ulimit memlock=-1 "
            "under Docker"};
}

Finding judge_cores(const Machine& machine, const ShardPoolSettings& settings) {
    const int cores =
        settings.cpus.empty() ? machine.cores : static_cast<int>(settings.cpus.size());
    const std::string detail = fmt::format("{} for {} shard(s)", cores, settings.shards);
    if (cores >= settings.shards) {
        return {"cores", Verdict::ok, detail};
    }
    return {"cores", Verdict::warning, detail + ", so shards wait for one another",
            fmt::format("use --shards {}, or allow the process more cores", cores)};
}

Finding judge_quota(const Machine& machine, const ShardPoolSettings& settings) {
    if (!machine.quota) {
        return {"cpu_quota", Verdict::ok, "none"};
    }
    const auto [cores, throttled] = *machine.quota;
    const std::string detail =
        fmt::format("{:.3g} core(s) for {} shard(s), and throttled {} time(s)", cores,
                    settings.shards, throttled);
    if (cores >= settings.shards && throttled == 0) {
        return {"cpu_quota", Verdict::ok, detail};
    }
    return {"cpu_quota", Verdict::warning, detail + "; throttling stalls every match at once",
            fmt::format("remove the quota (CPUQuota, --cpus or limits.cpu) and give the server "
                        "cores of its own, or raise it to {}",
                        std::max<double>(settings.shards, std::ceil(cores)) + 1)};
}

Finding judge_pinning(const Machine& machine, const ShardPoolSettings& settings) {
    if (!settings.pin) {
        return {"pinning", Verdict::ok, "turned off"};
    }
    if (!settings.cpus.empty()) {
        return {"pinning", Verdict::ok, "shards are pinned to shards.cpus"};
    }
    const std::string why = why_cores_are_shared(machine.cores, settings.shards, machine.quota);
    if (why.empty()) {
        return {"pinning", Verdict::ok, "shards are pinned to the allowed cores"};
    }
    return {"pinning", Verdict::note, "shards are not pinned, since " + why,
            "name the server's own cores in shards.cpus, or allow it only those (AllowedCPUs, "
            "--cpuset-cpus or Kubernetes's static CPU manager)"};
}

Finding judge_governor(const Machine& machine) {
    if (machine.governor.empty() || machine.governor == "performance") {
        return {"cpu_governor", Verdict::ok,
                machine.governor.empty() ? "none to set" : machine.governor};
    }
    return {"cpu_governor", Verdict::warning,
            machine.governor + ", which slows a core that sleeps between wakes",
            "cpupower frequency-set --governor performance"};
}

Finding judge_aes(const Machine& machine) {
    if (machine.has_aes) {
        return {"aes", Verdict::ok, "AES-GCM runs in hardware"};
    }
    return {"aes", Verdict::warning, "no hardware AES-GCM, so players get the slower ChaCha20",
            "use an x86-64 host; in a virtual machine, pass the aes and pclmulqdq flags through"};
}

}  // namespace

std::string size_text(std::uint64_t bytes) {
    return bytes >= 1 << 20
               ? fmt::format("{} MiB", std::round(static_cast<double>(bytes) / (1 << 20) * 10) / 10)
               : fmt::format("{} KiB", bytes >> 10);
}

std::vector<Finding> judge_system(const Machine& machine, const ShardPoolSettings& settings) {
    return {judge_uring(machine, settings),
            judge_steering(machine, settings),
            judge_ipv6(machine, settings),
            judge_buffers(machine, settings),
            judge_locked_memory(machine, settings),
            judge_cores(machine, settings),
            judge_quota(machine, settings),
            judge_pinning(machine, settings),
            judge_governor(machine),
            judge_aes(machine)};
}

}  // namespace tactus::detail::doctor
