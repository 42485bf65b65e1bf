// Frames as a card delivers them, to the stack that stands in for the kernel's.
#include "fuzz/fuzz.hpp"
#include "net/io/ethernet/frames.hpp"

namespace tactus::detail::fuzz {
namespace {

using namespace frames;

// A move's options. Few mutations would get past a checksum without the first two.
constexpr std::uint8_t card_verified = 1;
constexpr std::uint8_t mend_icmp_checksum = 2;
constexpr std::uint8_t pool_empty = 4;
constexpr std::uint8_t tag_stripped = 8;

ByteVector with_icmp_mended(const ByteVector& frame) {
    const bool v4 = frame.size() > 12 && frame[12] == 0x08;
    const std::size_t start = v4 ? 34 : 54;
    if (frame.size() < start + 4) {
        return frame;
    }
    const Bytes all = frame;
    const Bytes message = all.subspan(start);
    const ByteVector pseudo =
        v4 ? ByteVector{} : join({all.subspan(22, 32), word(58), word(message.size())});
    return join({all.first(start), summed({message.begin(), message.end()}, 2, pseudo)});
}

void check_sent(ByteVector& frame) {
    MutableBytes rest = frame;
    LinkHeader link;
    require(!link.read(rest) && link.from == our_mac, "a frame is from our card");
    if (link.type == EtherType::arp) {
        return;
    }
    IpHeader ip;
    require(!(link.type == EtherType::ipv4 ? ip.read_ipv4(rest, false) : ip.read_ipv6(rest)),
            "what is sent reads back");
    require(dual_stack().owns(ip.from), "a packet is from our address");
    if (UdpHeader udp; ip.protocol == IpProtocol::udp) {
        require(!udp.read(rest, ip, false) && !is_multicast(link.to),
                "a datagram is sound, and for one host");
    }
}

}  // namespace

std::vector<ByteVector> seeds() {
    const Link peer{our_mac, peer_mac};
    std::vector<ByteVector> all;
    for (const ByteVector& frame :
         {peer.udp(near4, server4, hello), peer.udp(near6, server6, hello),
          Link{.vlan = 5}.udp(far4, server4, hello), peer.udp(far6, server6, hello),
          peer.arp(1, near4, server4), peer.solicitation(near6, server6, server6),
          peer.advertisement(near6, server6, 0x60), peer.icmp(far4, server4, 8, hello),
          peer.icmp(far6, server6, 128, hello)}) {
        all.push_back(
            Script{.moves = {{0, card_verified | mend_icmp_checksum, frame}, {200, 0, frame}}}
                .to_bytes());
    }
    return all;
}

void run(Bytes input) {
    Station station;
    station.settle();
    for (const Move& move : Script::from(input).moves) {
        station.queue.verified = (move.options & card_verified) != 0;
        station.queue.pool_is_empty = (move.options & pool_empty) != 0;
        station.queue.stripped_vlan = (move.options & tag_stripped) != 0 ? 5 : 0;
        const bool mend = (move.options & mend_icmp_checksum) != 0;
        for (const Datagram& datagram :
             station.take(mend ? with_icmp_mended(move.bytes) : move.bytes)) {
            station.send(datagram.from, datagram.bytes);
        }
        std::vector<ByteVector> sent = station.sent(move.wait_ms * 50ms);
        std::ranges::for_each(sent, check_sent);
    }
}

}  // namespace tactus::detail::fuzz
