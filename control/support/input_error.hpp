// The error for what a user got wrong: a flag, a variable or a file.
#pragma once

#include <stdexcept>

namespace tactus::detail {

/// The message says where the mistake is and how to mend it. `main` prints it and exits with 2.
class InputError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

}  // namespace tactus::detail
