// A real file system that a test can fill.
#pragma once

#include <filesystem>
#include <fstream>
#include <string>

#include <sched.h>
#include <sys/mount.h>

namespace tactus::detail {

/// Mounted on a folder, for this thread and the processes that it starts from now on.
class SmallDisk {
public:
    explicit SmallDisk(std::filesystem::path folder) : folder_(std::move(folder)) {
        std::filesystem::create_directories(folder_);
        is_mounted_ = unshare(CLONE_NEWNS) == 0 &&
                      mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0 &&
                      mount("tmpfs", folder_.c_str(), "tmpfs", 0, "size=128m") == 0;
    }

    SmallDisk(const SmallDisk&) = delete;

    ~SmallDisk() {
        if (is_mounted_) {
            umount2(folder_.c_str(), MNT_DETACH);
        }
    }

    /// False without the right to mount.
    explicit operator bool() const { return is_mounted_; }

    void fill() const {
        std::ofstream filler(folder_ / "filler", std::ios::app);
        for (const std::string block(4096, 'x'); is_mounted_ && filler << block << std::flush;) {
        }
    }

    void free() const { std::filesystem::remove(folder_ / "filler"); }

private:
    std::filesystem::path folder_;
    bool is_mounted_ = false;
};

}  // namespace tactus::detail
