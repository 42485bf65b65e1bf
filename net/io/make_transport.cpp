#include <tactus/net/io/make_transport.hpp>
#include <tactus/net/io/socket_transport.hpp>
#include <tactus/net/io/uring_transport.hpp>

namespace tactus::detail {
namespace {

MadeTransport make_plain(int descriptor, TransportCounters& counters, LocalAddresses* locals,
                         std::string reason) {
    return {std::make_unique<SocketTransport>(descriptor, counters, locals), Backend::socket,
            std::move(reason)};
}

MadeTransport make_uring(int descriptor, ZeroCopy zero_copy, TransportCounters& counters,
                         LocalAddresses* locals) {
    auto transport = std::make_unique<UringTransport>(descriptor, counters, locals);
    std::string reason;
    try {
        transport->start_zero_copy(zero_copy);
    } catch (const std::runtime_error& refusal) {
        if (zero_copy == ZeroCopy::on) {
            throw;
        }
        reason = refusal.what();
    }
    return {std::move(transport), Backend::uring, std::move(reason)};
}

}  // namespace

MadeTransport make_transport(int descriptor, const TransportOptions& options,
                             TransportCounters& counters, LocalAddresses* local_addresses) {
    if (options.backend == Backend::socket) {
        const bool wanted = options.zero_copy == ZeroCopy::on;
        return make_plain(descriptor, counters, local_addresses,
                          wanted ? "zero-copy sending needs io_uring" : "");
    }
    try {
        return make_uring(descriptor, options.zero_copy, counters, local_addresses);
    } catch (const UringUnavailable& refusal) {
        if (options.backend == Backend::uring) {
            throw;
        }
        return make_plain(descriptor, counters, local_addresses, refusal.what());
    }
}

}  // namespace tactus::detail
