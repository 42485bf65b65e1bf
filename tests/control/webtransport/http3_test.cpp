// The frames that open a WebTransport session.
#include <gtest/gtest.h>

#include <tactus/control/webtransport/session.hpp>

namespace tactus::detail {
namespace {

using namespace std::string_literals;

HttpHeaders session_request() {
    return {{":method", "CONNECT"},
            {":protocol", "webtransport"},
            {":authority", "game.example:7778"},
            {"origin", "https://game.example"}};
}

std::optional<Http3Error> error_in(const std::string& stream) {
    Http3HeaderReader reader;
    reader.read(bytes_of(stream));
    return reader.error();
}

TEST(Http3, ReadsTheIntegersOfTheStandard) {
    const std::string samples = "\xc2\x19\x7c\x5e\xff\x14\xe8\x8c\x9d\x7f\x3e\x7d\x7b\xbd\x25\x40";
    Bytes rest = bytes_of(samples);
    for (const std::uint64_t value : {151'288'809'941'952'652L, 494'878'333L, 15'293L, 37L}) {
        EXPECT_EQ(take_quic_integer(rest), value);
    }
    EXPECT_EQ(take_quic_integer(rest), std::nullopt);
    EXPECT_EQ(rest.size(), 1U);
}

TEST(Http3, ReadsHeadersThatComeByteByByteAfterAnUnknownFrame) {
    const std::string stream = "\x21\x02hi" + http3_headers_frame(session_request());
    Http3HeaderReader reader;
    for (const std::uint8_t byte : bytes_of(stream)) {
        EXPECT_FALSE(reader.headers());
        reader.read({&byte, 1});
    }
    EXPECT_EQ(reader.headers(), session_request());
}

TEST(Http3, NamesWhatIsWrongWithARequest) {
    EXPECT_EQ(error_in("\0\1x"s), Http3Error::frame_unexpected);
    EXPECT_EQ(error_in("\1\x7f\xff"), Http3Error::excessive_load);
    EXPECT_EQ(error_in(std::string(9000, '\x21')), Http3Error::excessive_load);
    EXPECT_EQ(error_in("\1\0"s), Http3Error::message_error);
    EXPECT_EQ(error_in("\1\3\2\0\x80"s), Http3Error::message_error);  // From a dynamic table.
    // Each byte stands for a long header of the static table.
    EXPECT_EQ(error_in("\1\x43\xea\0\0"s + std::string(1000, '\xfa')), Http3Error::message_error);
}

TEST(Http3, OpensASessionOnlyForWebTransportFromAnAllowedPage) {
    const std::vector<std::string> portal{"https://portal.example"};
    HttpHeaders request = session_request();
    EXPECT_EQ(judge_webtransport_request(request, {}), 200);
    EXPECT_EQ(judge_webtransport_request(request, portal), 403);
    request["origin"] = portal.front();
    EXPECT_EQ(judge_webtransport_request(request, {}), 403);
    EXPECT_EQ(judge_webtransport_request(request, portal), 200);
    request[":method"] = "GET";
    EXPECT_EQ(judge_webtransport_request(request, portal), 404);
}

}  // namespace
}  // namespace tactus::detail
