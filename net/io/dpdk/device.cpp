#include <filesystem>
#include <future>
#include <optional>

#include <rte_alarm.h>
#include <rte_dev.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <tactus/net/io/dpdk/device.hpp>
#include <tactus/net/io/dpdk/eal.hpp>

namespace tactus::detail::dpdk {
namespace {

/// Virtual devices take their sizes as arguments, and ignore what their queues are set up with.
std::string with_defaults(const NicOptions& options) {
    std::string device = options.device;
    const auto has = [&](const std::string& text) {
        return device.find(text) != std::string::npos;
    };
    const auto add = [&](const std::string& key, int value) {
        device += has("," + key + "=") ? "" : "," + key + "=" + std::to_string(value);
    };
    if (device.starts_with("net_memif")) {
        add("rsize", std::countr_zero(static_cast<unsigned>(options.ring)));
        // No smaller: DPDK 22.11 garbles Ethernet frames that come after one which took several
        // slots.
        add("bsize", NicQueue::buffer_bytes);
    } else if (device.starts_with("net_af_packet")) {
        add("qpairs", options.queues);
        add("framecnt", options.ring);
    } else if (device.starts_with("net_af_xdp")) {
        add("queue_count", options.queues);
    }
    return device;
}

std::optional<std::uint16_t> find_port(const std::string& name) {
    rte_dev_iterator matches{};
    if (rte_eth_iterator_init(&matches, name.c_str()) != 0) {
        return std::nullopt;
    }
    const std::uint16_t port = rte_eth_iterator_next(&matches);
    rte_eth_iterator_cleanup(&matches);
    return port == RTE_MAX_ETHPORTS ? std::nullopt : std::optional(port);
}

/// memif leaves its socket file behind when a process is killed, and then cannot make it again.
void remove_stale_socket(const std::string& device) {
    constexpr std::string_view key = ",socket=";
    const std::size_t found = device.find(key);
    if (found == std::string::npos || device.find(",role=server") == std::string::npos ||
        device.find(",socket-abstract=no") == std::string::npos) {
        return;
    }
    const std::size_t start = found + key.size();
    const std::string path = device.substr(start, device.find(',', start) - start);
    sockaddr_un address{.sun_family = AF_UNIX};
    path.copy(address.sun_path, sizeof address.sun_path - 1);
    // The probe's socket type differs from memif's, so a live server refuses it with another error
    // than ECONNREFUSED.
    const int probe = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    const bool is_dead =
        connect(probe, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 &&
        errno == ECONNREFUSED;
    close(probe);
    if (std::error_code ignored; is_dead && std::filesystem::is_socket(path, ignored)) {
        std::filesystem::remove(path, ignored);
    }
}

/// Runs the work on DPDK's interrupt thread, and waits for it.
void between_interrupts(std::packaged_task<void()> work) {
    const std::future<void> done = work.get_future();
    const auto run = [](void* task) {
        std::packaged_task<void()> own = std::move(*static_cast<std::packaged_task<void()>*>(task));
        own();
    };
    if (rte_eal_alarm_set(1, run, &work) != 0) {
        run(&work);
    }
    done.wait();
}

}  // namespace

Device::Device(const NicOptions& options) : is_memif_(options.device.starts_with("net_memif")) {
    if (is_memif_) {
        remove_stale_socket(options.device);
    }
    // A PCI device was probed as DPDK started.
    const bool present = !options.is_virtual() && find_port(options.name());
    const int result = present ? 0 : rte_dev_probe(with_defaults(options).c_str());
    const std::optional<std::uint16_t> found = find_port(options.name());
    if (result != 0 || !found) {
        fail("DPDK cannot open " + options.name(), -result,
             options.is_virtual()
                 ? "Check the device's arguments, that its driver is installed, "
                   "and that this user may use what it names"
                 : "Run `tactus doctor` with the same config, to check its binding");
    }
    port_ = *found;
    if (const int error = rte_eth_dev_info_get(port_, &info_); error != 0) {
        rte_eth_dev_close(port_);
        fail("DPDK cannot read the limits of " + options.name(), -error);
    }
}

Device::~Device() {
    // memif handles its peer's disconnection on the interrupt thread. Releasing it from another
    // thread could free the same things twice.
    if (is_memif_) {
        between_interrupts(std::packaged_task<void()>([this] { release(); }));
    } else {
        release();
    }
}

int Device::start() {
    const int result = rte_eth_dev_start(port_);
    started_ = result == 0;
    return result;
}

void Device::release() const {
    if (started_) {
        rte_eth_dev_stop(port_);
    }
    rte_eth_dev_close(port_);
    rte_dev_remove(info_.device);
}

}  // namespace tactus::detail::dpdk
