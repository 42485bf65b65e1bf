#include <utility>
#include <vector>

#include <tactus/app/loadgen/bot_network.hpp>
#include <tactus/net/io/descriptor.hpp>
#include <tactus/net/io/socket_address.hpp>

namespace tactus::detail {
namespace {

/// A few ticks of this many snapshots fit a socket buffer of the default size.
constexpr int bots_per_socket = 64;

/// Bot socket 0 is 127.1.0.0. All of 127.0.0.0/8 is this machine's, with nothing to set up.
constexpr std::uint32_t first_loopback_address = 0x7f010000;

/// A batch of datagrams, each with the address of ours that it is from or for.
struct AddressedBatch {
    struct Slot {
        alignas(cmsghdr) std::array<std::uint8_t, CMSG_SPACE(sizeof(in_pktinfo))> control{};
        iovec part{};
        SocketAddress peer;
        std::array<std::uint8_t, longest_junk_bytes> bytes{};
    };

    /// Returns the header of the control message, with room for its in_pktinfo.
    cmsghdr* reset(std::size_t index, std::size_t size) {
        Slot& slot = slots[index];
        slot.part = {slot.bytes.data(), size};
        messages[index].msg_hdr = {.msg_name = slot.peer.data(),
                                   .msg_namelen = sizeof(sockaddr_in),
                                   .msg_iov = &slot.part,
                                   .msg_iovlen = 1,
                                   .msg_control = slot.control.data(),
                                   .msg_controllen = slot.control.size()};
        return CMSG_FIRSTHDR(&messages[index].msg_hdr);
    }

    /// More than one socket's snapshots, so that a read which is not full has emptied it.
    static constexpr std::size_t capacity = bots_per_socket + 16;

    std::array<mmsghdr, capacity> messages{};
    std::array<Slot, capacity> slots{};
};

/// If the socket cannot be opened, its datagrams are lost and its bots fail to join.
Descriptor open_shared_socket() {
    Descriptor made(socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    const auto set = [&](int level, int option, int value) {
        return setsockopt(made.number(), level, option, &value, sizeof value) == 0;
    };
    if (made && set(IPPROTO_IP, IP_PKTINFO, 1)) {
        set(IPPROTO_IP, IP_MTU_DISCOVER, IP_PMTUDISC_DO);
        set(SOL_SOCKET, SO_RCVBUF, 1 << 20);
    }
    return made;
}

class LoopbackNetwork final : public BotNetwork {
public:
    LoopbackNetwork() {
        for (std::size_t index = 0; index < AddressedBatch::capacity; ++index) {
            incoming_.reset(index, longest_junk_bytes);
        }
    }

    MutableBytes prepare() override { return outgoing_.slots[queued_].bytes; }

    void send(int socket_index, const Address& to, std::size_t size) override {
        if (!to.is_ipv4() || to.ip[12] != 127) [[unlikely]] {
            if (!elsewhere_) {
                elsewhere_ = make_socket_network();
            }
            std::ranges::copy(prepare().first(size), elsewhere_->prepare().begin());
            elsewhere_->send(socket_index, to, size);
            return;
        }
        cmsghdr* control = outgoing_.reset(queued_, size);
        *control = {.cmsg_len = CMSG_LEN(sizeof(in_pktinfo)),
                    .cmsg_level = IPPROTO_IP,
                    .cmsg_type = IP_PKTINFO};
        store(CMSG_DATA(control),
              in_pktinfo{.ipi_spec_dst = {htonl(first_loopback_address + socket_index)}});
        outgoing_.slots[queued_].peer = SocketAddress(to);
        senders_[queued_] = socket_index / bots_per_socket;
        if (++queued_ == AddressedBatch::capacity) {
            flush();
        }
    }

    void flush() override {
        for (std::size_t first = 0, end = 0; first < queued_; first = end) {
            while (end < queued_ && senders_[end] == senders_[first]) {
                ++end;
            }
            // What the kernel refuses is lost, as on any network.
            sendmmsg(socket_at(senders_[first]), &outgoing_.messages[first],
                     static_cast<unsigned>(end - first), 0);
        }
        queued_ = 0;
    }

    void expect(int socket_index) override {
        if (expected_.empty() || expected_.back() != socket_index / bots_per_socket) {
            expected_.push_back(socket_index / bots_per_socket);
        }
        if (elsewhere_) {
            elsewhere_->expect(socket_index);
        }
    }

    std::span<const Arrival> receive() override {
        while (!expected_.empty()) {
            if (const std::span<const Arrival> batch = read_last_expected(); !batch.empty()) {
                return batch;
            }
        }
        return elsewhere_ ? elsewhere_->receive() : std::span<const Arrival>{};
    }

    void close(int socket_index) override {
        if (elsewhere_) {
            elsewhere_->close(socket_index);
        }
    }

private:
    int socket_at(int index) {
        while (std::ssize(sockets_) <= index) {
            sockets_.push_back(open_shared_socket());
        }
        return sockets_[index].number();
    }

    std::span<const Arrival> read_last_expected() {
        const int count = recvmmsg(socket_at(expected_.back()), incoming_.messages.data(),
                                   AddressedBatch::capacity, 0, nullptr);
        if (std::cmp_less(count, AddressedBatch::capacity)) {
            expected_.pop_back();
        }
        std::size_t kept = 0;
        for (int index = 0; index < count; ++index) {
            const std::size_t size = incoming_.messages[index].msg_len;
            const auto info =
                load<in_pktinfo>(CMSG_DATA(incoming_.reset(index, longest_junk_bytes)));
            const std::uint32_t socket_index = ntohl(info.ipi_addr.s_addr) - first_loopback_address;
            if (socket_index < sockets_.size() * bots_per_socket) {
                arrivals_[kept++] = {static_cast<int>(socket_index),
                                     MutableBytes(incoming_.slots[index].bytes).first(size)};
            }
        }
        return std::span(arrivals_).first(kept);
    }

    std::vector<Descriptor> sockets_;
    std::unique_ptr<BotNetwork> elsewhere_;

    AddressedBatch outgoing_;
    std::array<int, AddressedBatch::capacity> senders_{};  ///< Each datagram's socket.
    std::size_t queued_ = 0;

    std::vector<int> expected_;
    AddressedBatch incoming_;
    std::array<Arrival, AddressedBatch::capacity> arrivals_{};
};

}  // namespace

std::unique_ptr<BotNetwork> make_loopback_network() {
    return std::make_unique<LoopbackNetwork>();
}

}  // namespace tactus::detail
