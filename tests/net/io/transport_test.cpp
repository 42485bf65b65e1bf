#include <cstdio>
#include <vector>

#include <gtest/gtest.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <tactus/net/io/make_transport.hpp>

#include "net/io/loopback.hpp"

namespace tactus::detail {
namespace {

/// A transport with its socket.
struct Server {
    Server(const Address& bind, const TransportOptions& options)
        : group(bind, 1, false),
          made(make_transport(group.descriptor(0), options, counters, group.local_addresses())) {}

    void send(const Address& to, const std::string& text) const {
        std::ranges::copy(text, made.transport->prepare().begin());
        made.transport->send(to, text.size());
    }

    /// Wakes as a shard does, until `count` datagrams have arrived.
    std::vector<Message> receive(std::size_t count) const {
        std::vector<Message> messages;
        const bool arrived = eventually([&] {
            for (const Datagram& datagram : made.transport->receive()) {
                messages.push_back({datagram.from, std::string{text_of(datagram.bytes)}});
            }
            return messages.size() >= count;
        });
        if (!arrived) {
            throw std::runtime_error("too little arrived at the server");
        }
        return messages;
    }

    SocketGroup group;
    TransportCounters counters;
    MadeTransport made;
};

/// Empty if this machine allows io_uring.
std::string why_no_uring() {
    return Server{at("127.0.0.1"), {Backend::automatic, ZeroCopy::off}}.made.fallback_reason;
}

struct Mode {
    const char* name;
    TransportOptions options;
};

struct Path {
    const char* name;
    const char* bind;
    const char* target;
};

const std::array modes{
    Mode{"Socket", {Backend::socket, ZeroCopy::off}},
    Mode{"Uring", {Backend::uring, ZeroCopy::off}},
    Mode{"ZeroCopy", {Backend::uring, ZeroCopy::on}},
    Mode{"Automatic", {Backend::automatic, ZeroCopy::automatic}},
};

constexpr std::array paths{
    Path{"Ipv4", "127.0.0.1", "127.0.0.1"},    Path{"Ipv6", "[::1]", "[::1]"},
    Path{"EveryIpv4", "0.0.0.0", "127.0.0.1"}, Path{"DualStackIpv4", "[::]", "127.0.0.1"},
    Path{"DualStackIpv6", "[::]", "[::1]"},
};

std::ostream& operator<<(std::ostream& out, const Mode& mode) {
    return out << mode.name;
}

std::ostream& operator<<(std::ostream& out, const Path& path) {
    return out << path.name;
}

class AnyTransport : public testing::TestWithParam<std::tuple<Mode, Path>> {
protected:
    void SetUp() override {
        const auto& [mode, path] = GetParam();
        if (!at(path.bind).is_ipv4() && !has_ipv6()) {
            GTEST_SKIP() << "this machine has no IPv6";
        }
        if (mode.options.backend == Backend::uring && !why_no_uring().empty()) {
            GTEST_SKIP() << why_no_uring();
        }
        server.emplace(at(path.bind), mode.options);
        target = at(path.target, server->group.address().port);
        send_to_server("hello");
        client_address = server->receive(1).front().from;
    }

    void send_to_server(const std::string& text) {
        ASSERT_TRUE(client.send(target, bytes_of(text)));
    }

    Transport& transport() { return *server->made.transport; }

