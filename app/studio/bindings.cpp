// `tactus bindings`.
#include <fmt/format.h>

#include <tactus/app/commands.hpp>
#include <tactus/app/studio/output.hpp>
#include <tactus/app/studio/shape.hpp>

namespace tactus::detail {

int BindingsCommand::run(Games games) const {
    const auto chosen = game.empty() && games.size() == 1
                            ? games.begin()
                            : std::ranges::find(games, game, &GameType::name);
    if (chosen == games.end()) {
        std::vector<std::string> names(games.size());
        std::ranges::transform(games, names.begin(), &GameType::name);
        throw InputError(fmt::format("--game: choose among {}", fmt::join(names, ", ")));
    }
    const std::string text =
        language == "csharp" ? csharp_bindings(**chosen) : typescript_bindings(**chosen);
    if (output.empty()) {
        fmt::print("{}", text);
    } else {
        write_output(output, text);
    }
    return 0;
}

}  // namespace tactus::detail
