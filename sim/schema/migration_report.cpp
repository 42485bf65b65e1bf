#include <algorithm>

#include <tactus/sim/schema/migration_report.hpp>

namespace tactus::detail {
namespace {

/// A hook may do the same thing for each entity, which is worth saying once.
void add_once(std::vector<std::string>& lines, std::string_view name, std::string_view text) {
    constexpr std::ptrdiff_t recent_lines = 64;
    std::string line = std::string(name) + ": " + std::string(text);
    const auto recent = lines.end() - std::min(std::ssize(lines), recent_lines);
    if (std::find(recent, lines.end(), line) == lines.end()) {
        lines.push_back(std::move(line));
    }
}

}  // namespace

void MigrationReport::note(std::string_view name, std::string_view change) {
    add_once(notes_, name, change);
}

void MigrationReport::refuse(std::string_view name, std::string_view cause) {
    add_once(refusals_, name, cause);
}

void MigrationReport::lose(std::string_view name, std::string_view loss, std::string_view remedy) {
    if (is_dropped(name)) {
        note(name, std::string(loss) + "; the game accepts the loss");
        return;
    }
    refuse(name, std::string(loss) + "; " + (remedy.empty() ? "" : std::string(remedy) + ", or ") +
                     "add \"" + std::string(name) + "\" to the game's migration_drops");
}

bool MigrationReport::is_dropped(std::string_view name) const {
    return std::ranges::any_of(drops_, [&](const std::string& drop) {
        return name == drop ||
               (drop.find('.') != std::string::npos && name.starts_with(drop + "."));
    });
}

std::optional<Problem> MigrationReport::problem() const {
    if (refusals_.empty()) {
        return {};
    }
    Problem all{"the world cannot be migrated to this build and map:"};
    for (std::size_t index = 0; index < refusals_.size(); ++index) {
        all.text += " (" + std::to_string(index + 1) + ") " + refusals_[index] + ".";
    }
    return all;
}

std::string count_of(std::size_t count, std::string_view one, std::string_view several) {
    return std::to_string(count) + " " + std::string(count == 1 ? one : several);
}

}  // namespace tactus::detail
