#include "control/certificates.hpp"

#include <arpa/inet.h>
#include <gnutls/x509.h>

#include <tactus/control/http/tls/gnutls_support.hpp>

namespace tactus::detail {
namespace {

std::shared_ptr<gnutls_x509_privkey_int> new_private_key() {
    auto key = make_gnutls(gnutls_x509_privkey_init, gnutls_x509_privkey_deinit);
    check_gnutls(gnutls_x509_privkey_generate(key.get(), GNUTLS_PK_ECDSA, 256, 0));
    return key;
}

std::shared_ptr<gnutls_x509_crt_int> unsigned_certificate(const std::string& name,
                                                          gnutls_x509_privkey_t key,
                                                          std::chrono::seconds from,
                                                          std::chrono::seconds until) {
    auto made = make_gnutls(gnutls_x509_crt_init, gnutls_x509_crt_deinit);
    const std::time_t now = std::time(nullptr);
    check_gnutls(gnutls_x509_crt_set_version(made.get(), 3));
    check_gnutls(gnutls_x509_crt_set_serial(made.get(), "\1", 1));
    check_gnutls(gnutls_x509_crt_set_dn(made.get(), ("O=" + name).c_str(), nullptr));
    check_gnutls(gnutls_x509_crt_set_activation_time(made.get(), now + from.count()));
    check_gnutls(gnutls_x509_crt_set_expiration_time(made.get(), now + until.count()));
    check_gnutls(gnutls_x509_crt_set_key(made.get(), key));
    return made;
}

std::string signed_pem(gnutls_x509_crt_t certificate, gnutls_x509_crt_t issuer,
                       gnutls_x509_privkey_t issuer_key) {
    gnutls_datum_t text{};
    check_gnutls(gnutls_x509_crt_sign2(certificate, issuer, issuer_key, GNUTLS_DIG_SHA256, 0));
    check_gnutls(gnutls_x509_crt_export2(certificate, GNUTLS_X509_FMT_PEM, &text));
    return take_datum(text);
}

}  // namespace

TestAuthority::TestAuthority(const WorkFolder& folder, const std::string& name)
    : folder_(folder),
      file_(folder.path() / (name + ".pem")),
      key_(new_private_key()),
      certificate_(
          unsigned_certificate(name, key_.get(), std::chrono::days(-30), std::chrono::days(30))) {
    check_gnutls(gnutls_x509_crt_set_basic_constraints(certificate_.get(), 1, -1));
    folder.write(name + ".pem", signed_pem(certificate_.get(), certificate_.get(), key_.get()));
}

CertificateFiles TestAuthority::issue(const std::string& name,
                                      const std::vector<std::string>& hosts,
                                      std::chrono::hours from, std::chrono::hours until) const {
    const auto key = new_private_key();
    const auto made = unsigned_certificate(name, key.get(), from, until);
    for (const std::string& host : hosts) {
        in_addr ip{};
        check_gnutls(inet_pton(AF_INET, host.c_str(), &ip) == 1
                         ? gnutls_x509_crt_set_subject_alt_name(made.get(), GNUTLS_SAN_IPADDRESS,
                                                                &ip, sizeof ip, GNUTLS_FSAN_APPEND)
                         : gnutls_x509_crt_set_subject_alt_name(
                               made.get(), GNUTLS_SAN_DNSNAME, host.data(),
                               static_cast<unsigned>(host.size()), GNUTLS_FSAN_APPEND));
    }
    gnutls_datum_t key_text{};
    check_gnutls(gnutls_x509_privkey_export2(key.get(), GNUTLS_X509_FMT_PEM, &key_text));
    folder_.write(name + ".key", take_datum(key_text));
    folder_.write(name + ".pem", signed_pem(made.get(), certificate_.get(), key_.get()));
    return {folder_.path() / (name + ".pem"), folder_.path() / (name + ".key")};
}

}  // namespace tactus::detail
