// How many tickets a real host gives in a second, while its shard plays.
#pragma once

#include <tactus/app/figures.hpp>

namespace tactus::detail::bench {

/// Call it while this process has one thread.
void measure_ticket_rate(Figures& figures);

}  // namespace tactus::detail::bench
