#include <tactus/control/support/bundled_files.hpp>

namespace tactus::detail {
namespace {

std::filesystem::path own_program() {
    std::error_code ignored;
    return std::filesystem::read_symlink("/proc/self/exe", ignored);
}

/// Each is taken from the program's folder.
std::filesystem::path first_folder_of(std::initializer_list<std::filesystem::path> places,
                                      const std::filesystem::path& fallback) {
    for (const std::filesystem::path& place : places) {
        std::filesystem::path folder = (own_program().parent_path() / place).lexically_normal();
        if (std::error_code ignored; std::filesystem::is_directory(folder, ignored)) {
            return folder;
        }
    }
    return fallback;
}

}  // namespace

std::filesystem::path bundled_maps() {
    return first_folder_of(
        {"../share" / own_program().filename() / "maps", "../configs/maps", "../../configs/maps"},
        "configs/maps");
}

std::filesystem::path bundled_pages() {
    // A studio's server has the installed dashboard.
    return first_folder_of({"../pages", "../share/tactus/pages"}, "/usr/share/tactus/pages");
}

}  // namespace tactus::detail
