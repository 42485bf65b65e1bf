// Where outgoing datagrams go. They are built in the sink's own memory, so nothing is copied.
#pragma once

#include <tactus/core/address.hpp>
#include <tactus/core/bytes.hpp>

namespace tactus::detail {

class DatagramSink {
public:
    virtual ~DatagramSink() = default;

    /// A buffer of `max_datagram_bytes`, the caller's until its next call to the sink. It is never
    /// empty: a sink that is out of room lends scratch memory, and counts the datagram as lost.
    virtual MutableBytes prepare() = 0;

    /// Queues the first `size` bytes of the prepared buffer.
    virtual void send(const Address& to, std::size_t size) = 0;
};

}  // namespace tactus::detail
