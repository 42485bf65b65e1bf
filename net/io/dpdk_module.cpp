#include <cstdlib>
#include <filesystem>
#include <stdexcept>

#include <dlfcn.h>

#include <tactus/net/io/dpdk_module.hpp>

namespace tactus::detail {
namespace {

constexpr const char* module_file = "libtactus-dpdk.so";

/// Beside the program, as in a build folder, or where a package puts it.
std::string find_module(const std::string& named) {
    if (!named.empty()) {
        return named;
    }
    if (const char* variable = secure_getenv("TACTUS_DPDK_MODULE"); variable && *variable != 0) {
        return variable;
    }
    std::error_code error;
    const auto folder = std::filesystem::read_symlink("/proc/self/exe", error).parent_path();
    const auto packaged = folder.parent_path() / "lib" / "tactus" / module_file;
    return std::filesystem::exists(packaged, error) ? packaged : folder / module_file;
}

NicEntry* entry_of(const std::string& file) {
    void* library = dlopen(file.c_str(), RTLD_NOW);
    if (library == nullptr) {
        throw std::runtime_error(
            std::string("the DPDK back end is not installed (") +
            dlerror() +  // NOLINT(concurrency-mt-unsafe): glibc keeps one for each thread
            "). It needs Debian's libdpdk-dev: run `scripts/install-packages dpdk && "
            "scripts/build`. Or use --backend auto");
    }
    void* entry = dlsym(library, nic_entry_name);
    if (entry == nullptr) {
        throw std::runtime_error(file + " is not the DPDK module of this version of Tactus. " +
                                 "Install the one that was built with this program");
    }
    return reinterpret_cast<NicEntry*>(entry);
}

}  // namespace

std::string load_dpdk_module(const std::string& named) {
    std::string file = find_module(named);
    entry_of(file);
    return file;
}

std::unique_ptr<Nic> open_nic(const NicOptions& options) {
    return std::unique_ptr<Nic>(entry_of(find_module(options.module))(options));
}

}  // namespace tactus::detail
