// Where a shard sends when some of its players are in browsers: theirs go back through the
// shard queues, and all others to the transport.
#pragma once

#include <tactus/shard/shard_queues.hpp>

namespace tactus::detail {

class TunnelSink final : public DatagramSink {
public:
    /// All must outlive it.
    TunnelSink(int shard, Transport& transport, ShardQueues& queues, Counter& failures)
        : shard_(shard), transport_(transport), queues_(queues), failures_(failures) {}

    MutableBytes prepare() override { return prepared_ = transport_.prepare(); }

    void send(const Address& to, std::size_t size) override {
        if (to.tunnel == 0) {
            transport_.send(to, size);
        } else if (!queues_.tunnel_out(shard_, {to, prepared_.first(size)})) {
            failures_.add();
        }
    }

private:
    int shard_;
    Transport& transport_;
    ShardQueues& queues_;
    Counter& failures_;
    MutableBytes prepared_;
};

}  // namespace tactus::detail
