#include <numeric>

#include <arpa/inet.h>
#include <bpf/bpf.h>
#include <linux/if_link.h>

#include <tactus/net/io/xdp/filter.hpp>
#include <tactus/net/io/xdp/filter_settings.h>
#include <tactus/net/io/xdp/refusal.hpp>

// The compiled filter. CMakeLists.txt puts it between these two.
extern "C" [[gnu::visibility("hidden")]] const char tactus_xdp_filter[];
extern "C" [[gnu::visibility("hidden")]] const char tactus_xdp_filter_end[];

namespace tactus::detail::xdp {
namespace {

static_assert(std::tuple_size_v<DatagramShapes> == filter_shape_count);
static_assert(xdp_junk_names.size() == count_passed);

/// libbpf returns a negative errno.
void check_loading(int result) {
    if (result < 0) {
        // The verifier gives EACCES for what it allows only to a privileged user.
        refuse("load the XDP filter", -result,
               result == -EACCES ? privilege_advice
                                 : "It needs Linux 6.1 or later, with BPF and AF_XDP");
    }
}

bpf_object* open_object() {
    libbpf_set_print(nullptr);  // It would guess at each error's cause, on standard error.
    bpf_object* object =
        bpf_object__open_mem(tactus_xdp_filter, tactus_xdp_filter_end - tactus_xdp_filter, nullptr);
    check_loading(object == nullptr ? -errno : 0);
    return object;
}

FilterSettings settings_for(const XdpCardOptions& options) {
    FilterSettings settings{.interface = static_cast<__u32>(options.interface.index),
                            .shards = static_cast<__u32>(options.shards),
                            .shards_on_card = static_cast<__u32>(options.shards_on_card()),
                            .port = htons(options.port)};
    store(settings.mac, options.interface.mac);
    std::ranges::transform(options.shapes, settings.shapes, [](const DatagramShape& shape) {
        return FilterShape{shape.type, shape.min_bytes, shape.max_bytes};
    });
    return settings;
}

std::string attach_advice(int error, const std::string& name) {
    if (error == EBUSY || error == EEXIST) {
        return "It has an XDP program already, as `ip link show " + name +
               "` tells, and can have only one: stop the server or other program that put it there";
    }
    return "Its driver may have no XDP, or want a lower MTU (`ip link set " + name +
           " mtu 1500`) or fewer queues (`ethtool -L`); `dmesg` may say. Or set xdp.mode = "
           "\"generic\"";
}

}  // namespace

Filter::Filter(const XdpCardOptions& options) : object_(open_object(), bpf_object__close) {
    const KernelInterface& interface = options.interface;
    const FilterSettings settings = settings_for(options);
    check_loading(bpf_map__set_initial_value(map(".rodata"), &settings, sizeof settings));
    check_loading(bpf_map__set_max_entries(map("sockets"), interface.receive_queues));
    check_loading(bpf_map__set_max_entries(map("addresses"),
                                           static_cast<__u32>(interface.addresses.size() + 1)));
    check_loading(bpf_object__load(object_.get()));
    for (const Address& own : interface.addresses) {
        const std::uint8_t present = 1;
        check_loading(
            bpf_map_update_elem(bpf_map__fd(map("addresses")), own.ip.data(), &present, BPF_ANY));
    }
}

XdpMode Filter::attach(const KernelInterface& interface, XdpMode mode) {
    constexpr std::array<__u32, xdp_mode_names.size()> flags{0, XDP_FLAGS_DRV_MODE,
                                                             XDP_FLAGS_SKB_MODE};
    bpf_link_create_opts how;
    std::memset(&how, 0, sizeof how);  // libbpf checks every byte of its unions.
    how.sz = sizeof how;
    how.flags = flags[static_cast<std::size_t>(mode)];
    const int program = bpf_program__fd(bpf_object__next_program(object_.get(), nullptr));
    const int link = bpf_link_create(program, interface.index, BPF_XDP, &how);
    if (link < 0) {
        refuse("attach the XDP filter to " + interface.name, -link,
               attach_advice(-link, interface.name));
    }
    link_ = Descriptor(link);
    return attached_mode(interface).value_or(XdpMode::generic);
}

void Filter::add_socket(int queue, int descriptor) {
    check_loading(bpf_map_update_elem(bpf_map__fd(map("sockets")), &queue, &descriptor, BPF_ANY));
}

std::uint64_t Filter::count(std::uint32_t key) const {
    std::vector<std::uint64_t> by_cpu(std::max(libbpf_num_possible_cpus(), 0));
    bpf_map__lookup_elem(map("counts"), &key, sizeof key, by_cpu.data(),
                         by_cpu.size() * sizeof(std::uint64_t), 0);
    return std::accumulate(by_cpu.begin(), by_cpu.end(), std::uint64_t{0});
}

void Filter::read_counts(XdpStatus& status) const {
    for (std::uint32_t key = 0; key < status.junk.size(); ++key) {
        status.junk[key] = count(key);
    }
    status.passed = count(count_passed);
}

std::optional<XdpMode> attached_mode(const KernelInterface& interface) {
    for (const XdpMode mode : {XdpMode::native, XdpMode::generic}) {
        __u32 program = 0;
        bpf_xdp_query_id(interface.index,
                         mode == XdpMode::native ? XDP_FLAGS_DRV_MODE : XDP_FLAGS_SKB_MODE,
                         &program);
        if (program != 0) {
            return mode;
        }
    }
    return std::nullopt;
}

}  // namespace tactus::detail::xdp