    std::optional<Server> server;
    Address target;
    UdpSocket client;
    Address client_address;
};

INSTANTIATE_TEST_SUITE_P(Loopback, AnyTransport,
                         testing::Combine(testing::ValuesIn(modes), testing::ValuesIn(paths)));

TEST_P(AnyTransport, CarriesEverySizeBothWays) {
    EXPECT_EQ(client_address.ip, target.ip);
    for (std::size_t size = 0; size <= max_datagram_bytes; ++size) {
        const std::string text(size, static_cast<char>('a' + size % 26));
        send_to_server(text);
        ASSERT_EQ(server->receive(1).front().text, text);

        server->send(client_address, text);
        transport().flush();
        const Message answer = next_message(client);
        ASSERT_EQ(answer.text, text);
        ASSERT_EQ(answer.from, target);
    }
    EXPECT_EQ(server->counters.send_failures.value(), 0);
}

TEST_P(AnyTransport, AnswersFromWhicheverAddressWasWrittenTo) {
    const Address bound = server->group.address();
    if (!bound.is_wildcard()) {
        EXPECT_EQ(server->group.local_addresses(), nullptr);
        EXPECT_EQ(client_address.local, 0);
        return;
    }
    std::vector<Address> targets{target};
    for (std::uint8_t octet = 2; octet < 40; ++octet) {
        targets.push_back(Address::ipv4({127, 0, 0, octet}, bound.port));
    }
    for (const Address& to : targets) {
        ASSERT_TRUE(client.send(to, bytes_of(to_string(to))));
    }
    for (const Message& message : server->receive(targets.size())) {
        server->send(message.from, message.text);
    }
    transport().flush();
    for (std::size_t count = 0; count < targets.size(); ++count) {
        const Message answer = next_message(client);
        EXPECT_EQ(to_string(answer.from), answer.text);
    }
}

TEST(LocalAddresses, OnesThatFindNoRoomAreStillAnswered) {
    const Server server(at("0.0.0.0"), {Backend::socket});
    UdpSocket client;
    std::size_t from_the_same = 0;
    for (std::size_t count = 0; count < 2 * LocalAddresses::capacity; ++count) {
        const Address to =
            Address::ipv4({127, 1, std::uint8_t(count / 200), std::uint8_t(count % 200)},
                          server.group.address().port);
        ASSERT_TRUE(client.send(to, bytes_of("hello")));
        server.send(server.receive(1).front().from, "answer");
        server.made.transport->flush();
        const Address from = next_message(client).from;
        ASSERT_TRUE(from == to || from == at("127.0.0.1", to.port)) << from;
        from_the_same += from == to ? 1 : 0;
    }
    EXPECT_GT(from_the_same, LocalAddresses::capacity * 9 / 10);
}

TEST_P(AnyTransport, DeliversABurstLargerThanItsBuffersInOrder) {
    // The socket must hold them all, even where net.core.rmem_max has its smallest usual value.
    constexpr int count = 400;
    for (int round = 0; round < 3; ++round) {
        for (int number = 0; number < count; ++number) {
            send_to_server(std::to_string(number));
        }
        const std::vector<Message> messages = server->receive(count);
        ASSERT_EQ(messages.size(), count);
        for (int number = 0; number < count; ++number) {
            ASSERT_EQ(messages[number].text, std::to_string(number));
        }
    }
}

TEST_P(AnyTransport, GetsPastEmptyAndOversizedDatagrams) {
    constexpr int count = 70;
    for (int number = 0; number < count; ++number) {
        send_to_server("");
        send_to_server(std::string(max_datagram_bytes + 1, 'x'));
    }
    send_to_server("last");
    const std::vector<Message> messages = server->receive(count + 1);
    EXPECT_EQ(messages.front().text, "");
    EXPECT_EQ(messages.back().text, "last");
    EXPECT_EQ(server->counters.oversized.value(), count);
}

TEST_P(AnyTransport, SendsAFullBatchWithoutAFlush) {
    constexpr int count = 128;
    for (int number = 0; number < count; ++number) {
        server->send(client_address, std::to_string(number));
    }
    for (int number = 0; number < count; ++number) {
        ASSERT_EQ(next_message(client).text, std::to_string(number));
    }
}

TEST_P(AnyTransport, KeepsSendingWhenItIsNeverAskedToReceive) {
    for (int round = 0; round < 30; ++round) {
        for (int number = 0; number < 100; ++number) {
            server->send(client_address, std::to_string(round * 100 + number));
        }
        transport().flush();
        for (int number = 0; number < 100; ++number) {
            ASSERT_EQ(next_message(client).text, std::to_string(round * 100 + number));
        }
    }
    send_to_server("still listening");
    EXPECT_EQ(server->receive(1).front().text, "still listening");
}

TEST_P(AnyTransport, LeavesABatchIntactWhileMoreIsSentAndArrives) {
    send_to_server("held");
    std::span<const Datagram> batch;
    ASSERT_TRUE(eventually([&] { return !(batch = transport().receive()).empty(); }));

    constexpr int count = 200;
    for (int number = 0; number < count; ++number) {
        send_to_server("later");
        server->send(client_address, "answer");
        transport().flush();
    }
    EXPECT_EQ(text_of(batch.front().bytes), "held");
    EXPECT_EQ(server->receive(count).size(), count);
}

TEST_P(AnyTransport, AFailedSendDoesNotHoldUpTheRest) {
    const Address no_port{target.ip, 0};
    const Address closed_port = SocketGroup{no_port, 1, false}.address();
    server->send(no_port, "refused");
    server->send(client_address, "first");
    server->send(no_port, "refused");
    server->send(closed_port, "unheard");
    server->send(client_address, "second");
    server->send(no_port, "refused");
    transport().flush();
    EXPECT_EQ(next_message(client).text, "first");
    EXPECT_EQ(next_message(client).text, "second");

    send_to_server("still listening");
    EXPECT_EQ(server->receive(1).front().text, "still listening");
    EXPECT_EQ(server->counters.send_failures.value(), 3);
}

TEST_P(AnyTransport, DestructionDeliversWhatWasFlushedAndFreesThePort) {
    const Address bound = server->group.address();
    send_to_server("never read");
    server->send(client_address, "goodbye");
    transport().flush();
    server.reset();
    EXPECT_EQ(next_message(client).text, "goodbye");
    EXPECT_EQ(failure_of([&] { SocketGroup(bound, 1, false); }), "");
}

class UringTest : public testing::Test {
protected:
    void SetUp() override {
        if (const std::string reason = why_no_uring(); !reason.empty()) {
            GTEST_SKIP() << reason;
        }
    }

