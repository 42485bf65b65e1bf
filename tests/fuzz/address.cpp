// Addresses as people write them.
#include <tactus/net/io/address_text.hpp>

#include "fuzz/fuzz.hpp"

namespace tactus::detail::fuzz {

std::vector<ByteVector> seeds() {
    return text_seeds(
        {"192.0.2.1:7777", "[2001:db8::1]:0", "[::ffff:192.0.2.1]:1", "localhost:80"});
}

void run(Bytes input) {
    if (const std::optional<Address> address = parse_address(text_of(input))) {
        require(parse_address(to_string(*address)) == address, "an address reads back");
    }
}

}  // namespace tactus::detail::fuzz
