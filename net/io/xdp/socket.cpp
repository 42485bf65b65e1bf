#include <thread>

#include <sys/mman.h>
#include <sys/socket.h>

#include <tactus/net/io/xdp/refusal.hpp>
#include <tactus/net/io/xdp/socket.hpp>

namespace tactus::detail::xdp {
namespace {

/// The kernel frees a queue some time after its last user has ended, so a server that starts again
/// at once finds it busy.
constexpr std::chrono::milliseconds busy_interval{50};
constexpr int max_busy_tries = 100;

/// Where it copies, the kernel charges each Ethernet frame to the socket until the card has sent
/// it.
constexpr int charged_bytes_per_frame = 2048;

/// The kernel may give a buffer back before it reports having taken it from a ring. So the rings
/// that it reads have room for each buffer twice.
constexpr int ring_slack = 2;

std::string bind_advice(int error, const XdpCardOptions& options) {
    if (error == EBUSY) {
        return "Another program has an AF_XDP socket there: stop it";
    }
    if (options.zero_copy == ZeroCopy::on) {
        return "Its driver may have no zero copy: set zero_copy = \"auto\"";
    }
    return "Check that `ethtool -l " + options.interface.name + "` lists that queue";
}

template <class Value>
Value xdp_option(int descriptor, int option) {
    Value value{};
    socklen_t size = sizeof value;
    getsockopt(descriptor, SOL_XDP, option, &value, &size);
    return value;
}

}  // namespace

void Socket::Release::operator()(std::uint8_t* memory) const {
    munmap(memory, bytes);
}

Socket::Socket(const XdpCardOptions& options, int queue, bool sends) {
    const auto ring = static_cast<std::uint32_t>(options.ring);
    const std::size_t bytes = frame_bytes * ring * (sends ? 2 : 1);
    void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) {
        const int error = errno;
        refuse("get the buffers of an AF_XDP socket", error, "Lower xdp.ring");
    }
    memory_ = {static_cast<std::uint8_t*>(memory), Release{bytes}};
    madvise(memory, bytes, MADV_HUGEPAGE);
    madvise(memory, bytes, MADV_DONTFORK);

    const xsk_umem_config layout{
        .fill_size = ring * ring_slack, .comp_size = ring, .frame_size = frame_bytes};
    xsk_umem* umem = nullptr;
    if (const int result = xsk_umem__create(&umem, memory, bytes, &fill, &completed, &layout)) {
        refuse(
            "lock " + std::to_string(options.locked_bytes() >> 20) + " MiB for the queues of " +
                options.interface.name,
            -result,
            "Use ulimit -l unlimited, or LimitMEMLOCK=infinity under systemd, or lower xdp.ring");
    }
    umem_.reset(umem);

    // Before binding, since a driver with zero copy takes buffers as soon as it is bound.
    std::uint32_t first = 0;
    xsk_ring_prod__reserve(&fill, ring, &first);
    for (std::uint32_t index = 0; index < ring; ++index) {
        *xsk_ring_prod__fill_addr(&fill, first + index) = index * frame_bytes;
    }
    xsk_ring_prod__submit(&fill, ring);

    int error = bind(options, queue, sends);
    for (int tries = 1; error == EBUSY && tries < max_busy_tries; ++tries) {
        std::this_thread::sleep_for(busy_interval);
        error = bind(options, queue, sends);
    }
    if (error != 0) {
        refuse("bind to queue " + std::to_string(queue) + " of " + options.interface.name, error,
               bind_advice(error, options));
    }
    const int send_buffer_bytes = options.ring * charged_bytes_per_frame;
    setsockopt(descriptor(), SOL_SOCKET, SO_SNDBUFFORCE, &send_buffer_bytes,
               sizeof send_buffer_bytes);
}

int Socket::bind(const XdpCardOptions& options, int queue, bool sends) {
    // With neither flag, the kernel tries zero copy first.
    const int unless_forced = options.zero_copy == ZeroCopy::off ? XDP_COPY : 0;
    const int copying = options.zero_copy == ZeroCopy::on ? XDP_ZEROCOPY : unless_forced;
    xsk_socket_config config{};
    config.rx_size = options.ring;
    config.tx_size = options.ring * ring_slack;
    config.libxdp_flags = XSK_LIBXDP_FLAGS__INHIBIT_PROG_LOAD;
    config.bind_flags = static_cast<__u16>(XDP_USE_NEED_WAKEUP | copying);
    xsk_socket* made = nullptr;
    const int result = xsk_socket__create(&made, options.interface.name.c_str(), queue, umem_.get(),
                                          &received, sends ? &outgoing : nullptr, &config);
    socket_.reset(made);
    return -result;
}

bool Socket::is_zero_copy() const {
    return (xdp_option<xdp_options>(descriptor(), XDP_OPTIONS).flags & XDP_OPTIONS_ZEROCOPY) != 0;
}

void Socket::add_losses(NicStatus& status) const {
    const auto counts = xdp_option<xdp_statistics>(descriptor(), XDP_STATISTICS);
    status.missed += counts.rx_dropped + counts.rx_ring_full;
    status.starved += counts.rx_fill_ring_empty_descs;
}

}  // namespace tactus::detail::xdp
