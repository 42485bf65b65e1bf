// A folder for a test to work in.
#pragma once

#include <filesystem>
#include <fstream>
#include <sstream>

namespace tactus::detail {

/// A new, empty folder, removed with all that it holds.
class WorkFolder {
public:
    WorkFolder() {
        std::string name = std::filesystem::temp_directory_path() / "tactus-test-XXXXXX";
        if (mkdtemp(name.data()) == nullptr) {
            throw std::system_error(errno, std::generic_category(), name);
        }
        path_ = name;
    }

    WorkFolder(const WorkFolder&) = delete;

    ~WorkFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }

    const std::filesystem::path& path() const { return path_; }

    void write(const std::string& name, std::string_view text) const {
        std::filesystem::create_directories((path_ / name).parent_path());
        std::ofstream(path_ / name) << text;
    }

    std::string read(const std::string& name) const {
        std::ostringstream text;
        text << std::ifstream(path_ / name).rdbuf();
        return text.str();
    }

private:
    std::filesystem::path path_;
};

}  // namespace tactus::detail
