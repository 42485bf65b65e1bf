#include <tactus/net/io/dpdk_module.hpp>
#include <tactus/net/io/optional_module.hpp>

namespace tactus::detail {
namespace {

constexpr OptionalModule dpdk_module{.back_end = "DPDK",
                                     .file_name = "libtactus-dpdk.so",
                                     .variable = "TACTUS_DPDK_MODULE",
                                     .entry_name = nic_entry_name,
                                     .debian_packages = "libdpdk-dev",
                                     .package_group = "dpdk"};

}  // namespace

std::string load_dpdk_module(const std::string& named) {
    std::string file = named.empty() ? dpdk_module.find() : named;
    dpdk_module.entry_in(file);
    return file;
}

std::unique_ptr<Nic> open_nic(const NicOptions& options) {
    void* entry = dpdk_module.entry_in(load_dpdk_module(options.module));
    return std::unique_ptr<Nic>(reinterpret_cast<NicEntry*>(entry)(options));
}

}  // namespace tactus::detail
