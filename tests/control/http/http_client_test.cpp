#include <optional>
#include <thread>

#include <tactus/control/http/client.hpp>
#include <tactus/control/http/server.hpp>

#include "control/failure.hpp"
#include "control/raw_socket.hpp"

namespace tactus::detail {
namespace {

HttpResponse tell_client_port(const HttpRequest& request) {
    return {200, "text/plain", std::to_string(request.remote.port)};
}

/// A client, and a listening socket for the test to play the server on.
class ScriptedServer : public testing::Test {
protected:
    ScriptedServer() { listener.listen(); }

    RawSocket answer_next_client(std::string_view answer) {
        RawSocket peer = listener.accept();
        peer.read("\r\n\r\n");
        peer.send(answer);
        return peer;
    }

    std::string failure_to(std::string_view method) {
        return failure_of<std::runtime_error>([&] { client.request(method, "/"); });
    }

    static constexpr std::string_view no_content = "HTTP/1.1 204 No Content\r\n\r\n";
    RawSocket listener;
    std::string url = url_of(listener.bind());
    HttpClient client{url, ""};
};

TEST(HttpClient, SendsItsPrefixKeyAndBody) {
    const HttpServer server{any_loopback_port, 1, [](const HttpRequest& request) {
                                return HttpResponse{
                                    201,
                                    request.headers.at("content-type"),
                                    request.path + request.body,
                                    {{"X-Key", request.headers.at("authorization")}}};
                            }};
    HttpClient client{url_of(server.address().port) + "/api/", "secret"};
    const HttpResponse response = client.request("POST", "/v1", "{}");
    EXPECT_EQ(response.status, 201);
    EXPECT_EQ(response.content_type, "application/json");
    EXPECT_EQ(response.body, "/api/v1{}");
    EXPECT_EQ(response.headers.at("x-key"), "Bearer secret");
}

TEST(HttpClient, KeepsItsConnection) {
    const HttpServer server{any_loopback_port, 2, tell_client_port};
    HttpClient client{url_of(server.address().port), ""};
    const std::string port = client.request("GET", "/").body;
    EXPECT_EQ(client.request("HEAD", "/").body, "");
    EXPECT_EQ(client.request("POST", "/").body, port);
}

TEST(HttpClient, ReconnectsToAServerThatRestartedOnItsPort) {
    std::optional<HttpServer> server{std::in_place, any_loopback_port, 2, tell_client_port};
    const Address address = server->address();
    HttpClient client{url_of(address.port), ""};
    client.request("GET", "/");
    server.emplace(address, 2, tell_client_port);
    EXPECT_EQ(client.request("POST", "/").status, 200);
}

TEST(HttpClient, SendsEachMethodAndTargetAsGiven) {
    const HttpServer server{
        any_loopback_port, 1, [](const HttpRequest& request) {
            const char* type = request.headers.contains("content-type") ? " typed" : "";
            return HttpResponse{.body = request.method + request.path + request.body + type};
        }};
    HttpClient client{url_of(server.address().port), ""};
    EXPECT_EQ(client.request("PATCH", "/a", "{}").body, "PATCH/a{} typed");
    EXPECT_EQ(client.request("GET", "/a/../%2e#b").body, "GET/a/../%2e#b");
    EXPECT_EQ(client.request("HEAD", "/").body, "");
    EXPECT_EQ(client.request("DELETE", "/").body, "DELETE/");
}

TEST(HttpClient, IgnoresAProxyInTheEnvironment) {
    RawSocket proxy;
    setenv("http_proxy", url_of(proxy.bind()).c_str(), 1);
    setenv("no_proxy", "", 1);
    {
        const HttpServer server{any_loopback_port, 1, tell_client_port};
        EXPECT_NO_THROW(HttpClient(url_of(server.address().port), "").request("GET", "/"));
    }
    unsetenv("http_proxy");
}

TEST(Url, PercentEncodingCarriesAnyBytesAndRefusesABrokenEscape) {
    const std::string bytes("a\0/%\xff +", 7);
    EXPECT_EQ(percent_encoded(bytes), "a%00%2F%25%FF%20%2B");
    EXPECT_EQ(percent_decoded(percent_encoded(bytes)), bytes);
    EXPECT_EQ(percent_decoded(percent_encoded({})), "");
    for (const char* broken : {"%", "%4", "%zz", "%%41"}) {
        EXPECT_EQ(percent_decoded(broken), std::nullopt);
    }
}

TEST(HttpClient, TakesALargeResponse) {
    const std::string body(12 << 20, 'a');
    const HttpServer server{any_loopback_port, 1,
                            [&](const HttpRequest&) { return HttpResponse{.body = body}; }};
    EXPECT_TRUE(HttpClient(url_of(server.address().port), "").request("GET", "/").body == body);
}

TEST(HttpClient, AsksWhetherAnUnreachableServerIsRunning) {
    RawSocket not_listening;
    HttpClient client{url_of(not_listening.bind()), ""};
    const std::string message = failure_of<NotConnected>([&] { client.request("GET", "/"); });
    EXPECT_TRUE(mentions(message, "cannot reach 127.0.0.1:"));
    EXPECT_TRUE(mentions(message, "is the server running?"));
}

TEST(HttpClient, ABadUrlOrKeyIsAnInputError) {
    const std::pair<const char*, const char*> mistakes[] = {
        {"ftp://localhost", "does not start with http:// or https://"},
        {"localhost:80", "does not start with http://"},
        {"http://", "has no host"},
        {"http:///v1", "has no host"},
        {"http://localhost:0", "needs a port"},
        {"http://localhost:65536", "needs a port"},
        {"http://localhost:", "needs a port"},
        {"http://::1:80", "[brackets]"},
        {"http://[::1", "lacks the ]"},
        {"http://localhost/a b", "holds a space"},
        {"http://localhost/?a", "has a query"},
        {"http://a:b@localhost", "user name"},
    };
    for (const auto& mistake : mistakes) {
        EXPECT_TRUE(mentions(failure_of([&] { parse_url(mistake.first); }), mistake.second));
    }
    EXPECT_THROW(HttpClient("http://localhost", "key\r\n"), InputError);
}

TEST_F(ScriptedServer, SilenceTimesOut) {
    client = HttpClient{url, "", 50ms};
    EXPECT_TRUE(mentions(failure_to("GET"), "did not answer within 0.05 s"));
}

TEST_F(ScriptedServer, ABodyMayEndWithTheConnection) {
    const std::jthread server{[&] { answer_next_client("HTTP/1.0 200 OK\r\n\r\nall"); }};
    EXPECT_EQ(client.request("GET", "/").body, "all");
}

TEST_F(ScriptedServer, AnAnswerThatIsCutShortOrNotHttpIsAnError) {
    const std::jthread server{[&] {
        answer_next_client("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf");
        answer_next_client("-ERR unknown command\r\n");
    }};
    EXPECT_TRUE(mentions(failure_to("GET"), "cut short"));
    EXPECT_TRUE(mentions(failure_to("GET"), "not plain HTTP"));
}

TEST_F(ScriptedServer, WhenAKeptConnectionClosesUnderThemGetIsRepeatedAndPostIsNot) {
    const std::jthread server{[&] {
        answer_next_client(no_content).read("\r\n\r\n");
        answer_next_client(no_content).read("\r\n\r\n");
    }};
    client.request("GET", "/");
    EXPECT_EQ(client.request("GET", "/").status, 204);
    EXPECT_TRUE(mentions(failure_to("POST"), "closed the connection without answering"));
}

TEST_F(ScriptedServer, APostThatAServerDiedUnderIsNotCalledUnsent) {
    const std::jthread server{[&] {
        RawSocket peer = answer_next_client(no_content);
        peer.read("\r\n\r\n");
        listener = RawSocket{};
    }};
    client.request("GET", "/");
    EXPECT_TRUE(mentions(failure_to("POST"), "closed the connection without answering"));
}

}  // namespace
}  // namespace tactus::detail
