// What the test harness throws.
#pragma once

#include <stdexcept>

namespace tactus_testing {

/// A test asked for what no server would do, or a map or a saved world was refused. The message
/// names the cause.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

}  // namespace tactus_testing
