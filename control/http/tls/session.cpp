#include <tactus/control/http/tls/gnutls_support.hpp>
#include <tactus/control/http/tls/session.hpp>
#include <tactus/control/support/log.hpp>

namespace tactus::detail {
namespace {

/// Parsed once, since each session would otherwise keep 8 KiB of its own.
gnutls_priority_t tcp_priorities() {
    static auto* const priorities = [] {
        gnutls_priority_t made = nullptr;
        check_gnutls(gnutls_priority_init(
            &made, "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2:-RSA:-SHA1", nullptr));
        return made;
    }();
    return priorities;
}

}  // namespace

TlsSession::TlsSession(int socket, std::shared_ptr<const Certificate> certificate)
    : certificate_(std::move(certificate)) {
    gnutls_session_t session = nullptr;
    check_gnutls(gnutls_init(&session, GNUTLS_SERVER | GNUTLS_NONBLOCK | GNUTLS_NO_SIGNAL));
    session_.reset(session, gnutls_deinit);
    check_gnutls(gnutls_priority_set(session, tcp_priorities()));
    check_gnutls(
        gnutls_credentials_set(session, GNUTLS_CRD_CERTIFICATE, certificate_->credentials()));
    gnutls_transport_set_int(session, socket);
    gnutls_handshake_set_timeout(session, 0);  // The servers have deadlines of their own.
}

TlsSession::Progress TlsSession::shake_hands() {
    const int result = gnutls_handshake(session_.get());
    const Progress progress = progress_of(result);
    if (progress.status == Status::failed) {
        // Anyone can cause this, so it is no warning. A client reports its own side.
        log(LogLevel::debug, std::string("a TLS handshake failed: ") +
                                 (result == GNUTLS_E_FATAL_ALERT_RECEIVED
                                      ? gnutls_alert_get_name(gnutls_alert_get(session_.get()))
                                      : gnutls_strerror(result)));
        gnutls_alert_send_appropriate(session_.get(), result);
    }
    return progress;
}

TlsSession::Progress TlsSession::read(MutableBytes buffer) {
    if (buffer.empty()) {
        return {};
    }
    const std::ptrdiff_t result = gnutls_record_recv(session_.get(), buffer.data(), buffer.size());
    // The direction that the library reports may be that of a write which is waiting meanwhile.
    return result == 0                ? Progress{Status::closed}
           : result == GNUTLS_E_AGAIN ? Progress{Status::wants_read}
                                      : progress_of(result);
}

TlsSession::Progress TlsSession::write(Bytes bytes) {
    return bytes.empty()
               ? Progress{}
               : progress_of(gnutls_record_send(session_.get(), bytes.data(), bytes.size()));
}

void TlsSession::end_writing() {
    gnutls_bye(session_.get(), GNUTLS_SHUT_WR);
}

TlsSession::Progress TlsSession::progress_of(std::ptrdiff_t result) const {
    if (result >= 0) {
        return {Status::done, static_cast<std::size_t>(result)};
    }
    if (result == GNUTLS_E_AGAIN || result == GNUTLS_E_INTERRUPTED) {
        const bool is_writing = gnutls_record_get_direction(session_.get()) == 1;
        return {is_writing ? Status::wants_write : Status::wants_read};
    }
    return {result == GNUTLS_E_PREMATURE_TERMINATION ? Status::closed : Status::failed};
}

}  // namespace tactus::detail
