// The C API's client over a UDP socket and the machine's clock.
#include <tactus/capi/handles.hpp>
#include <tactus/client/socket_sink.hpp>
#include <tactus/net/io/system_clock.hpp>

using namespace tactus;
using namespace tactus::detail;

tactus_client* tactus_client_connect(const char* ticket) {
    auto* handle = new tactus_client(text_or_empty(ticket), SystemClock().now());
    const auto sink = std::make_shared<SocketSink>();
    handle->update = [handle, sink] {
        handle->now = SystemClock().now();
        sink->pump(handle->client, handle->now);
    };
    handle->flush = [handle, sink] {
        for (const auto& [to, bytes] : std::exchange(handle->outbox.packets, {})) {
            sink->socket().send(to, bytes);
        }
    };
    return handle;
}
