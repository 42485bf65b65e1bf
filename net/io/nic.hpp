// A network card that the process drives itself: all that Tactus asks of the DPDK module. It moves
// whole Ethernet frames, and knows nothing of what is in them.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include <tactus/core/bytes.hpp>

namespace tactus::detail {

using MacAddress = std::array<std::uint8_t, 6>;

struct NicPacket {
    MutableBytes bytes;
    bool verified = false;  ///< The card found its IP and UDP checksums good.

    /// A VLAN tag that the driver took out of the Ethernet frame, or 0.
    std::uint16_t stripped_vlan = 0;
};

/// The sizes of the headers before UDP, for a card that is to finish the checksums. Zeros ask it
/// not to.
struct ChecksumRequest {
    std::uint8_t link_bytes = 0;
    std::uint8_t ip_bytes = 0;  ///< 20 for IPv4, and 40 for IPv6.
};

/// One receive ring and one send ring. Made, used and destroyed on one thread. No call blocks.
class NicQueue {
public:
    static constexpr std::size_t max_batch = 128;

    /// Room for the longest datagram under the longest headers.
    static constexpr std::size_t buffer_bytes = 1344;

    virtual ~NicQueue() = default;

    /// The next Ethernet frames that have arrived. They are the caller's until the next call to
    /// `receive`.
    virtual std::span<const NicPacket> receive() = 0;

    /// The card's own buffer for the next Ethernet frame, the same one until `send`. Empty if the
    /// pool is.
    virtual MutableBytes prepare() = 0;

    /// Queues `frame`, which lies within the prepared buffer. A full burst goes out by itself.
    virtual void send(MutableBytes frame, ChecksumRequest request) = 0;

    /// Sends what is queued. Returns how many Ethernet frames the ring has refused since the last
    /// call.
    virtual std::size_t flush() = 0;

    /// How often the link has come up, where that is known. A card takes Ethernet frames while it
    /// has no link, and loses them.
    virtual std::uint32_t link_ups() const { return 0; }
};

/// What the card looks at to choose a datagram's queue.
struct Steering {
    enum class By : std::uint8_t {
        nothing,       ///< Only a hash of the sender's address, if the card has one.
        payload_byte,  ///< Byte 1.
        udp_port,      ///< Queue N takes `udp_port` + N.
    };

    By by = By::nothing;
    std::uint16_t udp_port = 0;

    // The families that need rules.
    bool ipv4 = false;
    bool ipv6 = false;
};

enum class Hugepages : std::uint8_t {
    automatic,  ///< For a PCI device, and not for a virtual one.
    on,
    off,
};

struct NicOptions {
    /// A PCI address, or a virtual device such as "net_af_packet0,iface=veth0".
    std::string device;
    int queues = 1;

    /// Ethernet frames in each ring, or as many as the card allows. 8,192 hold 5 ms of a full
    /// shard's input.
    int ring = 8192;

    /// Buffers in each queue's pool. 0: enough that it cannot run out.
    int buffers = 0;
    bool checksum_offload = true;
    std::uint16_t vlan = 0;  ///< For the card's filter. Ethernet frames keep their tags.
    Steering steering;
    std::vector<MacAddress> multicast;  ///< The groups that the card must let in.

    // DPDK starts once in a process, so the options below count only for the first card.
    Hugepages hugepages = Hugepages::automatic;
    std::vector<std::string> eal;  ///< Further arguments for `rte_eal_init`.

    /// The module's file. Empty: $TACTUS_DPDK_MODULE, or else the one that came with the program.
    std::string module;

    /// The device without its arguments.
    std::string name() const { return device.substr(0, device.find(',')); }
    bool is_virtual() const { return device.starts_with("net_") || device.starts_with("virtio_"); }

    /// What DPDK takes for so many queues, with some to spare: its own, and under 3 KiB a buffer.
    std::uint64_t memory_bytes(std::uint64_t queue_count) const {
        return (64 << 20) + queue_count * (2 * ring + 2048) * 3072;
    }

    bool uses_hugepages() const {
        return hugepages == Hugepages::automatic ? !is_virtual() : hugepages == Hugepages::on;
    }
};

/// What the card turned out to be.
struct NicFacts {
    MacAddress mac{};
    bool finishes_ipv4_checksums = false;
    bool finishes_ipv6_checksums = false;

    /// Why it will not steer as it was asked to. Empty if it will.
    std::string steering_refusal;
};

struct NicStatus {
    bool link_up = false;
    std::uint64_t missed = 0;   ///< Ethernet frames dropped because a receive ring was full.
    std::uint64_t starved = 0;  ///< Times that it found the pool empty.
};

/// A started port. It must outlive its queues. Any thread may call it.
class Nic {
public:
    virtual ~Nic() = default;

    virtual const NicFacts& facts() const = 0;

    /// May block, so it is not for a shard.
    virtual NicStatus status() const = 0;

    /// Call it on the thread that will use the queue.
    virtual std::unique_ptr<NicQueue> open_queue(int index) = 0;
};

/// The module's one export. The number in its name rises with every change to this file.
using NicEntry = Nic*(const NicOptions& options);
inline constexpr const char* nic_entry_name = "tactus_open_nic_2";

}  // namespace tactus::detail
