// Addresses as Asio has them, and listening at one.
#pragma once

#include <utility>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ip/v6_only.hpp>

#include <tactus/core/address.hpp>

namespace tactus::detail {

inline boost::asio::ip::tcp::endpoint endpoint_of(const Address& address) {
    const boost::asio::ip::address_v6 ip{address.ip};
    if (address.is_ipv4()) {
        return {boost::asio::ip::make_address_v4(boost::asio::ip::v4_mapped, ip), address.port};
    }
    return {ip, address.port};
}

inline Address address_of(const boost::asio::ip::tcp::endpoint& endpoint) {
    const boost::asio::ip::address ip = endpoint.address();
    if (ip.is_v4()) {
        return Address::ipv4(ip.to_v4().to_bytes(), endpoint.port());
    }
    return {ip.to_v6().to_bytes(), endpoint.port()};
}

/// `::` takes IPv4 clients too.
template <class Acceptor>
boost::system::error_code listen_at(const Address& address, Acceptor& acceptor) {
    try {
        acceptor.open(endpoint_of(address).protocol());
        acceptor.set_option(typename Acceptor::reuse_address{true});
        if (!address.is_ipv4()) {
            acceptor.set_option(boost::asio::ip::v6_only{false});
        }
        acceptor.bind(endpoint_of(address));
        acceptor.listen();
        return {};
    } catch (const boost::system::system_error& failure) {
        return failure.code();
    }
}

}  // namespace tactus::detail
