// A network card that the kernel keeps, and shares through AF_XDP: all that Tactus asks of the XDP
// module. A filter in the driver picks out the game's datagrams, and all else goes to the kernel.
#pragma once

#include <string_view>

#include <tactus/core/address.hpp>
#include <tactus/net/io/nic.hpp>

namespace tactus::detail {

/// Where the filter runs.
enum class XdpMode : std::uint8_t {
    automatic,  ///< In the driver if it has XDP, and otherwise as `generic`.
    native,
    generic,  ///< Just above any driver, once the kernel has made a buffer for the packet.
};
inline constexpr std::array<std::string_view, 3> xdp_mode_names{"auto", "native", "generic"};

inline std::string_view name_of(XdpMode mode) {
    return xdp_mode_names[static_cast<std::size_t>(mode)];
}

/// Whether the network card reads datagrams where they were built, and under AF_XDP whether it
/// also writes them where they are read.
enum class ZeroCopy {
    automatic,  ///< Unless the kernel has to copy, as it must on loopback and veth.
    on,
    off,
};

/// A first byte that a datagram may have, and the lengths that go with it.
struct DatagramShape {
    std::uint8_t type = 0;
    std::uint16_t min_bytes = 0;
    std::uint16_t max_bytes = 0;
};

/// A datagram that has none of these shapes is junk.
using DatagramShapes = std::array<DatagramShape, 3>;
inline constexpr std::array<std::string_view, 3> xdp_junk_names{"unknown_type", "too_short",
                                                                "too_long"};

/// One of the kernel's Ethernet interfaces.
struct KernelInterface {
    std::string name;
    int index = 0;
    MacAddress mac{};
    bool is_up = false;
    int receive_queues = 1;
    int send_queues = 1;
    std::vector<Address> addresses;  ///< With no port, and none that is link-local.
};

struct XdpCardOptions {
    /// The filter takes datagrams for each of its addresses.
    KernelInterface interface;
    std::uint16_t port = 0;
    DatagramShapes shapes{};
    int shards = 1;

    XdpMode mode = XdpMode::automatic;
    ZeroCopy zero_copy = ZeroCopy::automatic;
    int ring = 0;  ///< Ethernet frames in each ring. A power of two.

    static constexpr std::size_t frame_bytes = 2048;

    /// Shards below this number have a queue. The filter leaves the others' datagrams to the
    /// kernel.
    int shards_on_card() const {
        return std::min({shards, interface.receive_queues, interface.send_queues});
    }

    /// Every receive queue is read, and each shard on the card sends on one.
    std::uint64_t locked_bytes() const {
        return frame_bytes * ring * (interface.receive_queues + shards_on_card());
    }
};

struct XdpStatus {
    NicStatus nic;
    XdpMode mode = XdpMode::native;  ///< Never `automatic`.
    bool is_zero_copy = false;
    std::array<std::uint64_t, xdp_junk_names.size()> junk{};

    /// Datagrams for the game's port that the filter left to the kernel's sockets.
    std::uint64_t passed = 0;
};

/// It must outlive its queues. Any thread may call it, and every call may block, or throw
/// std::runtime_error with advice. A new one has loaded its filter, and touched no interface.
class XdpCard {
public:
    virtual ~XdpCard() = default;

    /// Whether the interface has an XDP program already.
    virtual bool is_taken() const = 0;

    /// The filter stays until the card is destroyed or the process ends, however it ends.
    virtual void attach() = 0;

    /// For a shard on the card, once attached. Call it on the thread that will use the queue.
    virtual std::unique_ptr<NicQueue> open_queue(int shard) = 0;

    virtual XdpStatus status() const = 0;
};

/// The module's one export. The number in its name rises with every change to this file, or to
/// what it uses of nic.hpp.
using XdpEntry = XdpCard*(const XdpCardOptions& options);
inline constexpr const char* xdp_entry_name = "tactus_open_xdp_1";

}  // namespace tactus::detail
