// The server's end of TLS 1.2 or 1.3 on one TCP socket, by GnuTLS. No call blocks.
#pragma once

#include <tactus/control/http/tls/certificate.hpp>
#include <tactus/core/bytes.hpp>

struct gnutls_session_int;

namespace tactus::detail {

class TlsSession {
public:
    /// After either `wants`, make the same call again once the socket is ready.
    enum class Status : std::uint8_t { done, wants_read, wants_write, closed, failed };

    struct Progress {
        Status status = Status::done;
        std::size_t bytes = 0;
    };

    /// The most that one `write` takes.
    static constexpr std::size_t record_bytes = 16 << 10;

    /// The first byte from a client that speaks TLS. No HTTP request starts with it.
    static constexpr std::uint8_t first_byte = 0x16;

    /// `socket` must be non-blocking, and outlive it.
    TlsSession(int socket, std::shared_ptr<const Certificate> certificate);

    Progress shake_hands();
    Progress read(MutableBytes buffer);
    Progress write(Bytes bytes);

    /// Tells the client that nothing more will come, if the socket has room.
    void end_writing();

private:
    Progress progress_of(std::ptrdiff_t result) const;

    std::shared_ptr<const Certificate> certificate_;
    std::shared_ptr<gnutls_session_int> session_;
};

}  // namespace tactus::detail
