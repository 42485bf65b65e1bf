// A lone host's checkpoints: a file for each match, replaced whole or not at all.
#pragma once

#include <atomic>
#include <filesystem>

#include <tactus/control/storage/checkpoints/checkpoint_store.hpp>

namespace tactus::detail {

class CheckpointFolder final : public CheckpointStore {
public:
    explicit CheckpointFolder(std::filesystem::path folder) : folder_(std::move(folder)) {}

    std::vector<StoreResult> store(std::span<const PackedCheckpoint> checkpoints) override;
    std::optional<std::string> fence(MatchId match, std::uint32_t epoch) override;
    void unfence(MatchId /*match*/) override {}

    std::vector<MatchId> matches() const;
    void remove(MatchId match);

    /// Keeps a checkpoint that was refused, under a name that is not read again. Returns that name.
    std::filesystem::path set_aside(MatchId match);

    std::filesystem::path file_of(MatchId match) const;

private:
    bool write(const PackedCheckpoint& checkpoint) const;

    std::filesystem::path folder_;
    std::atomic<bool> is_failing_{false};
};

}  // namespace tactus::detail
