// `tactus doctor`, and what a user is told on the way to a first DPDK server.
#include <nlohmann/json.hpp>

#include "cli/child.hpp"
#include "control/failure.hpp"

namespace tactus::detail {
namespace {

const Words without_dpdk{"TACTUS_DPDK_MODULE=/nonesuch/libtactus-dpdk.so"};

TEST(WithoutDpdk, ServingOnItSaysWhatToInstall) {
    const WorkFolder folder;
    Child server(folder, {"serve", "--backend", "dpdk"}, without_dpdk);
    EXPECT_EQ(server.status(), 1);
    EXPECT_TRUE(mentions(server.err(), "libdpdk-dev"));
}

TEST(WithoutDpdk, TheDoctorFailsOnlyAHostThatIsToUseIt) {
    const WorkFolder folder;
    Child content(folder, {"doctor", "--shards", "1"}, without_dpdk);
    EXPECT_EQ(content.status(), 0) << content.out();
    EXPECT_TRUE(mentions(content.out(), "note     dpdk_module"));

    Child worried(folder, {"doctor", "--backend", "dpdk", "--json"}, without_dpdk);
    EXPECT_EQ(worried.status(), 1);
    const auto report = nlohmann::json::parse(worried.out());
    EXPECT_EQ(report.at("passed"), false);
    std::map<std::string, std::string> verdicts;
    for (const auto& check : report.at("checks")) {
        verdicts[check.at("check")] = check.at("verdict");
        EXPECT_EQ(check.at("fix").is_null(), check.at("verdict") == "ok") << check;
    }
    EXPECT_EQ(verdicts["dpdk_module"], "failure");
    EXPECT_EQ(verdicts["dpdk_config"], "failure");
}

TEST(DpdkConfig, EachMistakeIsMetWithItsFix) {
    const std::string sound = "dpdk.device = \"net_memif0\"\ndpdk.ipv4 = \"192.0.2.7/24\"\n";
    const std::vector<std::pair<std::string, std::string>> mistakes{
        {"", "needs a device"},
        {"dpdk.device = \"eth0\"", "2: dpdk.device: \"eth0\" is not"},
        {"dpdk.device = \"3b:00.0\"", "needs an address"},
        {"dpdk.ipv4 = \"192.0.2.7\"", "2: dpdk.ipv4: "},
        {"dpdk.ipv4 = \"192.0.2.7/33\"", "203.0.113.7/24"},
        {"dpdk.ipv4 = \"2001:db8::7/64\"", "203.0.113.7/24"},
        {"dpdk.ipv6 = \"ff02::1/64\"", "2001:db8::7/64"},
        {"dpdk.ipv6_gateway = \"fe80::1\"", "add ipv6 = "},
        {sound + "dpdk.ipv4_gateway = \"192.0.2.7\"", "4: dpdk.ipv4_gateway: "},
        {"dpdk.ring = 1000", "power of two"},
        {"dpdk.vlan = 4095", "0 to 4094"},
        {sound + "udp = \"127.0.0.1:7777\"", "0.0.0.0:PORT"},
        {sound + "udp = \"0.0.0.0:0\"", "other than 0"},
        {sound + "udp = \"0.0.0.0:65535\"\nshards.count = 2\ndpdk.port_per_shard = true", "lower"},
    };
    const WorkFolder folder;
    for (const auto& [text, fix] : mistakes) {
        folder.write("mine.toml", "backend = \"dpdk\"\n" + text);
        Child check(folder, {"check", "mine.toml"});
        EXPECT_EQ(check.status(), 2) << text;
        EXPECT_TRUE(mentions(check.err(), fix));
    }
    folder.write("mine.toml", "backend = \"dpdk\"\n" + sound);
    EXPECT_EQ(Child(folder, {"check", "mine.toml"}).status(), 0);
}

}  // namespace
}  // namespace tactus::detail
