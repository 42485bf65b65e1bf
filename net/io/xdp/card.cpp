// Sharing a card's queues out among the shards, and the module's entry.
#include <list>
#include <mutex>
#include <type_traits>

#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <tactus/net/io/xdp/filter.hpp>
#include <tactus/net/io/xdp/queue.hpp>
#include <tactus/net/io/xdp/refusal.hpp>

namespace tactus::detail::xdp {
namespace {

class Card final : public XdpCard {
public:
    explicit Card(const XdpCardOptions& options) : options_(options), filter_(options) {
        // So that `tactus doctor`, which opens no queue, meets this refusal too.
        if (const Descriptor trial(socket(AF_XDP, SOCK_RAW | SOCK_CLOEXEC, 0)); !trial) {
            const int error = errno;
            refuse("open an AF_XDP socket", error,
                   "It needs a kernel with CONFIG_XDP_SOCKETS, and under systemd "
                   "RestrictAddressFamilies=AF_XDP");
        }
    }

    bool is_taken() const override { return attached_mode(options_.interface).has_value(); }

    void attach() override {
        const std::scoped_lock lock(mutex_);
        options_.mode = filter_.attach(options_.interface, options_.mode);
        if (options_.mode == XdpMode::native) {
            return;
        }
        if (options_.zero_copy == ZeroCopy::on) {
            throw std::runtime_error("the XDP filter runs above the driver of " +
                                     options_.interface.name +
                                     ", where there is no zero copy. Set zero_copy = \"auto\"");
        }
        options_.zero_copy = ZeroCopy::off;
    }

    // The card spreads players over all its queues, so each of them needs a reader.
    std::unique_ptr<NicQueue> open_queue(int shard) override {
        const std::scoped_lock lock(mutex_);
        std::vector<Socket*> share;
        for (int queue = shard; queue < options_.interface.receive_queues;
             queue += options_.shards_on_card()) {
            share.push_back(&sockets_.emplace_back(options_, queue, share.empty()));
            filter_.add_socket(queue, share.back()->descriptor());
        }
        return std::make_unique<Queue>(std::move(share));
    }

    XdpStatus status() const override {
        const std::scoped_lock lock(mutex_);
        XdpStatus found{.mode = options_.mode};
        found.nic.link_up = has_link();
        found.is_zero_copy = std::ranges::all_of(sockets_, &Socket::is_zero_copy);
        for (const Socket& each : sockets_) {
            each.add_losses(found.nic);
        }
        filter_.read_counts(found);
        return found;
    }

private:
    /// By its index, since an interface that took the name of ours would not have the filter.
    bool has_link() const {
        ifreq request{};
        request.ifr_ifindex = options_.interface.index;
        return ioctl(asker_.number(), SIOCGIFNAME, &request) == 0 &&
               ioctl(asker_.number(), SIOCGIFFLAGS, &request) == 0 &&
               (request.ifr_flags & IFF_RUNNING) != 0;
    }

    mutable std::mutex mutex_;
    XdpCardOptions options_;  ///< Once attached, with the mode that the kernel chose.
    Descriptor asker_{socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0)};
    std::list<Socket> sockets_;
    Filter filter_;
};

}  // namespace
}  // namespace tactus::detail::xdp

extern "C" [[gnu::visibility("default")]] tactus::detail::XdpCard* tactus_open_xdp_1(
    const tactus::detail::XdpCardOptions& options) {
    return new tactus::detail::xdp::Card(options);
}

static_assert(std::is_same_v<decltype(tactus_open_xdp_1), tactus::detail::XdpEntry>);
