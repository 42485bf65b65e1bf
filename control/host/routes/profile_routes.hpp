// The routes that start, read and stop a running match's profile.
#pragma once

#include <tactus/control/host/routes/match_answers.hpp>

namespace tactus::detail {

/// Any thread may call it.
struct ProfileRoutes {
    const MatchAnswers& answers;
    const LiveMatches& matches;

    HttpResponse start_profile(const Call& call, const MatchLock& locked) const;
    HttpResponse stop_profile(const Call& call, const MatchLock& locked) const;
    HttpResponse get_profile(const Call& call) const;
};

}  // namespace tactus::detail
