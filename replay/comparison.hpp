// Where two recordings part, and what went into the step at which they did.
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

    /// The first thing that their frames have otherwise, no later than the parting. Empty if none.
    std::string cause;
    Step cause_step;
};

/// Throws a BadRecording if they have no step in common, or their worlds are not of one shape.
Comparison compare(const Recording& first, const Recording& second, const GameType& game);

}  // namespace tactus::detail
