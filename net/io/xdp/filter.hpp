// The filter of filter.bpf.c, loaded into the kernel.
#pragma once

#include <optional>

#include <bpf/libbpf.h>

#include <tactus/net/io/descriptor.hpp>
#include <tactus/net/io/xdp_card.hpp>

namespace tactus::detail::xdp {

/// Its calls throw as `refuse` does.
class Filter {
public:
    explicit Filter(const XdpCardOptions& options);

    /// Returns where it runs. It is held by a descriptor, so it goes when the process does.
    XdpMode attach(const KernelInterface& interface, XdpMode mode);

    /// Until a receive queue has a socket, its datagrams go to the kernel.
    void add_socket(int queue, int descriptor);

    /// Fills in `junk` and `passed`.
    void read_counts(XdpStatus& status) const;

private:
    bpf_map* map(const char* name) const {
        return bpf_object__find_map_by_name(object_.get(), name);
    }
    std::uint64_t count(std::uint32_t key) const;

    std::unique_ptr<bpf_object, void (*)(bpf_object*)> object_;
    Descriptor link_;
};

/// Where the interface's XDP program runs, if it has one.
std::optional<XdpMode> attached_mode(const KernelInterface& interface);

}  // namespace tactus::detail::xdp
