// The client's end of TLS to Redis, by GnuTLS. Debian's hiredis has none of its own.
#pragma once

#include <memory>

#include <tactus/control/cluster/redis/url.hpp>
#include <tactus/core/time.hpp>

struct gnutls_certificate_credentials_st;
struct gnutls_session_int;

namespace tactus::detail {

/// Throws an InputError if a file is of no use.
void check_redis_tls_files(const RedisTlsFiles& files);

/// Each call throws a RedisError.
class RedisTls {
public:
    /// Shakes hands on a blocking socket that has timeouts. The files are read for each connection,
    /// so they may be renewed. The certificate must be for the server, or for one that the URL
    /// names: sentinels and clusters often give only an address.
    RedisTls(int socket, const RedisServer& server, const RedisUrl& url);

    // These are false, or zero, if the server has closed the connection.
    bool write(std::string_view bytes);
    std::size_t read(char* buffer, std::size_t room);

private:
    void verify(const RedisServer& server, const RedisUrl& url) const;
    std::size_t outcome_of(std::ptrdiff_t result) const;

    std::shared_ptr<gnutls_certificate_credentials_st> credentials_;
    std::shared_ptr<gnutls_session_int> session_;
};

}  // namespace tactus::detail
