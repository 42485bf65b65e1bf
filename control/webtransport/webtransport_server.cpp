#include <linux/filter.h>
#include <poll.h>
#include <sys/socket.h>

#include <tactus/control/support/log.hpp>
#include <tactus/control/webtransport/quic_endpoint.hpp>
#include <tactus/control/webtransport/webtransport_server.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {
namespace {

/// So that a flood cannot keep a thread from sending.
constexpr int most_quic_batches_in_a_wake = 32;

/// Takes each packet to the thread that the first byte of its connection id names. Going by the
/// sender's address instead would lose a browser whose address changes.
void steer_by_connection_id(int socket, std::uint32_t threads) {
    constexpr std::uint32_t long_header_bit = 0x80;
    constexpr std::uint32_t id_in_long_header = 6;
    constexpr std::uint32_t id_in_short_header = 1;
    std::array<sock_filter, 7> program{{
        {.code = BPF_LD | BPF_B | BPF_ABS, .k = 0},
        {.code = BPF_JMP | BPF_JSET | BPF_K, .jt = 0, .jf = 2, .k = long_header_bit},
        {.code = BPF_LD | BPF_B | BPF_ABS, .k = id_in_long_header},
        {.code = BPF_JMP | BPF_JA, .k = 1},
        {.code = BPF_LD | BPF_B | BPF_ABS, .k = id_in_short_header},
        {.code = BPF_ALU | BPF_MOD | BPF_K, .k = threads},
        {.code = BPF_RET | BPF_A},
    }};
    const sock_fprog whole{program.size(), program.data()};
    if (setsockopt(socket, SOL_SOCKET, SO_ATTACH_REUSEPORT_CBPF, &whole, sizeof whole) != 0) {
        throw std::runtime_error(
            "the kernel will not steer WebTransport's packets; set webtransport.threads to 1");
    }
}

SocketGroup open_quic_sockets(const Address& bind, std::size_t count) {
    try {
        return {bind, static_cast<int>(count), false};
    } catch (const std::runtime_error& error) {
        throw std::runtime_error(std::string("webtransport.listen: ") + error.what());
    }
}

}  // namespace

WebTransportServer::WebTransportServer(const Address& bind, const WebTransportSettings& settings,
                                       CertificateSource certificates, TunnelGroups& groups)
    : origins_(settings.origins),
      certificates_(std::move(certificates)),
      sockets_(open_quic_sockets(bind, groups.size())) {
    if (groups.size() > 1) {
        steer_by_connection_id(sockets_.descriptor(0), static_cast<std::uint32_t>(groups.size()));
    }
    for (int thread = 0; thread < std::ssize(groups); ++thread) {
        threads_.emplace_back(
            [this, thread, &groups](const std::stop_token& stop) { serve(stop, thread, groups); });
    }
}

void WebTransportServer::serve(const std::stop_token& stop, int thread,
                               TunnelGroups& groups) const {
    pthread_setname_np(pthread_self(), "webtransport");
    QuicSocket socket(sockets_.descriptor(thread), sockets_.address());
    QuicIds ids(thread, static_cast<int>(groups.size()));
    QuicEndpoint endpoint({groups[thread], socket, ids, origins_}, certificates_);
    const auto receive = [&](const QuicPath& path, Bytes packet) {
        endpoint.receive(path, packet, SystemClock().now());
    };
    for (bool is_last = false; !is_last;) {
        is_last = stop.stop_requested();
        const Instant began = SystemClock().now();
        try {
            for (int batch = 0; batch < most_quic_batches_in_a_wake && socket.receive(receive);) {
                ++batch;
            }
            endpoint.flush(SystemClock().now());
        } catch (const std::exception& error) {
            log(LogLevel::error, std::string("a WebTransport packet was lost: ") + error.what());
        }
        // As on a shard, batches on a timer cost less than a wake for each packet.
        if (!endpoint.is_empty()) {
            std::this_thread::sleep_until(began + TunnelGroup::busy_interval);
        } else if (!is_last) {
            pollfd readable{.fd = sockets_.descriptor(thread), .events = POLLIN};
            ::poll(&readable, 1, TunnelGroup::idle_interval / 1ms);
        }
    }
    endpoint.close_all(SystemClock().now());
}

}  // namespace tactus::detail
