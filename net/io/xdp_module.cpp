#include <tactus/net/io/optional_module.hpp>
#include <tactus/net/io/xdp_module.hpp>

namespace tactus::detail {
namespace {

constexpr OptionalModule xdp_module{.back_end = "XDP",
                                    .file_name = "libtactus-xdp.so",
                                    .variable = "TACTUS_XDP_MODULE",
                                    .entry_name = xdp_entry_name,
                                    .debian_packages = "libxdp-dev and clang",
                                    .package_group = "xdp"};

}  // namespace

std::string load_xdp_module() {
    std::string file = xdp_module.find();
    xdp_module.entry_in(file);
    return file;
}

std::unique_ptr<XdpCard> open_xdp_card(const XdpCardOptions& options) {
    void* entry = xdp_module.entry_in(xdp_module.find());
    return std::unique_ptr<XdpCard>(reinterpret_cast<XdpEntry*>(entry)(options));
}

}  // namespace tactus::detail
