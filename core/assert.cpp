#include <cstdio>
#include <cstdlib>

#include <tactus/core/assert.hpp>

namespace tactus::detail {

void panic(std::string_view message) {
    std::fprintf(stderr, "tactus: %.*s\n", static_cast<int>(message.size()), message.data());
    std::abort();
}

}  // namespace tactus::detail
