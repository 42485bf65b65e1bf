#include <tactus/core/assert.hpp>
#include <tactus/net/io/ethernet/shared_card_transport.hpp>

namespace tactus::detail {
namespace {

/// How many bursts with nothing but faulty Ethernet frames one call reads before it gives up.
constexpr int max_faulty_bursts = 16;

static_assert(max_header_bytes + max_datagram_bytes <= NicQueue::buffer_bytes);

}  // namespace

SharedCardTransport::SharedCardTransport(Card card, std::unique_ptr<Transport> socket,
                                         ReturnPaths& paths, TransportCounters& counters,
                                         Counter& socket_sends)
    : card_(std::move(card)),
      socket_(std::move(socket)),
      paths_(paths),
      counters_(counters),
      socket_sends_(socket_sends) {}

std::span<const Datagram> SharedCardTransport::receive() {
    is_sockets_turn_ = !is_sockets_turn_;
    std::span<const Datagram> batch =
        is_sockets_turn_ ? receive_from_socket() : receive_from_card();
    if (batch.empty()) {
        batch = is_sockets_turn_ ? receive_from_card() : receive_from_socket();
    }
    is_socket_empty_ = is_socket_empty_ && !batch.empty();
    return batch;
}

std::span<const Datagram> SharedCardTransport::receive_from_socket() {
    const auto batch = is_socket_empty_ ? std::span<const Datagram>{} : socket_->receive();
    is_socket_empty_ = batch.empty();
    return batch;
}

std::span<const Datagram> SharedCardTransport::receive_from_card() {
    received_count_ = 0;
    for (int left = card_.queue ? max_faulty_bursts : 0; left > 0 && received_count_ == 0; --left) {
        const std::span<const NicPacket> burst = card_.queue->receive();
        if (burst.empty()) {
            break;
        }
        for (const NicPacket& frame : burst) {
            if (const EthernetFault fault = take(frame)) [[unlikely]] {
                counters_.dropped(*fault).add();
            }
        }
    }
    return {received_.data(), received_count_};
}

[[gnu::always_inline]] inline EthernetFault SharedCardTransport::take(const NicPacket& frame) {
    MutableBytes rest = frame.bytes;
    LinkHeader link;
    IpHeader ip;
    UdpHeader udp;
    if (const EthernetFault fault = link.read(rest)) {
        return fault;
    }
    if (const EthernetFault fault = link.type == EtherType::ipv4
                                        ? ip.read_ipv4(rest, frame.verified)
                                        : ip.read_ipv6(rest)) {
        return fault;
    }
    if (const EthernetFault fault = udp.read(rest, ip, frame.verified)) {
        return fault;
    }
    if (!ip.from.is_unicast() || udp.from == 0 || rest.size() > max_datagram_bytes) {
        return EthernetDrop::malformed;
    }
    if (const ReturnPath path{ip.to, link.from}; path != last_path_) {
        last_path_ = path;
        last_number_ = paths_.number_of(path);
    }
    received_[received_count_++] = {
        {.ip = ip.from.octets(), .port = udp.from, .local = last_number_}, rest};
    return {};
}

MutableBytes SharedCardTransport::prepare() {
    const MutableBytes buffer = card_.queue ? card_.queue->prepare() : MutableBytes{};
    prepared_ = buffer.empty() ? scratch_.data() : &buffer[max_header_bytes];
    return {prepared_, max_datagram_bytes};
}

void SharedCardTransport::send(const Address& to, std::size_t size) {
    require(prepared_ != nullptr && size <= max_datagram_bytes, "a datagram is prepared, and fits");
    const MutableBytes payload{std::exchange(prepared_, nullptr), size};
    const ReturnPath* path = paths_.find(to.local);
    if (path == nullptr || !card_.queue) [[unlikely]] {
        send_by_socket(to, payload);
    } else if (payload.data() == scratch_.data()) [[unlikely]] {
        counters_.dropped(EthernetDrop::pool_empty).add();
        counters_.send_failures.add();
    } else {
        const IpHeader ip{path->own, Ip::of(to), IpProtocol::udp};
        const LinkHeader link{path->neighbour, card_.mac, 0, ip.ether_type()};
        const MutableBytes datagram = UdpHeader{card_.port, to.port}.write_before(payload, ip);
        card_.queue->send(link.write_before(ip.write_before(datagram)), {});
        counters_.zero_copy_sends.add(card_.is_zero_copy ? 1 : 0);
    }
}

void SharedCardTransport::send_by_socket(Address to, Bytes payload) {
    if (const ReturnPath* path = paths_.find(to.local)) {
        to.local = paths_.socket_number_of(*path);
    }
    std::ranges::copy(payload, socket_->prepare().begin());
    socket_->send(to, payload.size());
    socket_sends_.add();
}

void SharedCardTransport::flush() {
    const std::size_t refused = card_.queue ? card_.queue->flush() : 0;
    counters_.dropped(EthernetDrop::ring_full).add(refused);
    counters_.send_failures.add(refused);
    socket_->flush();
    is_socket_empty_ = false;
}

}  // namespace tactus::detail
