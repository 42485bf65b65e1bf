#include <algorithm>
#include <cerrno>

#include <fmt/core.h>

#include <tactus/control/cluster/redis/command.hpp>
#include <tactus/control/cluster/redis/tls.hpp>
#include <tactus/control/http/tls/certificate.hpp>
#include <tactus/control/http/tls/gnutls_support.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/net/io/address_text.hpp>

namespace tactus::detail {
namespace {

using RedisCredentials = std::shared_ptr<gnutls_certificate_credentials_st>;

RedisCredentials load_credentials(const RedisTlsFiles& files) {
    auto credentials =
        make_gnutls(gnutls_certificate_allocate_credentials, gnutls_certificate_free_credentials);
    if (files.authorities.empty()) {
        gnutls_certificate_set_x509_system_trust(credentials.get());
    } else {
        const TlsTrust trust = load_trust(files.authorities);
        const gnutls_datum_t text = datum_of(bytes_of(trust.authorities));
        gnutls_certificate_set_x509_trust_mem(credentials.get(), &text, GNUTLS_X509_FMT_PEM);
    }
    if (!files.certificate.empty()) {
        // For its errors, which say how to mend a file.
        Certificate::load({files.certificate, files.key}, wall_time_now());
        check_gnutls(gnutls_certificate_set_x509_key_file(
            credentials.get(), files.certificate.c_str(), files.key.c_str(), GNUTLS_X509_FMT_PEM));
    }
    return credentials;
}

bool is_ip_address(const std::string& host) {
    return host.find(':') != std::string::npos || parse_address(host + ":1");
}

}  // namespace

void check_redis_tls_files(const RedisTlsFiles& files) {
    load_credentials(files);
}

RedisTls::RedisTls(int socket, const RedisServer& server, const RedisUrl& url) {
    try {
        credentials_ = load_credentials(*url.tls);
    } catch (const std::runtime_error& error) {
        throw RedisError(error.what());
    }
    gnutls_session_t session = nullptr;
    check_gnutls(gnutls_init(&session, GNUTLS_CLIENT | GNUTLS_NO_SIGNAL));
    session_.reset(session, gnutls_deinit);
    check_gnutls(
        gnutls_priority_set_direct(session, "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2", nullptr));
    check_gnutls(gnutls_credentials_set(session, GNUTLS_CRD_CERTIFICATE, credentials_.get()));
    const std::string& name = is_ip_address(server.host) ? url.servers.front().host : server.host;
    if (!is_ip_address(name)) {
        gnutls_server_name_set(session, GNUTLS_NAME_DNS, name.data(), name.size());
    }
    gnutls_transport_set_int(session, socket);
    gnutls_handshake_set_timeout(session, 0);  // The socket has its own.

    int result = 0;
    while ((result = gnutls_handshake(session)) == GNUTLS_E_INTERRUPTED) {
    }
    if (result < 0) {
        throw RedisError(fmt::format(
            "the TLS handshake failed ({}); is this its tls-port?",
            result == GNUTLS_E_AGAIN ? "it did not answer in time" : gnutls_strerror(result)));
    }
    verify(server, url);
}

void RedisTls::verify(const RedisServer& server, const RedisUrl& url) const {
    unsigned status = 0;
    const auto is_for = [&](const RedisServer& named) {
        return gnutls_certificate_verify_peers3(session_.get(), named.host.c_str(), &status) == 0 &&
               status == 0;
    };
    if (is_for(server) || std::ranges::any_of(url.servers, is_for)) {
        return;
    }
    gnutls_datum_t text{};
    check_gnutls(gnutls_certificate_verification_status_print(status, GNUTLS_CRT_X509, &text, 0));
    throw RedisError(
        fmt::format("its certificate is refused ({}); use a name that it has, and give its "
                    "authority as ?ca=FILE",
                    trimmed(take_datum(text))));
}

bool RedisTls::write(std::string_view bytes) {
    while (!bytes.empty()) {
        const std::ptrdiff_t result =
            gnutls_record_send(session_.get(), bytes.data(), bytes.size());
        if (result != GNUTLS_E_INTERRUPTED) {
            if (outcome_of(result) == 0) {
                return false;
            }
            bytes.remove_prefix(result);
        }
    }
    return true;
}

std::size_t RedisTls::read(char* buffer, std::size_t room) {
    for (;;) {
        errno = 0;
        const std::ptrdiff_t result = gnutls_record_recv(session_.get(), buffer, room);
        // A session ticket gives "again" too, but only a timeout sets errno.
        if (result != GNUTLS_E_INTERRUPTED && (result != GNUTLS_E_AGAIN || errno == EAGAIN)) {
            return outcome_of(result);
        }
    }
}

std::size_t RedisTls::outcome_of(std::ptrdiff_t result) const {
    if (result == GNUTLS_E_AGAIN) {
        throw RedisError("it did not answer in time");
    }
    if (result == GNUTLS_E_FATAL_ALERT_RECEIVED) {
        const char* alert = gnutls_alert_get_name(gnutls_alert_get(session_.get()));
        throw RedisError(fmt::format("it refused our TLS ({}); does it want ?cert=FILE&key=FILE?",
                                     alert != nullptr ? alert : "no reason"));
    }
    return std::max<std::ptrdiff_t>(result, 0);
}

}  // namespace tactus::detail
