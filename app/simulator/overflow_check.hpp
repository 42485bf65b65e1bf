// Finds the first overflow of a Fixed in rules that were compiled with TACTUS_CHECK_OVERFLOW.
#pragma once

#include <fmt/format.h>

#include <tactus/app/simulator/rig.hpp>

namespace tactus::detail {

/// One at a time may exist.
class OverflowCheck {
public:
    explicit OverflowCheck(Rig& rig) : rig_(rig) {
        current = this;
        on_overflow = [](const char* operation, double first, double second) {
            current->note(fmt::format(fmt::runtime(operation), first, second));
        };
    }

    OverflowCheck(const OverflowCheck&) = delete;
    ~OverflowCheck() { on_overflow = nullptr; }

    /// Empty if there was none.
    const std::vector<std::string>& finding() const { return finding_; }

private:
    void note(const std::string& operation) {
        if (finding_.empty()) {
            const bool is_in_step = rig_.metrics().play.running_match.value() != 0;
            finding_.push_back(fmt::format("{} does not fit a Fixed, {} step {}", operation,
                                           is_in_step ? "on the server at" : "on a client near",
                                           rig_.match().world().step().number));
        }
    }

    static inline OverflowCheck* current = nullptr;

    Rig& rig_;
    std::vector<std::string> finding_;
};

}  // namespace tactus::detail
