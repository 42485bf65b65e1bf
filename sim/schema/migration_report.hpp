// What restoring a world by name changed, and what it would lose.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <tactus/core/result.hpp>

namespace tactus::detail {

class MigrationReport {
public:
    /// `drops` is the game's `migration_drops`, and must outlive the report.
    explicit MigrationReport(std::span<const std::string> drops) : drops_(drops) {}

    void note(std::string_view name, std::string_view change);
    void refuse(std::string_view name, std::string_view cause);

    /// A note if the game drops that name, and otherwise a refusal. `remedy` is a way to keep the
    /// data, if there is one.
    void lose(std::string_view name, std::string_view loss, std::string_view remedy = {});

    /// A field is dropped with all that is inside it. A kind's name covers its entities and not its
    /// fields, or making room for fewer would hide every later mistake.
    bool is_dropped(std::string_view name) const;

    const std::vector<std::string>& notes() const { return notes_; }

    /// Every refusal, in one text.
    std::optional<Problem> problem() const;

private:
    std::span<const std::string> drops_;
    std::vector<std::string> notes_;
    std::vector<std::string> refusals_;
};

/// "1 entity", "2 entities".
std::string count_of(std::size_t count, std::string_view one, std::string_view several);

}  // namespace tactus::detail
