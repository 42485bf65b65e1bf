// The two ends of a memif link. It needs no privilege and no hugepages.
#pragma once

#include <gtest/gtest.h>

#include <tactus/net/io/dpdk_link.hpp>

#include "cli/child.hpp"
#include "shard/players.hpp"

namespace tactus::detail {

inline const Address server_address = Address::ipv4({198, 18, 0, 1}, 7777);

inline Address player_number(std::size_t number) {
    const auto low = static_cast<std::uint8_t>(number);
    return Address::ipv4({198, 19, static_cast<std::uint8_t>(number >> 8), low}, 5000 + low);
}

inline Interface server_interface() {
    Subnet subnet = Subnet::parse("198.18.0.1/30").value();
    subnet.gateway = parse_bare_ip("198.18.0.2");
    return {.ipv4 = subnet, .port = 7777};
}

inline NicOptions memif_end(const WorkFolder& folder, bool serves, int queues) {
    return {.device = std::string(serves ? "net_memif0,role=server" : "net_memif1,role=client") +
                      ",socket-abstract=no,socket=" +
                      (folder.path() / (serves ? "link" : "alias")).string(),
            .queues = queues,
            .ring = 1024,
            .module = TACTUS_DPDK_MODULE};
}

/// The server's router, and all the players behind it.
inline std::unique_ptr<DpdkLink> connect_router(const WorkFolder& folder, int queues) {
    // In one process, the driver will not have one name for both ends.
    std::filesystem::create_symlink(folder.path() / "link", folder.path() / "alias");
    auto link = std::make_unique<DpdkLink>(
        memif_end(folder, false, queues),
        Interface{.ipv4 = Subnet::parse("198.18.0.2/30"), .stands_for_all = true});
    EXPECT_TRUE(comes_true([&] { return link->nic().status().link_up; }));
    return link;
}

}  // namespace tactus::detail
