// The certificates that a host makes for itself, which a browser accepts by their hashes.
//
// Each is a function of the cluster key and a period of time alone. So every host of a cluster, and
// a host that has been restarted, has the very ones that an earlier ticket names.
#pragma once

#include <map>
#include <mutex>

#include <tactus/control/http/tls/certificate.hpp>
#include <tactus/control/support/keys.hpp>

namespace tactus::detail {

/// Any thread may call it.
class GeneratedCertificates {
public:
    /// How long each is served.
    static constexpr std::chrono::days period{5};

    /// Each is valid for this much longer at both ends, for browsers whose clocks are wrong. A
    /// browser refuses one that is valid for over 14 days in all.
    static constexpr std::chrono::days margin{4};

    explicit GeneratedCertificates(const LiveKeys& keys) : keys_(keys) {}

    std::shared_ptr<const Certificate> to_serve(WallTime now);

    /// Of the certificates for this period, the last and the next: another host's clock may be
    /// behind, and the player may connect again days from now.
    std::vector<Digest> hashes_for_ticket(WallTime now);

private:
    struct Generated {
        std::shared_ptr<const Certificate> certificate;
        Digest hash{};
    };

    static Generated generate(const Key& cluster_key, std::int64_t period_number);
    Generated recall(std::int64_t period_number);

    const LiveKeys& keys_;
    std::mutex mutex_;
    Key cluster_key_{};  ///< What those in `by_period_` came from.
    std::map<std::int64_t, Generated> by_period_;
};

}  // namespace tactus::detail
