// Ownership of a file descriptor.
#pragma once

#include <utility>

namespace tactus::detail {

class Descriptor {
public:
    Descriptor() = default;

    /// Takes the result of a call such as `socket`. A negative one makes an empty descriptor.
    explicit Descriptor(int number) : number_(number) {}

    Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    Descriptor& operator=(Descriptor&& other) noexcept;
    ~Descriptor();

    int number() const { return number_; }
    explicit operator bool() const { return number_ >= 0; }

private:
    int number_ = -1;
};

}  // namespace tactus::detail
