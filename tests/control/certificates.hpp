// An authority of a test's own, and the certificates that it issues.
#pragma once

#include <memory>
#include <vector>

#include <tactus/control/http/tls/certificate.hpp>

#include "support/work_folder.hpp"

struct gnutls_x509_privkey_int;

namespace tactus::detail {

class TestAuthority {
public:
    /// Writes its own certificate to NAME.pem in the folder.
    explicit TestAuthority(const WorkFolder& folder, const std::string& name = "ca");

    const std::filesystem::path& file() const { return file_; }
    TlsTrust trust() const { return load_trust(file_); }

    /// Writes NAME.pem and NAME.key. Each of `hosts` is a DNS name or an IPv4 address. The
    /// certificate is valid between two times, which are given from now.
    CertificateFiles issue(const std::string& name,
                           const std::vector<std::string>& hosts = {"127.0.0.1"},
                           std::chrono::hours from = std::chrono::hours(-24),
                           std::chrono::hours until = std::chrono::hours(24)) const;

private:
    const WorkFolder& folder_;
    std::filesystem::path file_;
    std::shared_ptr<gnutls_x509_privkey_int> key_;
    std::shared_ptr<gnutls_x509_crt_int> certificate_;
};

}  // namespace tactus::detail
