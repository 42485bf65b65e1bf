// A checkpoint that a test keeps, to restore it in the same build of the game or in another.
#pragma once

#include <filesystem>
#include <memory>

namespace tactus::detail {
struct SavedMatch;
class ScriptedMatch;
}  // namespace tactus::detail

namespace tactus_testing {

/// Its file is the JSON of `tactus worlds export`, so a test can start from a live world too.
class SavedWorld {
public:
    static SavedWorld read(const std::filesystem::path& file);

    /// Only for a world of a persistent map.
    void write(const std::filesystem::path& file) const;

private:
    friend class tactus::detail::ScriptedMatch;

    explicit SavedWorld(tactus::detail::SavedMatch saved);

    std::shared_ptr<const tactus::detail::SavedMatch> saved_;
};

}  // namespace tactus_testing
