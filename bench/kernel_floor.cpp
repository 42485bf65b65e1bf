// The least that any server which uses the kernel's UDP could spend on the benchmark's packets.
#include <netinet/in.h>
#include <sys/socket.h>

#include <tactus/app/loadgen/bot_network.hpp>
#include <tactus/core/limits.hpp>
#include <tactus/net/io/socket_group.hpp>

#include "baseline.hpp"

namespace tactus::detail::bench {
namespace {

class KernelFloor final : public Baseline {
public:
    KernelFloor(const Load& load, PacketSizes sizes)
        : addresses_(load.clients()),
          snapshot_{buffers_[0].data(), sizes.snapshot},
          input_bytes_(sizes.input) {
        for (std::size_t index = 0; index < batch; ++index) {
            slices_[index] = {buffers_[index].data(), buffers_[index].size()};
            incoming_[index].msg_hdr = {&senders_[index], sizeof(sockaddr_in), &slices_[index], 1};
        }
    }

private:
    using Buffer = std::array<std::uint8_t, max_datagram_bytes>;
    static constexpr std::size_t batch = 128;

    /// Each input starts with its client's number, which is how the addresses are learnt.
    void serve() override {
        for (int count = batch; count == batch;) {
            count = recvmmsg(socket_.descriptor(0), incoming_.data(), batch, MSG_DONTWAIT, nullptr);
            for (int index = 0; index < count; ++index) {
                addresses_[load<std::uint32_t>(buffers_[index].data()) % addresses_.size()] =
                    senders_[index];
            }
            inputs_received_.add(std::max(count, 0));
        }
    }

    void send_snapshots(int match) override {
        unsigned count = 0;
        for (sockaddr_in& client :
             std::span(addresses_).subspan(match * Load::players, Load::players)) {
            if (client.sin_port != 0) {
                outgoing_[count++].msg_hdr = {&client, sizeof client, &snapshot_, 1};
            }
        }
        snapshots_sent_.add(
            std::max(sendmmsg(socket_.descriptor(0), outgoing_.data(), count, MSG_DONTWAIT), 0));
    }

    void run_updates(int match) override {
        const int first = match * Load::players;
        clients_->expect(first);
        while (const std::size_t count = clients_->receive().size()) {
            snapshots_received_.add(count);
        }
        for (int client = first; client < first + Load::players; ++client) {
            store(clients_->prepare().data(), client);
            clients_->send(client, server_, input_bytes_);
        }
        clients_->flush();
    }

    SocketGroup socket_{Address::ipv4({127, 0, 0, 1}, 0), 1, false};
    std::vector<sockaddr_in> addresses_;
    std::vector<Buffer> buffers_{batch};
    std::array<sockaddr_in, batch> senders_{};
    std::array<iovec, batch> slices_{};
    std::array<mmsghdr, batch> incoming_{};
    std::array<mmsghdr, Load::players> outgoing_{};
    iovec snapshot_;

    // The clients' thread has cache lines of its own.
    alignas(64) Address server_ = socket_.address();
    std::unique_ptr<BotNetwork> clients_ = make_loopback_network();
    std::size_t input_bytes_;
};

}  // namespace

Measurement measure_floor(const Load& load, PacketSizes sizes) {
    return KernelFloor(load, sizes).measure(load, sizes);
}

}  // namespace tactus::detail::bench
