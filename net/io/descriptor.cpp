#include <unistd.h>

#include <tactus/net/io/descriptor.hpp>

namespace tactus::detail {

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
    Descriptor taken{std::move(other)};
    std::swap(number_, taken.number_);
    return *this;
}

Descriptor::~Descriptor() {
    if (number_ >= 0) {
        close(number_);
    }
}

}  // namespace tactus::detail