    /// Has a server send itself datagrams, one at a time, and counts those that were zero-copy.
    static std::uint64_t zero_copy_sends(ZeroCopy mode, int count) {
        const Server server{at("127.0.0.1"), {Backend::uring, mode}};
        for (int number = 0; number < count; ++number) {
            server.send(server.group.address(), "echo");
            server.made.transport->flush();
            server.receive(1);
        }
        return server.counters.zero_copy_sends.value();
    }
};

TEST_F(UringTest, ZeroCopyOnReusesItsBuffers) {
    EXPECT_EQ(zero_copy_sends(ZeroCopy::on, 2000), 2000);
}

TEST_F(UringTest, ZeroCopyOffNeverUsesIt) {
    EXPECT_EQ(zero_copy_sends(ZeroCopy::off, 10), 0);
}

TEST_F(UringTest, AutomaticZeroCopyEndsOnceTheKernelCopies) {
    const std::uint64_t sends = zero_copy_sends(ZeroCopy::automatic, 2000);
    EXPECT_GT(sends, 0);
    EXPECT_LT(sends, 1000);
}

// The tests below restrict a child process, which prints what it was told and exits.

void deny_system_call(std::uint32_t number, std::uint32_t error) {
    std::array<sock_filter, 4> program{{
        {.code = BPF_LD | BPF_W | BPF_ABS, .k = offsetof(seccomp_data, nr)},
        {.code = BPF_JMP | BPF_JEQ | BPF_K, .jf = 1, .k = number},
        {.code = BPF_RET | BPF_K, .k = SECCOMP_RET_ERRNO | error},
        {.code = BPF_RET | BPF_K, .k = SECCOMP_RET_ALLOW},
    }};
    const sock_fprog filter{program.size(), program.data()};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
}

/// Room for a ring, but not for the zero-copy buffers.
void limit_locked_memory() {
    const rlimit limit{256 << 10, 256 << 10};
    setrlimit(RLIMIT_MEMLOCK, &limit);
    // Root is exempt. A user of its own also keeps other processes' memory out of the count.
    constexpr uid_t unused_user = 61'234;
    if (geteuid() == 0 && setuid(unused_user) != 0) {
        std::perror("setuid");
    }
}

[[noreturn]] void report_outcome(const TransportOptions& options) {
    std::string outcome;
    const std::string failure = failure_of([&] {
        const Server server{at("127.0.0.1"), options};
        server.send(server.group.address(), "echo");
        server.made.transport->flush();
        server.receive(1);
        outcome = server.made.backend == Backend::uring ? "uring works: " : "socket works: ";
        outcome += server.made.fallback_reason;
    });
    std::fputs((failure.empty() ? outcome : "threw: " + failure).c_str(), stderr);
    _exit(0);
}

void expect_outcome(void (*restrict_child)(), const TransportOptions& options,
                    const char* pattern) {
    EXPECT_EXIT((restrict_child(), report_outcome(options)), testing::ExitedWithCode(0), pattern);
}

TEST(Fallback, ASandboxThatForbidsUringIsNamed) {
    const auto sandbox = [] { deny_system_call(SYS_io_uring_setup, EPERM); };
    expect_outcome(sandbox, {Backend::automatic}, "socket works: .*seccomp.*io_uring_disabled");
    expect_outcome(sandbox, {Backend::uring}, "threw: .*seccomp.*io_uring_disabled");
}

TEST(Fallback, AnOldKernelIsNamed) {
    const auto old_kernel = [] { deny_system_call(SYS_io_uring_setup, EINVAL); };
    expect_outcome(old_kernel, {Backend::automatic}, "socket works: .*Linux 6.1");
}

TEST(Fallback, ARingThatCannotBeEnteredIsNotUsed) {
    const auto sandbox = [] { deny_system_call(SYS_io_uring_enter, EPERM); };
    expect_outcome(sandbox, {Backend::automatic}, "socket works: io_uring is unavailable");
}

TEST_F(UringTest, ALowLockedMemoryLimitIsNamed) {
    expect_outcome(limit_locked_memory, {Backend::automatic, ZeroCopy::automatic},
                   "works: .*RLIMIT_MEMLOCK, 256 KiB");
    expect_outcome(limit_locked_memory, {Backend::uring, ZeroCopy::on},
                   "threw: .*RLIMIT_MEMLOCK, 256 KiB");
}

}  // namespace
}  // namespace tactus::detail
