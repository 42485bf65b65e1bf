#include <thread>

#include <tactus/app/loadgen/bot_network.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/net/io/dpdk_link.hpp>

namespace tactus::detail {
namespace {

constexpr Duration link_patience = 10s;
constexpr Duration closing_patience = 300ms;

/// Ten milliseconds of a full shard's inputs.
constexpr int generator_ring = 16384;

/// Players live in 198.19.0.0/16, half of the range that RFC 2544 sets aside for benchmarks. Past
/// 65,536 bots they share addresses, on further ports.
constexpr int first_player_port = 20000;

Address address_of_socket(int socket_index) {
    return Address::ipv4({198, 19, static_cast<std::uint8_t>(socket_index >> 8),
                          static_cast<std::uint8_t>(socket_index)},
                         static_cast<std::uint16_t>(first_player_port + (socket_index >> 16)));
}

std::optional<int> socket_of_address(const Address& address) {
    const int page = address.port - first_player_port;
    const bool is_a_player = address.is_ipv4() && address.ip[12] == 198 && address.ip[13] == 19;
    return is_a_player && page >= 0 && page < 1024
               ? std::optional(page << 16 | address.ip[14] << 8 | address.ip[15])
               : std::nullopt;
}

class DpdkNetwork final : public BotNetwork {
public:
    DpdkNetwork(const std::string& device, const Subnet& subnet)
        : link_({.device = device, .ring = generator_ring},
                {.ipv4 = subnet, .stands_for_all = true}),
          transport_(link_.make_transport(0, counters_)) {
        const Instant deadline = SystemClock().now() + link_patience;
        while (!link_.nic().status().link_up) {
            if (SystemClock().now() > deadline) {
                throw std::runtime_error("--dpdk: the link stays down; is the server on it?");
            }
            std::this_thread::sleep_for(10ms);
        }
    }

    /// memif takes its rings away at once, so the server must have sent its last close messages by
    /// then.
    ~DpdkNetwork() override { std::this_thread::sleep_for(closing_patience); }

    MutableBytes prepare() override { return transport_->prepare(); }

    void send(int socket_index, const Address& to, std::size_t size) override {
        transport_->send_from(address_of_socket(socket_index), to, size);
    }

    void flush() override { transport_->flush(); }

    std::span<const Arrival> receive() override {
        const std::span<const Datagram> batch = transport_->receive();
        std::size_t count = 0;
        for (std::size_t index = 0; index < batch.size(); ++index) {
            if (const std::optional<int> socket_index =
                    socket_of_address(transport_->destination(index))) {
                arrivals_[count++] = {*socket_index, batch[index].bytes};
            }
        }
        return std::span(arrivals_).first(count);
    }

private:
    TransportCounters counters_;
    DpdkLink link_;
    std::unique_ptr<EthernetTransport> transport_;
    std::array<Arrival, NicQueue::max_batch> arrivals_{};
};

}  // namespace

std::unique_ptr<BotNetwork> make_dpdk_network(const std::string& device,
                                              const std::string& address) {
    const std::optional<Subnet> subnet = Subnet::parse(address);
    if (!subnet || !subnet->ip.is_ipv4()) {
        throw InputError("--dpdk-address: " + string_literal(address) +
                         " is not an IPv4 address with a prefix, such as 198.18.0.2/30");
    }
    return std::make_unique<DpdkNetwork>(device, *subnet);
}

}  // namespace tactus::detail
