// The `[tls]` table of the server's config.
#pragma once

#include <filesystem>
#include <string>

namespace tactus::detail {

/// Two PEM files: the server's certificate followed by its intermediates, and its private key.
struct CertificateFiles {
    std::filesystem::path certificate;
    std::filesystem::path key;

    bool is_given() const { return !certificate.empty(); }
};

struct TlsSettings {
    /// For the API, the dashboard and other members. With none, those use plain HTTP.
    CertificateFiles own;

    /// For players' browsers, where `own` is from an authority that only the cluster trusts.
    CertificateFiles browser;

    /// The authorities of the other members' certificates. Empty: the system's.
    std::filesystem::path ca_file;

    /// A name that every member's certificate has. Empty: each has the address of its own API.
    std::string peer_name;

    // These let a cluster change to TLS one member at a time.
    bool accepts_plain = false;
    bool calls_plain = false;
};

/// What a client asks of a server's certificate.
struct TlsTrust {
    std::string authorities;  ///< As PEM. Empty: the system's.
    std::string source;       ///< The file that they came from, for messages.
    std::string name;         ///< Empty: the host in the URL.
};

}  // namespace tactus::detail
