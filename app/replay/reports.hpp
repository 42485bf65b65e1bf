// What the reports of `tactus replay` share.
#pragma once

#include <tactus/app/figures.hpp>
#include <tactus/replay/recording.hpp>

namespace tactus::detail {

double seconds_in(const Recording& recording);

/// Which match it is, and which of its steps.
Figures outline_of(const Recording& recording);

/// One file's report is the object itself, so that the usual case is the simple one.
void print_all(const std::vector<Figures>& reports, bool json);

}  // namespace tactus::detail
