// The certificates that hosts make for themselves.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <tactus/control/webtransport/generated_certificates.hpp>

namespace tactus::detail {
namespace {

constexpr WallTime some_day{std::chrono::days(20'000)};

std::vector<Digest> hashes_for(const Key& cluster_key, WallTime now) {
    const LiveKeys keys({.api = "key", .cluster = cluster_key});
    return GeneratedCertificates(keys).hashes_for_ticket(now);
}

/// Hosts of two releases, or with two versions of GnuTLS, must agree.
TEST(GeneratedCertificates, DependOnlyOnTheKeyAndThePeriod) {
    EXPECT_EQ(fmt::format("{:02x}", fmt::join(hashes_for({1}, some_day).front(), "")),
              "b9428afbc27886781634d9375358d67f02b84f61b611f07fbcc2c2365d3f3e73");
    EXPECT_EQ(hashes_for({1}, some_day), hashes_for({1}, some_day + std::chrono::days(4)));
    EXPECT_NE(hashes_for({1}, some_day).front(), hashes_for({2}, some_day).front());
}

TEST(GeneratedCertificates, RotateToOneThatEarlierTicketsName) {
    const std::vector<Digest> in_ticket = hashes_for({1}, some_day);
    const auto served_after = [](int periods) {
        return hashes_for({1}, some_day + periods * GeneratedCertificates::period).front();
    };
    EXPECT_EQ(in_ticket, (std::vector{served_after(0), served_after(-1), served_after(1)}));
    EXPECT_EQ(std::ranges::count(in_ticket, served_after(2)), 0);
}

TEST(GeneratedCertificates, AreRenewedInTimeAndFollowANewClusterKey) {
    LiveKeys keys({.api = "key", .cluster = {1}});
    GeneratedCertificates certificates(keys);
    for (WallTime now = some_day; now < some_day + std::chrono::days(30);
         now += std::chrono::days(1)) {
        EXPECT_GE(certificates.to_serve(now)->expiry(), now + GeneratedCertificates::margin);
    }
    keys.replace({.api = "key", .cluster = {2}});
    const WallTime later = some_day + std::chrono::days(29);
    EXPECT_EQ(certificates.hashes_for_ticket(later), hashes_for({2}, later));
}

}  // namespace
}  // namespace tactus::detail
