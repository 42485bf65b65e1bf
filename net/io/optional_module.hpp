// Loading a back end's module. It is a file apart, so that a server needs the back end's libraries
// only if it uses them.
#pragma once

#include <string>

namespace tactus::detail {

struct OptionalModule {
    const char* back_end;  ///< As "DPDK".
    const char* file_name;
    const char* variable;  ///< Of the environment. It may name the file.
    const char* entry_name;
    const char* debian_packages;
    const char* package_group;  ///< Of scripts/install-packages.

    /// The variable's file, or else the one that came with the program.
    std::string find() const;

    /// Loads it for the life of the process. Throws std::runtime_error, saying what to install.
    void* entry_in(const std::string& file) const;
};

}  // namespace tactus::detail
