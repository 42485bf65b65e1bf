// What the sources that call GnuTLS share.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>

#include <gnutls/gnutls.h>

#include <tactus/core/bytes.hpp>

namespace tactus::detail {

/// For calls that fail only when memory runs out, or when the library lacks what we use.
inline void check_gnutls(int result) {
    if (result < 0) {
        throw std::runtime_error(std::string("GnuTLS failed: ") + gnutls_strerror(result));
    }
}

/// Makes one of the library's objects with its `init` function, and owns it.
template <class Object>
std::shared_ptr<Object> make_gnutls(int (*init)(Object**), void (*deinit)(Object*)) {
    Object* made = nullptr;
    check_gnutls(init(&made));
    return {made, deinit};
}

/// For an argument that the library only reads.
inline gnutls_datum_t datum_of(Bytes bytes) {
    return {const_cast<std::uint8_t*>(bytes.data()), static_cast<unsigned>(bytes.size())};
}

/// Copies and frees what the library allocated.
inline std::string take_datum(const gnutls_datum_t& datum) {
    const std::unique_ptr<unsigned char, void (*)(void*)> owner(datum.data, gnutls_free);
    return std::string(text_of({datum.data, datum.size}));
}

}  // namespace tactus::detail
