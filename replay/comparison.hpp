// Finds where two recordings diverge, and the difference in step inputs that led to it.
#pragma once

#include <tactus/replay/replayer.hpp>

namespace tactus::detail {

struct Comparison {
    /// The steps that both have.
    Step from;
    Step to;

    struct Divergence {
        Step step;
        Difference difference;
    };

    std::optional<Divergence> divergence;

    /// The first difference between their step inputs, no later than the divergence. Empty if none.
    std::string cause;
    Step cause_step;
};

/// Throws a BadRecording if they have no step in common, or their worlds are not of one shape.
Comparison compare(const Recording& first, const Recording& second, const GameType& game);

}  // namespace tactus::detail
