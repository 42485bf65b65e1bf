#include <fmt/format.h>

#include <tactus/app/shell_help.hpp>

namespace tactus::detail {
namespace {

std::string roff(std::string_view text) {
    std::string escaped = "\\&";
    for (const char letter : text) {
        escaped += letter == '-' ? "\\-" : letter == '\\' ? "\\e" : std::string(1, letter);
    }
    return escaped;
}

void add_man_sections(const CommandHelp& command, const std::string& path, std::string& page) {
    page += fmt::format(".SS {}\n{}.\n", roff(path), roff(command.description));
    for (const auto& [name, value, description, variable] : command.options) {
        if (name != "--help") {
            page +=
                fmt::format(".TP\n\\fB{}\\fR {}\n{}.{}\n", roff(name), roff(value),
                            roff(description), variable.empty() ? "" : " Also " + variable + ".");
        }
    }
    for (const CommandHelp& subcommand : command.subcommands) {
        add_man_sections(subcommand, path + " " + subcommand.name, page);
    }
}

/// The deepest come first, since the first pattern that fits is taken.
void add_completions(const CommandHelp& command, const std::string& path, std::string& script) {
    std::vector<std::string> words;
    for (const CommandHelp& subcommand : command.subcommands) {
        add_completions(subcommand, path + subcommand.name + " ", script);
        words.push_back(subcommand.name);
    }
    for (const CommandHelp::Option& option : command.options) {
        if (option.name.starts_with("--")) {
            words.push_back(option.name);
        }
    }
    script += fmt::format("        \"{}\"*) words=\"{}\" ;;\n", path, fmt::join(words, " "));
}

}  // namespace

std::string man_page(const CommandHelp& program) {
    std::string page = fmt::format(
        ".TH {0} 1\n.SH NAME\n{0} \\- {1}\n.SH SYNOPSIS\n.B {0}\nCOMMAND [OPTION]...\n.SH "
        "COMMANDS\n",
        program.name, roff(program.description));
    for (const CommandHelp& command : program.subcommands) {
        add_man_sections(command, command.name, page);
    }
    return page +
           ".SH EXIT STATUS\n0 for success, 1 if a check or run failed, 2 for bad usage or input.\n"
           ".SH SEE ALSO\nThe manual in /usr/share/doc/tactus.\n";
}

std::string bash_completion(const CommandHelp& program) {
    std::string cases;
    add_completions(program, "", cases);
    return fmt::format(R"script(_tactus_{0}() {{
    local words typed=${{COMP_WORDS[COMP_CWORD]}}
    case "${{COMP_WORDS[*]:1:COMP_CWORD-1}} " in
{1}    esac
    # Where flags are all that could follow, an argument is more likely a file.
    [[ $words == -* && $typed != -* ]] || mapfile -t COMPREPLY < <(compgen -W "$words" -- "$typed")
}}
complete -o default -F _tactus_{0} {0}
)script",
                       program.name, cases);
}

}  // namespace tactus::detail
