// A host's two secrets: from the environment, or else made once and kept in its data folder.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include <tactus/net/protocol/crypto.hpp>

namespace tactus {

struct Keys {
    std::string api;  ///< The bearer key of the HTTP API.
    Key cluster{};    ///< Seals tickets.

    /// New ones that are kept nowhere.
    static Keys random();

    static Keys load_or_create(const std::filesystem::path& data_dir);
};

std::filesystem::path api_key_file(const std::filesystem::path& data_dir);

/// TACTUS_API_KEY; failing that, what a host left in this data folder, if one is given.
std::optional<std::string> find_api_key(const std::optional<std::filesystem::path>& data_dir);

}  // namespace tactus
