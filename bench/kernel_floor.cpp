// The least that any server which uses the kernel's UDP could spend on the benchmark's packets.
#include <thread>

#include <netinet/in.h>
#include <pthread.h>
#include <sys/socket.h>

#include <tactus/core/counter.hpp>
#include <tactus/core/limits.hpp>
#include <tactus/net/io/socket_group.hpp>
#include <tactus/net/io/system_clock.hpp>
#include <tactus/net/io/udp_socket.hpp>
#include <tactus/shard/cpus.hpp>

#include "measurement.hpp"

namespace tactus::bench {
namespace {

using Buffer = std::array<std::uint8_t, max_datagram_bytes>;

Instant next_wake(Instant now) {
    return Instant{(now.time_since_epoch() / Load::wake + 1) * Load::wake};
}

class BareServer {
public:
    BareServer(const Load& load, int socket, std::size_t snapshot_bytes)
        : load_(load),
          socket_(socket),
          clients_(load.matches * Load::players),
          snapshot_{buffers_[0].data(), snapshot_bytes} {
        for (std::size_t index = 0; index < batch; ++index) {
            slices_[index] = {buffers_[index].data(), buffers_[index].size()};
            incoming_[index].msg_hdr = {&senders_[index], sizeof(sockaddr_in), &slices_[index], 1};
        }
    }

    void run(const std::stop_token& stop) {
        pin_this_thread(load_.server_cpu);
        Instant next_tick = next_wake(SystemClock().now());
        for (int match = 0; !stop.stop_requested();) {
            sleep_until(next_wake(SystemClock().now()));
            receive();
            for (; next_tick <= SystemClock().now(); next_tick += Load::tick / load_.matches) {
                send(match);
                match = (match + 1) % load_.matches;
            }
        }
    }

    Counter received;
    Counter sent;

private:
    static constexpr std::size_t batch = 128;

    /// Each input starts with its client's number, which is how the addresses are learnt.
    void receive() {
        for (int count = batch; count == batch;) {
            count = recvmmsg(socket_, incoming_.data(), batch, MSG_DONTWAIT, nullptr);
            for (int index = 0; index < count; ++index) {
                clients_[load<std::uint32_t>(buffers_[index].data()) % clients_.size()] =
                    senders_[index];
            }
            received.add(std::max(count, 0));
        }
    }

    void send(int match) {
        unsigned count = 0;
        for (sockaddr_in& client :
             std::span(clients_).subspan(match * Load::players, Load::players)) {
            if (client.sin_port != 0) {
                outgoing_[count++].msg_hdr = {&client, sizeof client, &snapshot_, 1};
            }
        }
        sent.add(std::max(sendmmsg(socket_, outgoing_.data(), count, MSG_DONTWAIT), 0));
    }

    Load load_;
    int socket_;
    std::vector<sockaddr_in> clients_;
    std::vector<Buffer> buffers_{batch};
    std::array<sockaddr_in, batch> senders_{};
    std::array<iovec, batch> slices_{};
    std::array<mmsghdr, batch> incoming_{};
    std::array<mmsghdr, Load::players> outgoing_{};
    iovec snapshot_;
};

/// As a real client does, each reads its own socket and sends one input a frame.
void run_clients(const Load& load, const Address& server, std::size_t input_bytes,
                 Counter& received, const std::stop_token& stop) {
    pin_this_thread(load.client_cpu);
    std::vector<UdpSocket> sockets(load.matches * Load::players);
    const Duration spacing = Duration{1s} / (Load::inputs_per_second * std::ssize(sockets));
    Buffer buffer{};
    Instant due = SystemClock().now();
    for (std::uint32_t client = 0; !stop.stop_requested();
         sleep_until(next_wake(SystemClock().now()))) {
        for (const Instant now = SystemClock().now(); due <= now; due += spacing) {
            while (sockets[client].receive(buffer)) {
                received.add();
            }
            store(buffer.data(), client);
            sockets[client].send(server, Bytes(buffer).first(input_bytes));
            client = (client + 1) % static_cast<std::uint32_t>(sockets.size());
        }
    }
}

}  // namespace

Measurement measure_floor(const Load& load, std::size_t input_bytes, std::size_t snapshot_bytes) {
    const SocketGroup socket(Address::ipv4({127, 0, 0, 1}, 0), 1, false);
    BareServer server(load, socket.descriptor(0), snapshot_bytes);
    Counter delivered;
    std::jthread serving([&](const std::stop_token& stop) { server.run(stop); });
    const std::jthread playing([&](const std::stop_token& stop) {
        run_clients(load, socket.address(), input_bytes, delivered, stop);
    });
    clockid_t cpu_clock{};
    pthread_getcpuclockid(serving.native_handle(), &cpu_clock);

    struct Reading {
        Instant time;
        Duration cpu;
        std::uint64_t received, sent, delivered;
    };
    const auto read_after = [&](Duration wait) {
        std::this_thread::sleep_for(wait);
        return Reading{SystemClock().now(), read_cpu_clock(cpu_clock), server.received.value(),
                       server.sent.value(), delivered.value()};
    };
    const Reading start = read_after(load.warm_up);
    const Reading end = read_after(load.window);
    const Duration time = end.time - start.time;
    const auto sent = static_cast<double>(end.sent - start.sent);
    return {to_seconds(end.cpu - start.cpu) / to_seconds(time) / load.matches,
            std::min({static_cast<double>(end.received - start.received) / load.inputs_in(time),
                      sent / load.snapshots_in(time),
                      static_cast<double>(end.delivered - start.delivered) / sent}),
            input_bytes, snapshot_bytes};
}

}  // namespace tactus::bench
