// Certificates, and HTTPS between our server and our client.
#include <gtest/gtest.h>

#include <tactus/control/http/client.hpp>
#include <tactus/control/http/server.hpp>

#include "control/certificates.hpp"
#include "control/failure.hpp"
#include "control/raw_socket.hpp"
#include "support/waiting.hpp"

namespace tactus::detail {
namespace {

class Tls : public testing::Test {
protected:
    void serve(CertificateSource certificates, bool accepts_plain = false) {
        const auto repeat = [](const HttpRequest& request) {
            std::string body;
            for (int count = 0; count < 40; ++count) {
                body += request.body;
            }
            return HttpResponse{200, "text/plain", body};
        };
        server.emplace(any_loopback_port, 1, repeat, HttpLimits{}, HttpLanes{},
                       HttpTls{std::move(certificates), accepts_plain});
    }

    std::string refusal_by(const TlsTrust& trust) {
        return failure_of<NotConnected>(
            [&] { HttpClient(server->url(), "", test_patience, &trust).request("GET", "/"); });
    }

    static std::string fault_in(const CertificateFiles& files) {
        return failure_of([&] { Certificate::load(files, wall_time_now()); });
    }

    WorkFolder folder;
    TestAuthority authority{folder};
    std::optional<LiveTls> tls;
    std::optional<HttpServer> server;
};

TEST_F(Tls, CarriesLongBodiesBothWaysOnOneConnection) {
    serve(tls.emplace(TlsSettings{.own = authority.issue("host")}).for_api());
    const TlsTrust trust = authority.trust();
    HttpClient client(server->url(), "", test_patience, &trust);
    EXPECT_TRUE(server->url().starts_with("https://"));
    for (const std::size_t size : {1, 60'000, 3}) {
        const std::string body = client.request("POST", "/", std::string(size, 'x')).body;
        EXPECT_TRUE(body == std::string(40 * size, 'x')) << body.size();
    }
}

TEST_F(Tls, RefusesPlainRequestsUnlessToldAndSurvivesWhatIsNoHandshake) {
    tls.emplace(TlsSettings{.own = authority.issue("host")});
    for (const bool accepts_plain : {false, true}) {
        serve(tls->for_api(), accepts_plain);
        RawSocket babbler(server->address());
        babbler.send(std::string("\x16\x03\x01\x00\x04\x01\x00\x00\x00", 9));
        EXPECT_TRUE(babbler.read().starts_with('\x15'));  // An alert, and then it is closed.

        const HttpResponse answer =
            HttpClient(url_of(server->address().port), "", test_patience).request("GET", "/");
        EXPECT_EQ(answer.status, accepts_plain ? 200 : 400);
        EXPECT_EQ(answer.body.find("https://") == std::string::npos, accepts_plain);
    }
}

TEST_F(Tls, ABadFileIsNamedWithItsFault) {
    const CertificateFiles good = authority.issue("good");
    const CertificateFiles other = authority.issue("other");
    folder.write("cut.pem", folder.read("good.pem").substr(0, 200));
    folder.write("unsorted.pem", folder.read("ca.pem") + folder.read("good.pem"));
    const auto in_folder = [&](const char* name) { return folder.path() / name; };
    const std::pair<CertificateFiles, const char*> mistakes[] = {
        {authority.issue("old", {}, -48h, -24h), "old.pem: the certificate expired at 2"},
        {authority.issue("early", {}, 24h, 48h), "early.pem: the certificate is not valid until"},
        {{good.certificate, other.key}, "other.key: this is not the key of the certificate in"},
        {{good.key, good.key}, "good.key: it holds no certificate"},
        {{good.certificate, good.certificate}, "good.pem: it holds no private key"},
        {{in_folder("cut.pem"), good.key}, "cut.pem: the certificate is damaged"},
        {{in_folder("unsorted.pem"), good.key}, "unsorted.pem: the chain is out of order"},
        {{in_folder("absent.pem"), good.key}, "absent.pem"},
    };
    for (const auto& [files, fault] : mistakes) {
        EXPECT_TRUE(mentions(fault_in(files), fault));
    }
    EXPECT_TRUE(mentions(failure_of([&] { load_trust(good.key); }), "good.key: it holds no auth"));

    folder.write("all.pem",
                 folder.read("good.key") + folder.read("good.pem") + folder.read("ca.pem"));
    EXPECT_EQ(fault_in({in_folder("all.pem"), in_folder("all.pem")}), "(no error)");
}

TEST_F(Tls, AHostRefusesACertificateThatOthersWould) {
    const TestAuthority stranger(folder, "stranger");
    const auto fault = [&](const CertificateFiles& own, const std::string& peer_name = "") {
        return failure_of([&] {
            LiveTls({.own = own, .ca_file = authority.file(), .peer_name = peer_name},
                    {true, "127.0.0.1", {"play.example"}});
        });
    };
    const std::vector<std::string> both{"127.0.0.1", "*.play.example", "play.example"};
    EXPECT_EQ(fault(authority.issue("a", both)), "(no error)");
    EXPECT_TRUE(mentions(fault(stranger.issue("b", both)), "b.pem: other members would refuse"));
    EXPECT_TRUE(mentions(fault(authority.issue("c")), "c.pem: the certificate is not for play.ex"));
    const CertificateFiles named = authority.issue("d", {"play.example"});
    EXPECT_TRUE(mentions(fault(named), "d.pem: the certificate is not for 127.0.0.1"));
    EXPECT_TRUE(mentions(fault(named, "hosts.example"), "which is tls.peer_name"));
    EXPECT_EQ(fault(named, "play.example"), "(no error)");
}

TEST_F(Tls, AClientSaysWhyItRefusesAServer) {
    serve(tls.emplace(TlsSettings{.own = authority.issue("host", {"hosts.example"})}).for_api());
    TlsTrust trust = authority.trust();
    EXPECT_TRUE(mentions(refusal_by(trust), "subject name matches"));
    trust.name = "hosts.example";
    EXPECT_EQ(refusal_by(trust), "(no error)");

    TlsTrust misplaced = TestAuthority(folder, "stranger").trust();
    misplaced.name = trust.name;
    EXPECT_TRUE(mentions(refusal_by(misplaced), "stranger.pem: SSL certificate problem"));

    // It was loaded while it was still good.
    const auto expired = Certificate::load(authority.issue("old", {"hosts.example"}, -48h, -24h),
                                           wall_time_now() - 36h);
    serve([&] { return expired; });
    EXPECT_TRUE(mentions(refusal_by(trust), "certificate has expired"));

    serve({});
    EXPECT_TRUE(mentions(
        failure_of<NotConnected>([&] {
            const std::string port = std::to_string(server->address().port);
            HttpClient("https://127.0.0.1:" + port, "", test_patience, &trust).request("GET", "/");
        }),
        "does the server have a certificate?"));
}

TEST_F(Tls, AReloadServesTheNewCertificateAndABadOneLeavesTheOld) {
    serve(tls.emplace(TlsSettings{.own = authority.issue("host")}).for_api());
    const TlsTrust old_trust = authority.trust();
    HttpClient connected(server->url(), "", test_patience, &old_trust);
    ASSERT_EQ(connected.request("GET", "/").status, 200);

    const TestAuthority next(folder, "next");
    next.issue("host", {"127.0.0.1"}, -48h, -24h);
    EXPECT_TRUE(mentions(failure_of([&] { tls->reload(); }), "host.pem: the certificate expired"));
    EXPECT_EQ(refusal_by(old_trust), "(no error)");

    next.issue("host", {"127.0.0.1"}, -24h, 240h);
    tls->reload();
    EXPECT_EQ(refusal_by(next.trust()), "(no error)");
    EXPECT_TRUE(mentions(refusal_by(old_trust), "is refused"));
    EXPECT_GT(tls->expiry(), wall_time_now() + 200h);
    EXPECT_EQ(connected.request("GET", "/").status, 200);
}

}  // namespace
}  // namespace tactus::detail
