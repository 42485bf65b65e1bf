#include <fmt/format.h>
#include <gnutls/x509.h>

#include <tactus/control/http/tls/certificate.hpp>
#include <tactus/control/http/tls/gnutls_support.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/control/support/text_file.hpp>

namespace tactus::detail {
namespace {

/// Room for a bundle of all the public authorities.
constexpr std::size_t max_pem_bytes = 4 << 20;

[[noreturn]] void fail_in_file(const std::filesystem::path& file, std::string_view problem) {
    throw InputError(fmt::format("{}: {}", printable(file.string()), problem));
}

WallTime wall_time_of(std::time_t seconds) {
    return WallTime{std::chrono::seconds{seconds}};
}

std::shared_ptr<gnutls_x509_trust_list_st> empty_trust_list() {
    gnutls_x509_trust_list_t list = nullptr;
    check_gnutls(gnutls_x509_trust_list_init(&list, 0));
    return {list, [](gnutls_x509_trust_list_t made) { gnutls_x509_trust_list_deinit(made, 1); }};
}

/// Gives how many there were, or a negative error.
int add_authorities(gnutls_x509_trust_list_t list, const std::string& pem) {
    const gnutls_datum_t text = datum_of(bytes_of(pem));
    return gnutls_x509_trust_list_add_trust_mem(list, &text, nullptr, GNUTLS_X509_FMT_PEM, 0, 0);
}

}  // namespace

std::shared_ptr<const Certificate> Certificate::load(const CertificateFiles& files, WallTime now) {
    const std::string chain = read_file(files.certificate, max_pem_bytes);
    return std::make_shared<Certificate>(chain, read_file(files.key, max_pem_bytes), files, now);
}

Certificate::Certificate(const std::string& chain, const std::string& key,
                         const CertificateFiles& names, WallTime now)
    : file_(names.certificate),
      credentials_(make_gnutls(gnutls_certificate_allocate_credentials,
                               gnutls_certificate_free_credentials)) {
    read_chain(chain);
    check_dates(now);
    take_key(key, names.key);
}

void Certificate::fail(std::string_view problem) const {
    fail_in_file(file_, problem);
}

void Certificate::read_chain(const std::string& pem) {
    const gnutls_datum_t text = datum_of(bytes_of(pem));
    gnutls_x509_crt_t* list = nullptr;
    unsigned count = 0;
    const int result = gnutls_x509_crt_list_import2(&list, &count, &text, GNUTLS_X509_FMT_PEM,
                                                    GNUTLS_X509_CRT_LIST_FAIL_IF_UNSORTED);
    if (result == GNUTLS_E_CERTIFICATE_LIST_UNSORTED) {
        fail("the chain is out of order; put the server's certificate first, then each issuer");
    }
    if (result < 0 || count == 0) {
        fail(pem.find("-----BEGIN CERTIFICATE-----") == std::string::npos
                 ? "it holds no certificate; give a PEM file, which has BEGIN CERTIFICATE"
                 : fmt::format("the certificate is damaged ({})", gnutls_strerror(result)));
    }
    const std::unique_ptr<gnutls_x509_crt_t, void (*)(void*)> owner(list, gnutls_free);
    for (gnutls_x509_crt_t certificate : std::span(list, count)) {
        chain_.emplace_back(certificate, gnutls_x509_crt_deinit);
    }
}

void Certificate::check_dates(WallTime now) {
    for (const auto& link : chain_) {
        const char* which = link == chain_.front() ? "the certificate" : "an issuer's certificate";
        const WallTime from = wall_time_of(gnutls_x509_crt_get_activation_time(link.get()));
        const WallTime until = wall_time_of(gnutls_x509_crt_get_expiration_time(link.get()));
        if (now > until) {
            fail(fmt::format("{} expired at {}; renew it", which, to_string(until)));
        }
        if (now < from) {
            fail(fmt::format("{} is not valid until {}; check this machine's clock", which,
                             to_string(from)));
        }
        expiry_ = std::min(expiry_, until);
    }
}

void Certificate::take_key(const std::string& pem, const std::filesystem::path& key_file) {
    const auto key = make_gnutls(gnutls_x509_privkey_init, gnutls_x509_privkey_deinit);
    const gnutls_datum_t text = datum_of(bytes_of(pem));
    if (gnutls_x509_privkey_import2(key.get(), &text, GNUTLS_X509_FMT_PEM, nullptr, 0) < 0) {
        fail_in_file(key_file,
                     pem.find("ENCRYPTED") != std::string::npos
                         ? "the key has a passphrase; remove that with `openssl pkey`"
                         : "it holds no private key; give a PEM file, which has PRIVATE KEY");
    }
    std::vector<gnutls_x509_crt_t> links = chain();
    const int result = gnutls_certificate_set_x509_key(credentials_.get(), links.data(),
                                                       static_cast<int>(links.size()), key.get());
    if (result == GNUTLS_E_CERTIFICATE_KEY_MISMATCH) {
        fail_in_file(key_file, fmt::format("this is not the key of the certificate in {}",
                                           printable(file_.string())));
    }
    if (result < 0) {
        fail(fmt::format("the certificate cannot be used ({})", gnutls_strerror(result)));
    }
}

std::vector<gnutls_x509_crt_t> Certificate::chain() const {
    std::vector<gnutls_x509_crt_t> links;
    links.reserve(chain_.size());
    for (const auto& link : chain_) {
        links.push_back(link.get());
    }
    return links;
}

void Certificate::require_name(const std::string& host, std::string_view reason) const {
    if (gnutls_x509_crt_check_hostname(chain_.front().get(), host.c_str()) == 0) {
        fail(fmt::format("the certificate is not for {}, {}", host, reason));
    }
}

void Certificate::require_issuer(const TlsTrust& trust) const {
    const auto list = empty_trust_list();
    if (trust.authorities.empty()) {
        gnutls_x509_trust_list_add_system_trust(list.get(), 0, 0);
    } else {
        add_authorities(list.get(), trust.authorities);
    }
    std::vector<gnutls_x509_crt_t> links = chain();
    unsigned status = 0;
    check_gnutls(gnutls_x509_trust_list_verify_crt(
        list.get(), links.data(), static_cast<unsigned>(links.size()), 0, &status, nullptr));
    if (status != 0) {
        gnutls_datum_t text{};
        check_gnutls(
            gnutls_certificate_verification_status_print(status, GNUTLS_CRT_X509, &text, 0));
        fail(fmt::format(
            "other members would refuse the certificate, going by {} ({}); add its intermediates "
            "to this file, or name its authority in tls.ca_file",
            trust.source.empty() ? "the system's authorities" : trust.source,
            trimmed(take_datum(text))));
    }
}

TlsTrust load_trust(const std::filesystem::path& ca_file) {
    TlsTrust trust{read_file(ca_file, max_pem_bytes), printable(ca_file.string())};
    if (add_authorities(empty_trust_list().get(), trust.authorities) <= 0) {
        fail_in_file(ca_file, "it holds no authority's certificate; give a PEM file");
    }
    return trust;
}

}  // namespace tactus::detail
