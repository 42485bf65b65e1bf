// What a user is told on the way to a first AF_XDP server, before it comes to any interface.
#include "cli/child.hpp"
#include "control/failure.hpp"

namespace tactus::detail {
namespace {

TEST(WithoutXdp, ServingOnItSaysWhatToInstall) {
    const WorkFolder folder;
    Child server(folder, {"serve", "--backend", "xdp", "--udp", "127.0.0.1:0"},
                 {"TACTUS_XDP_MODULE=/nonesuch/libtactus-xdp.so"});
    EXPECT_EQ(server.status(), 1);
    EXPECT_TRUE(mentions(server.err(), "scripts/install-packages xdp"));
}

TEST(XdpConfig, EachMistakeIsMetWithItsFix) {
    const WorkFolder folder;
    for (const auto& [text, fix] :
         {std::pair("interface = \"0000:3b:00.0\"", "such as eth0"),
          std::pair("mode = \"skb\"", "generic"), std::pair("ring = 1000", "power of two")}) {
        folder.write("mine.toml", std::string("backend = \"xdp\"\n[xdp]\n") + text);
        Child check(folder, {"check", "mine.toml"});
        EXPECT_EQ(check.status(), 2) << text;
        EXPECT_TRUE(mentions(check.err(), fix));
    }
}

}  // namespace
}  // namespace tactus::detail
