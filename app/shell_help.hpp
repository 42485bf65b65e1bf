// The command line's own description, as a man page and as bash completion.
#pragma once

#include <string>
#include <vector>

namespace tactus::detail {

struct CommandHelp {
    struct Option {
        std::string name;  ///< With its dashes, unless it is positional.
        std::string value;
        std::string description;
        std::string variable;
    };

    std::string name;
    std::string description;
    std::vector<Option> options{};
    std::vector<CommandHelp> subcommands{};
};

std::string man_page(const CommandHelp& program);
std::string bash_completion(const CommandHelp& program);

}  // namespace tactus::detail
