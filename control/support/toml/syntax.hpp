// A first pass over TOML text, which stops what the parser cannot take safely and learns enough of
// the text to put a syntax error in a user's terms.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <tactus/control/support/toml/value.hpp>

namespace tactus::detail {

/// Tables and lists inside one another. Parsing recurses, so a deeper file is refused beforehand.
inline constexpr int max_config_nesting = 16;

class TomlScreen {
public:
    /// Throws an InputError for what it stops. `text` must outlive the screen.
    TomlScreen(std::string_view text, ConfigPlace start);

    /// The text for the parser, line for line. Comments are left out, so any encoding does in them.
    const std::string& screened() const { return screened_; }

    /// Throws the parser's complaint as an InputError, with the line's key and a likely fix.
    [[noreturn]] void fail(std::size_t line, std::string_view problem) const;

private:
    /// A header, or a key with its value, which may run over several lines.
    struct Statement {
        std::size_t line = 1;
        std::string_view table;
        std::string_view key;
        std::string_view value;  ///< As far as the first line goes.

        std::string name() const;
    };

    struct OpenBracket {
        char closer = ']';
        int depth = 0;
    };

    void scan_statement();
    void scan_header();
    void scan_string();
    void scan_symbol();
    void deepen();
    void skip_comment();
    void keep(std::size_t count);
    [[noreturn]] void fail_here(std::string_view problem_and_fix) const;
    const Statement& statement_at(std::size_t line) const;

    std::string_view rest_;
    ConfigPlace place_;
    std::string screened_;
    std::vector<Statement> statements_;
    std::vector<OpenBracket> open_;
    std::string_view table_;
    int table_depth_ = 0;
    int depth_ = 0;
    bool in_key_ = true;
};

}  // namespace tactus::detail
