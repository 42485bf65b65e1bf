#include <cstdlib>
#include <filesystem>
#include <stdexcept>

#include <dlfcn.h>

#include <tactus/net/io/optional_module.hpp>

namespace tactus::detail {

// Beside the program, as in a build folder, or where a package puts it.
std::string OptionalModule::find() const {
    if (const char* named = secure_getenv(variable); named != nullptr && *named != 0) {
        return named;
    }
    std::error_code error;
    const auto folder = std::filesystem::read_symlink("/proc/self/exe", error).parent_path();
    const auto packaged = folder.parent_path() / "lib" / "tactus" / file_name;
    return std::filesystem::exists(packaged, error) ? packaged : folder / file_name;
}

void* OptionalModule::entry_in(const std::string& file) const {
    void* library = dlopen(file.c_str(), RTLD_NOW);
    if (library == nullptr) {
        throw std::runtime_error(
            std::string("the ") + back_end + " back end is not installed (" +
            dlerror() +  // NOLINT(concurrency-mt-unsafe): glibc keeps one for each thread
            "). It needs Debian's " + debian_packages + ": run `scripts/install-packages " +
            package_group + " && scripts/build`. Or use --backend auto");
    }
    void* entry = dlsym(library, entry_name);
    if (entry == nullptr) {
        throw std::runtime_error(file + " is not the " + back_end +
                                 " module of this version of Tactus. " +
                                 "Install the one that was built with this program");
    }
    return entry;
}

}  // namespace tactus::detail
