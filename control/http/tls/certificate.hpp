// A server's certificate and key, checked and ready for GnuTLS. Every failure is an InputError
// that names the file and the cause.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include <tactus/control/http/tls/settings.hpp>
#include <tactus/control/support/wall_time.hpp>

struct gnutls_certificate_credentials_st;
struct gnutls_x509_crt_int;

namespace tactus::detail {

/// It never changes, so any thread may use it. A TLS session holds the one that it began with.
class Certificate {
public:
    /// Checks that the key is the certificate's, and that the whole chain is valid at `now`.
    static std::shared_ptr<const Certificate> load(const CertificateFiles& files, WallTime now);

    /// The same for PEM text. `names` stands for the files in messages.
    Certificate(const std::string& chain, const std::string& key, const CertificateFiles& names,
                WallTime now);

    /// `host` is a DNS name or an IP address. `reason` says who will ask for it.
    void require_name(const std::string& host, std::string_view reason) const;

    /// Checks that a client with this trust would accept the chain.
    void require_issuer(const TlsTrust& trust) const;

    /// When the first certificate of the chain to expire does so.
    WallTime expiry() const { return expiry_; }

    gnutls_certificate_credentials_st* credentials() const { return credentials_.get(); }

private:
    [[noreturn]] void fail(std::string_view problem) const;
    void read_chain(const std::string& pem);
    void check_dates(WallTime now);
    void take_key(const std::string& pem, const std::filesystem::path& key_file);
    std::vector<gnutls_x509_crt_int*> chain() const;

    std::filesystem::path file_;
    std::vector<std::shared_ptr<gnutls_x509_crt_int>> chain_;
    std::shared_ptr<gnutls_certificate_credentials_st> credentials_;
    WallTime expiry_ = WallTime::max();
};

/// Reads a PEM file of authorities, which must hold at least one.
TlsTrust load_trust(const std::filesystem::path& ca_file);

}  // namespace tactus::detail
