#include <ngtcp2/ngtcp2.h>

#include <tactus/control/http/origin.hpp>
#include <tactus/control/webtransport/session.hpp>
#include <tactus/net/protocol/crypto.hpp>

namespace tactus::detail {

int judge_webtransport_request(const HttpHeaders& headers, std::span<const std::string> origins) {
    HttpRequest request{.headers = headers};
    if (request.headers[":method"] != "CONNECT" || request.headers[":protocol"] != "webtransport") {
        return 404;
    }
    request.headers["host"] = request.headers[":authority"];
    return has_allowed_origin(request, origins) ? 200 : 403;
}

QuicId QuicIds::unused() const {
    for (;;) {
        const QuicId id = secure_random<QuicId>();
        const QuicId first_byte = (id & 0xff) % (256 / threads_) * threads_ + thread_;
        if (const QuicId steered = (id & ~QuicId{0xff}) | first_byte; !places.contains(steered)) {
            return steered;
        }
    }
}

WebTransportSession::OwnIds::~OwnIds() {
    for (const QuicId id : list) {
        ids.places.erase(id);
    }
}

QuicId WebTransportSession::OwnIds::add(QuicId id) {
    list.push_back(id);
    ids.places[id] = place;
    return id;
}

WebTransportSession::WebTransportSession(const Context& context, std::size_t place,
                                         const QuicPath& path, const ngtcp2_pkt_hd& initial,
                                         const ngtcp2_cid& original,
                                         std::shared_ptr<const Certificate> certificate,
                                         Instant now)
    : context_(context),
      tunnel_(context.group, place, path.remote, now),
      own_ids_(context.ids, place),
      quic_(*this, path, initial, original, std::move(certificate), now) {
    // The browser uses the id that our Retry gave it until it hears from us.
    own_ids_.add(load<QuicId>(initial.dcid.data));
}

void WebTransportSession::retire_id(QuicId id) {
    if (std::erase(own_ids_.list, id) > 0) {
        context_.ids.places.erase(id);
    }
}

void WebTransportSession::receive(const QuicPath& path, Bytes packet, Instant now) {
    received_at_ = now;
    quic_.receive(path, packet, now);
}

void WebTransportSession::on_stream_data(std::int64_t stream, Bytes bytes, bool is_end) {
    // The browser's other streams hold its settings and QPACK's, none of which change what we do.
    if (stream == QuicConnection::request_stream) {
        request_.read(bytes);
        has_browser_left_ = has_browser_left_ || is_end;
    }
}

void WebTransportSession::on_stream_reset(std::int64_t stream) {
    has_browser_left_ = has_browser_left_ || stream == QuicConnection::request_stream;
}

void WebTransportSession::on_datagram(Bytes datagram) {
    if (state_ == State::open && take_quic_integer(datagram) == QuicConnection::request_stream) {
        tunnel_.pass_to_shard(datagram, received_at_);
    }
}

void WebTransportSession::take_from_shard(const Datagram& datagram, Instant now) {
    if (state_ == State::open) {
        tunnel_.take_from_shard(datagram, now);
    }
}

bool WebTransportSession::has_urgent_work() const {
    // Datagrams that congestion control holds back are waiting for just such a packet.
    return state_ != State::open || has_browser_left_ || quic_.has_ended() ||
           !tunnel_.backlog().is_empty();
}

void WebTransportSession::advance(Instant now) {
    if (state_ == State::shaking_hands && quic_.is_established()) {
        state_ = State::awaiting_request;
        if (!quic_.open_one_way_stream(http3_control_stream())) {
            close(Http3Error::stream_creation_error, now);
        }
    }
    if (state_ == State::awaiting_request && request_.headers()) {
        const int status = judge_webtransport_request(*request_.headers(), context_.origins);
        state_ = status == 200 ? State::open : State::refused;
        context_.group.refused.add(state_ == State::refused ? 1 : 0);
        quic_.write(QuicConnection::request_stream,
                    http3_headers_frame({{":status", std::to_string(status)},
                                         {"sec-webtransport-http3-draft", "draft02"}}),
                    state_ == State::refused);
        request_.forget_headers();
    }
    if (const std::optional<Http3Error> error = request_.error()) {
        context_.group.refused.add();
        close(*error, now);
    } else if ((has_browser_left_ && state_ != State::refused) || tunnel_.is_idle(now)) {
        close(Http3Error::none, now);
    }
}

Instant WebTransportSession::flush(Instant now) {
    if (!quic_.has_ended()) {
        advance(now);
    }
    Backlog& backlog = tunnel_.backlog();
    while (!backlog.is_empty() && quic_.send_datagram(webtransport_datagram_prefix,
                                                      backlog.oldest(), context_.socket, now)) {
        backlog.pop();
        context_.group.sent.add();
    }
    quic_.flush(context_.socket, now);
    return std::min(quic_.deadline(), now + 1s);
}

void WebTransportSession::close(Http3Error error, Instant now) {
    quic_.close(static_cast<std::uint64_t>(error), context_.socket, now);
}

}  // namespace tactus::detail
