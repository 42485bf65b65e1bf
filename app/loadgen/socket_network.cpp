#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include <fmt/format.h>
#include <sys/resource.h>

#include <tactus/app/loadgen/bot_network.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/core/limits.hpp>
#include <tactus/net/io/client/network.hpp>
#include <tactus/net/protocol/ticket.hpp>

namespace tactus::detail {
namespace {

/// It reads a socket when its bot has an update, as a game does. Waiting on them all with epoll
/// would charge a wake-up to each of the server's sends on loopback.
class SocketNetwork final : public BotNetwork {
public:
    MutableBytes prepare() override { return outgoing_; }

    void send(int socket_index, const Address& to, std::size_t size) override {
        socket_of(socket_index).send(to, Bytes(outgoing_).first(size));
    }

    void expect(int socket_index) override { expected_.push_back(socket_index); }

    std::span<const Arrival> receive() override {
        std::size_t count = 0;
        while (count < batch && !expected_.empty()) {
            const int socket_index = expected_.back();
            if (const auto received = socket_of(socket_index).receive(incoming_[count])) {
                arrivals_[count++] = {socket_index, received->bytes};
            } else {
                expected_.pop_back();
            }
        }
        return std::span(arrivals_).first(count);
    }

    void close(int socket_index) override { socket_of(socket_index).close(); }

private:
    using Buffer = std::array<std::uint8_t, max_datagram_bytes>;
    static constexpr std::size_t batch = 16;

    UdpSocket& socket_of(int socket_index) {
        if (socket_index >= std::ssize(sockets_)) {
            sockets_.resize(socket_index + 1);
        }
        return sockets_[socket_index];
    }

    std::vector<UdpSocket> sockets_;
    std::vector<int> expected_;
    std::array<std::uint8_t, longest_junk_bytes> outgoing_{};
    std::array<Buffer, batch> incoming_{};
    std::array<Arrival, batch> arrivals_{};
};

Address address_for_bots(const std::string& name) {
    static std::mutex mutex;
    static std::map<std::string, Address> known;
    const std::scoped_lock lock(mutex);
    if (const auto found = known.find(name); found != known.end()) {
        return found->second;
    }
    const std::unique_ptr<NameLookup> lookup = SystemNetwork().look_up(name);
    while (!lookup->answer()) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    const auto [addresses, problem] = *lookup->answer();
    if (addresses.empty()) {
        throw InputError(fmt::format("cannot look up {}, which the server's tickets name: {}",
                                     printable(name), problem));
    }
    const auto ipv4 = std::ranges::find_if(addresses, &Address::is_ipv4);
    return known[name] = ipv4 != addresses.end() ? *ipv4 : addresses.front();
}

}  // namespace

std::string with_names_resolved(const std::string& ticket) {
    std::optional<Ticket> read = Ticket::from_text(ticket);
    if (!read || read->names.empty()) {
        return ticket;
    }
    for (Route& route : read->routes) {
        if (const std::string_view name = read->name_of(route.address); !name.empty()) {
            route.address.ip = address_for_bots(std::string(name)).ip;
        }
    }
    read->names.clear();
    return read->to_text();
}

std::unique_ptr<BotNetwork> make_socket_network() {
    return std::make_unique<SocketNetwork>();
}

void make_room_for_sockets(std::int64_t count) {
    const auto needed = static_cast<rlim_t>(count + 64);
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    if (needed > limit.rlim_max || setrlimit(RLIMIT_NOFILE, &limit) != 0) {
        throw InputError(
            fmt::format("{} bots need a socket each, and this process may open {} files; "
                        "ask for fewer, or raise ulimit -Hn",
                        count, limit.rlim_max));
    }
}

}  // namespace tactus::detail
