// The part of a data folder that is one running process's own.
#pragma once

#include <filesystem>
#include <string>

#include <tactus/net/io/descriptor.hpp>

namespace tactus::detail {

/// Several hosts may be given one folder. The first takes it, the second its subfolder `2`, and so
/// on, so a process that is started again takes over what a dead one left.
class DataFolder {
public:
    /// With no path it is a temporary folder, removed at the end. Throws an InputError.
    explicit DataFolder(const std::filesystem::path& root);
    DataFolder(const DataFolder&) = delete;
    ~DataFolder();

    const std::filesystem::path& path() const { return path_; }

    /// An id that is the same for every process that has had this folder.
    const std::string& name() const { return name_; }

    /// No earlier process has had it.
    bool is_new() const { return is_new_; }

    /// The name of a folder that a host has used, whether or not one has it now. Empty if none has.
    static std::string name_of(const std::filesystem::path& folder);

private:
    bool take(const std::filesystem::path& folder);

    std::filesystem::path path_;
    bool is_temporary_;
    bool is_new_ = false;
    Descriptor lock_;
    std::string name_;
};

}  // namespace tactus::detail
