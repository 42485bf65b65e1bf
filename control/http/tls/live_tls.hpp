// The certificates and authorities in force, which a reload replaces.
#pragma once

#include <functional>
#include <mutex>

#include <tactus/control/http/tls/certificate.hpp>

namespace tactus::detail {

/// Gives the certificate for a new connection. A listener whose source is empty has no TLS.
using CertificateSource = std::function<std::shared_ptr<const Certificate>()>;

/// What others will ask of a member's certificates. It is checked before they are put in force.
struct ExpectedNames {
    bool is_member = false;  ///< Of a cluster, so it calls hosts.
    std::string by_members;  ///< The IP address of its API, if other members call it.
    std::vector<std::string> by_browsers;
};

/// Any thread may call it. With no files in its settings it holds nothing.
class LiveTls {
public:
    /// Throws an InputError.
    explicit LiveTls(TlsSettings settings = {}, ExpectedNames expected = {});

    /// Reads the files again. If one is bad it throws an InputError, and all the old ones stay.
    /// Connections that are open go on as they are.
    void reload();

    const TlsSettings& settings() const { return settings_; }
    bool is_used() const { return settings_.own.is_given() || settings_.browser.is_given(); }

    // Each must not outlive this.
    CertificateSource for_api() const;
    CertificateSource for_browsers() const;

    /// Null if other members are called by plain HTTP.
    std::shared_ptr<const TlsTrust> trust_in_members() const { return current().trust; }

    /// When the first of the certificates expires.
    WallTime expiry() const;

private:
    struct Loaded {
        std::shared_ptr<const Certificate> own;
        std::shared_ptr<const Certificate> browser;
        std::shared_ptr<const TlsTrust> trust;
    };

    Loaded load() const;
    Loaded current() const;

    TlsSettings settings_;
    ExpectedNames expected_;
    mutable std::mutex mutex_;
    Loaded loaded_;
};

}  // namespace tactus::detail
