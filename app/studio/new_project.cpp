// `tactus new`: a copy of sdk/starter, with the game's name in it.
#include <fmt/format.h>

#include <tactus/app/commands.hpp>
#include <tactus/app/studio/output.hpp>

namespace tactus::detail {
namespace {

struct StarterFile {
    std::string_view path;
    std::string_view text;
};

constexpr auto starter_files = std::to_array<StarterFile>({
#include <starter_files.inc>
});

constexpr std::size_t longest_game_name = 40;

/// The folder's own name, as far as file names, CMake and other languages can all take it.
std::string game_name_for(const std::filesystem::path& folder) {
    const std::filesystem::path whole = (std::filesystem::absolute(folder) / "").lexically_normal();
    std::string name;
    for (const char letter : lower_case(whole.parent_path().filename().string())) {
        if ((letter >= 'a' && letter <= 'z') || (!name.empty() && letter >= '0' && letter <= '9')) {
            name += letter;
        } else if (!name.empty() && !name.ends_with('_')) {
            name += '_';
        }
    }
    name = name.substr(0, longest_game_name);
    name.erase(name.find_last_not_of('_') + 1);
    return name.empty() || name == "tactus" ? "game" : name;
}

std::string with_name(std::string_view text, const std::string& name) {
    constexpr std::string_view placeholder = "starter";
    std::string result;
    for (std::size_t at = 0; (at = text.find(placeholder)) != std::string_view::npos;) {
        result += std::string(text.substr(0, at)) + name;
        text.remove_prefix(at + placeholder.size());
    }
    return result + std::string(text);
}

}  // namespace

int NewCommand::run(Games /*games*/) const {
    std::error_code error;
    if (std::filesystem::exists(folder, error) && !(std::filesystem::is_directory(folder, error) &&
                                                    std::filesystem::is_empty(folder, error))) {
        throw InputError(printable(folder) + " is there already, and is not an empty folder");
    }
    if (std::filesystem::create_directories(folder, error); error) {
        throw InputError("cannot make the folder \"" + printable(folder) +
                         "\": " + error.message());
    }
    const std::string name = game_name_for(folder);
    for (const auto& [path, text] : starter_files) {
        const std::filesystem::path file = std::filesystem::path(folder) / with_name(path, name);
        std::filesystem::create_directories(file.parent_path(), error);
        write_output(file, with_name(text, name));
    }
    fmt::print(
        "Wrote the game \"{}\" in {}. Its rules are in game.hpp, and their tests in "
        "rules_test.cpp.\nFrom that folder:\n\n"
        "    cmake -B build -G Ninja && cmake --build build && ctest --test-dir build\n",
        name, printable(folder));
    return 0;
}

}  // namespace tactus::detail
