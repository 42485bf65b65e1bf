// One AF_XDP socket, on one queue of the card: its buffers, and the four rings that pass them to
// and from the kernel.
#pragma once

#include <xdp/xsk.h>

#include <tactus/net/io/xdp_card.hpp>

namespace tactus::detail::xdp {

/// One thread uses the rings. Any may ask for the rest.
class Socket {
public:
    static constexpr std::size_t frame_bytes = XdpCardOptions::frame_bytes;

    /// The first `options.ring` buffers are for receiving, and start in the fill ring. A socket
    /// that `sends` has as many again. Throws as `refuse` does.
    Socket(const XdpCardOptions& options, int queue, bool sends);
    Socket(const Socket&) = delete;
    Socket& operator=(const Socket&) = delete;

    int descriptor() const { return xsk_socket__fd(socket_.get()); }
    std::uint8_t* at(std::uint64_t offset) const { return memory_.get() + offset; }
    std::uint64_t offset_of(const std::uint8_t* byte) const { return byte - memory_.get(); }

    bool is_zero_copy() const;

    /// Adds what the kernel has dropped at this socket.
    void add_losses(NicStatus& status) const;

    xsk_ring_prod fill{};  ///< Blank buffers, for the kernel to receive into.
    xsk_ring_cons received{};
    xsk_ring_prod outgoing{};
    xsk_ring_cons completed{};  ///< Buffers that the kernel has sent.

private:
    struct Release {
        std::size_t bytes;

        void operator()(std::uint8_t* memory) const;
        void operator()(xsk_umem* umem) const { xsk_umem__delete(umem); }
        void operator()(xsk_socket* socket) const { xsk_socket__delete(socket); }
    };

    /// Returns an errno, or 0.
    int bind(const XdpCardOptions& options, int queue, bool sends);

    std::unique_ptr<std::uint8_t, Release> memory_;
    std::unique_ptr<xsk_umem, Release> umem_;
    std::unique_ptr<xsk_socket, Release> socket_;
};

}  // namespace tactus::detail::xdp
