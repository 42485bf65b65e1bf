#include <latch>
#include <optional>
#include <thread>

#include <sys/resource.h>

#include <tactus/control/http/client.hpp>
#include <tactus/control/http/server.hpp>

#include "control/failure.hpp"
#include "control/raw_socket.hpp"

namespace tactus::detail {
namespace {

using namespace std::string_literals;

HttpResponse echo(const HttpRequest& request) {
    return {200, "text/plain", request.method + " " + request.path + " " + request.body + "$"};
}

std::string answer_to(std::string_view bytes, const HttpHandler& handler = echo) {
    const HttpServer server{any_loopback_port, 2, handler};
    RawSocket client{server.address()};
    client.send(bytes);
    return client.read();
}

void expect_problem(const std::string& answer, int status) {
    EXPECT_TRUE(mentions(answer, "HTTP/1.1 " + std::to_string(status)));
    EXPECT_TRUE(mentions(answer, "Content-Type: application/problem+json"));
    EXPECT_TRUE(mentions(answer, "\"status\":" + std::to_string(status)));
}

TEST(HttpProblem, IsValidJsonWhateverTheDetail) {
    EXPECT_EQ(problem(404, "\"a\"\n\xff\0"s).body,
              R"({"title":"Not Found","status":404,"detail":"\"a\"\n)"
              "\uFFFD\\u0000\"}\n");
}

TEST(HttpServer, TheHandlerSeesTheRequestTakenApart) {
    HttpRequest seen;
    answer_to(
        "PUT /a/b?x=1+2%26&flag&&y=a=b HTTP/1.0\r\nX-Tag: p\r\nx-tag: q\r\n"
        "Content-Length: 2\r\n\r\nhi",
        [&](const HttpRequest& request) { return echo(seen = request); });
    EXPECT_EQ(echo(seen).body, "PUT /a/b hi$");
    EXPECT_EQ(seen.query, (HttpHeaders{{"x", "1 2&"}, {"flag", ""}, {"y", "a=b"}}));
    EXPECT_EQ(seen.headers["x-tag"], "p, q");
    EXPECT_EQ(seen.local.ip, any_loopback_port.ip);
    EXPECT_EQ(seen.remote.ip, any_loopback_port.ip);
    EXPECT_NE(seen.local.port, seen.remote.port);
}

TEST(HttpServer, PipelinedRequestsAreAnsweredInOrder) {
    const std::string answer = answer_to(
        "POST /1 HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n1\r\nb\r\n0\r\n\r\n\r\n"
        "GET http://host/2 HTTP/1.1\r\nConnection: close\r\n\r\n");
    EXPECT_TRUE(mentions(answer, "POST /1 ab$HTTP/1.1 200 OK"));
    EXPECT_TRUE(answer.ends_with("GET /2 $"));
}

TEST(HttpServer, ARequestMayArriveAByteAtATime) {
    HttpRequest request;
    {
        const HttpServer server{any_loopback_port, 1,
                                [&](const HttpRequest& whole) { return echo(request = whole); }};
        RawSocket client{server.address()};
        for (const char byte :
             "POST /a HTTP/1.1\r\nA: b\r\nTransfer-Encoding: chunked\r\n\r\n"
             "2\r\nhi\r\n0\r\nTrailer: c\r\n\r\n"s) {
            client.send({&byte, 1});
            std::this_thread::sleep_for(1ms);
        }
        client.read("$");
    }
    EXPECT_EQ(request.body, "hi");
    EXPECT_FALSE(request.headers.contains("trailer"));
}

TEST(HttpServer, HeadGetsTheHeadersOfGet) {
    const std::string answer = answer_to("HEAD / HTTP/1.0\r\n\r\n");
    EXPECT_TRUE(mentions(answer, "Content-Length: 7\r\n"));
    EXPECT_TRUE(answer.ends_with("\r\n\r\n"));
}

TEST(HttpServer, AClientThatExpectsContinueIsToldTo) {
    const HttpServer server{any_loopback_port, 1, echo};
    RawSocket client{server.address()};
    client.send("POST / HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\n");
    EXPECT_EQ(client.read("\r\n\r\n"), "HTTP/1.1 100 Continue\r\n\r\n");
    client.send("hi");
    EXPECT_TRUE(mentions(client.read("$"), "POST / hi$"));
}

TEST(HttpServer, TheBodyLimitIsExactAndItsRefusalArrives) {
    const HttpServer server{any_loopback_port, 1, echo};
    HttpClient client{url_of(server.address().port), ""};
    EXPECT_EQ(client.request("POST", "/", std::string(256 << 10, 'a')).status, 200);
    EXPECT_EQ(client.request("POST", "/", std::string((256 << 10) + 1, 'a')).status, 413);
    EXPECT_EQ(client.request("POST", "/", std::string(8 << 20, 'a')).status, 413);
    expect_problem(answer_to("POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n40001\r\n"),
                   413);
}

TEST(HttpServer, TheHeaderLimitIsExactAndHoldsForTheirSum) {
    const auto with_header_bytes = [](std::size_t size) {
        std::string text = "GET / HTTP/1.0\r\n";
        while (text.size() + 100 < size) {
            text += "A: b\r\n";
        }
        return text + "B: " + std::string(size - text.size() - 7, 'b') + "\r\n\r\n";
    };
    EXPECT_TRUE(mentions(answer_to(with_header_bytes(8192)), "200 OK"));
    expect_problem(answer_to(with_header_bytes(8193)), 431);
    expect_problem(answer_to("GET /" + std::string(100'000, 'a')), 431);
    expect_problem(answer_to("POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1;" +
                             std::string(100'000, 'a')),
                   431);
}

TEST(HttpServer, HeadersThatNeverEndAreRefusedAtTheLimit) {
    const HttpServer server{any_loopback_port, 1, echo};
    RawSocket client{server.address()};
    client.send("GET / HTTP/1.1\r\n");
    // The parser may take up to a limit's worth at once, before its buffer holds as much again.
    for (int line = 0; line < 17; ++line) {
        client.send("A: " + std::string(1000, 'a') + "\r\n");
        std::this_thread::sleep_for(1ms);
    }
    expect_problem(client.read(), 431);
}

TEST(HttpServer, AClientThatTakesNoResponseIsClosed) {
    const std::string body(32 << 20, 'a');
    const HttpServer server{any_loopback_port,
                            1,
                            [&](const HttpRequest& request) {
                                return HttpResponse{.body = request.path == "/large" ? body : ""};
                            },
                            {.max_connections = 1, .request_timeout = 200ms}};
    RawSocket stalled{server.address()};
    stalled.send("GET /large HTTP/1.1\r\n\r\n");
    stalled.read("200 OK");
    HttpClient client{url_of(server.address().port), ""};
    while (client.request("GET", "/").status != 200) {
        std::this_thread::sleep_for(20ms);
    }
}

TEST(HttpServer, MalformedRequestsGet400) {
    for (const char* bytes : {
             "\x16\x03\x01 hello",
             "GET / HTTP/9.9\r\n\r\n",
             "GET nowhere HTTP/1.0\r\n\r\n",
             "GET /?a=%4 HTTP/1.0\r\n\r\n",
             "GET / HTTP/1.1\r\nno colon\r\n\r\n",
             "POST / HTTP/1.1\r\nContent-Length: -1\r\n\r\n",
             "POST / HTTP/1.1\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\nab",
             "POST / HTTP/1.1\r\nContent-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n",
             "POST / HTTP/1.1\r\nTransfer-Encoding: gzip\r\n\r\n",
         }) {
        SCOPED_TRACE(bytes);
        expect_problem(answer_to(bytes), 400);
    }
}

TEST(HttpServer, WhatAHandlerThrowsBecomesAProblem) {
    const auto answer_when_throwing = [](auto error) {
        return answer_to("GET / HTTP/1.0\r\n\r\n",
                         [&](const HttpRequest&) -> HttpResponse { throw error; });
    };
    expect_problem(answer_when_throwing(HttpError{409, "full"}), 409);
    expect_problem(answer_when_throwing(std::logic_error{"bug"}), 500);
    expect_problem(answer_when_throwing(7), 500);
}

TEST(HttpServer, AHeaderValueCannotStartAnotherHeader) {
    const std::string answer = answer_to("GET / HTTP/1.0\r\n\r\n", [](const HttpRequest&) {
        return HttpResponse{.status = 204, .headers = {{"Location", "/a\r\nB: c"}}};
    });
    EXPECT_EQ(answer,
              "HTTP/1.1 204 No Content\r\nConnection: close\r\nLocation: /a\\r\\nB: c\r\n\r\n");
}

TEST(HttpServer, HandlersRunConcurrently) {
    std::latch all_inside{3};
    const HttpServer server{any_loopback_port, 3, [&](const HttpRequest& request) {
                                all_inside.arrive_and_wait();
                                return echo(request);
                            }};
    std::vector<std::jthread> clients;
    clients.reserve(3);
    for (int index = 0; index < 3; ++index) {
        clients.emplace_back([&] {
            EXPECT_EQ(HttpClient(url_of(server.address().port), "").request("GET", "/").status,
                      200);
        });
    }
}

TEST(HttpServer, AnIdleClientIsClosed) {
    const HttpServer server{any_loopback_port, 1, echo, {.idle_timeout = 10ms}};
    EXPECT_EQ(RawSocket{server.address()}.read(), "");
}

TEST(HttpServer, AnUnfinishedRequestGets408) {
    const HttpServer server{any_loopback_port, 1, echo, {.request_timeout = 200ms}};
    RawSocket client{server.address()};
    client.send("POST / HTTP/1.1\r\nContent-Length: 9\r\n\r\nshort");
    expect_problem(client.read(), 408);
}

TEST(HttpServer, AClientOverTheCapGets503UntilAnotherLeaves) {
    const HttpServer server{any_loopback_port, 1, echo, {.max_connections = 1}};
    std::optional<RawSocket> first{server.address()};
    expect_problem(RawSocket{server.address()}.read(), 503);
    first.reset();
    HttpClient client{url_of(server.address().port), ""};
    while (client.request("GET", "/").status != 200) {
    }
}

TEST(HttpServer, RunningOutOfDescriptorsOnlyDelaysAClient) {
#ifdef __has_feature
#if __has_feature(undefined_behavior_sanitizer)
    GTEST_SKIP() << "UBSan opens a pipe to check a vtable, and calls it corrupt when it cannot";
#endif
#endif
    const HttpServer server{any_loopback_port, 1, echo};
    RawSocket waiting;
    RawSocket served{server.address()};
    const auto round_trip = [&] {
        served.send("GET / HTTP/1.1\r\n\r\n");
        served.read("$");
    };
    round_trip();

    rlimit usual{};
    getrlimit(RLIMIT_NOFILE, &usual);
    const rlimit none{0, usual.rlim_max};
    setrlimit(RLIMIT_NOFILE, &none);
    waiting.connect(server.address());
    round_trip();  // The server's one thread has now met the connection that it cannot accept.
    setrlimit(RLIMIT_NOFILE, &usual);

    waiting.send("GET / HTTP/1.0\r\n\r\n");
    EXPECT_TRUE(mentions(waiting.read(), "200 OK"));
}

TEST(HttpServer, APortInUseIsNamedWithTheFix) {
    const HttpServer first{any_loopback_port, 1, echo};
    const std::string message =
        failure_of<std::runtime_error>([&] { return HttpServer(first.address(), 1, echo); });
    EXPECT_TRUE(mentions(message, "127.0.0.1:" + std::to_string(first.address().port)));
    EXPECT_TRUE(mentions(message, "choose another"));
}

TEST(HttpServer, ServesIpv6) {
    Address loopback;
    loopback.ip.back() = 1;
    std::optional<HttpServer> server;
    try {
        server.emplace(loopback, 1, echo);
    } catch (const std::runtime_error& error) {
        GTEST_SKIP() << error.what();
    }
    HttpClient client{"http://[::1]:" + std::to_string(server->address().port), ""};
    EXPECT_EQ(client.request("GET", "/").status, 200);
}

}  // namespace
}  // namespace tactus::detail
