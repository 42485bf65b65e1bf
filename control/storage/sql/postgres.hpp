// Connections to PostgreSQL that share what they learn of a server that has fallen silent.
#pragma once

#include <tactus/control/storage/sql/connection.hpp>
#include <tactus/control/support/circuit_breaker.hpp>

namespace tactus::detail::sql {

/// The connection tells the breaker of long waits. In a request, it stops waiting once the breaker
/// knows of an outage. The breaker must outlive its use.
std::unique_ptr<Connection> open_postgres(const std::string& url, CircuitBreaker& breaker);

}  // namespace tactus::detail::sql
