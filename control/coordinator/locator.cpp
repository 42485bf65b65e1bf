#include <poll.h>

#include <tactus/control/coordinator/locator.hpp>
#include <tactus/net/io/socket_address.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {
namespace {

constexpr Duration location_lifetime = 200ms;

/// How long the database is left alone after it has failed. Waiting for it would delay the answers
/// that Redis can give.
constexpr Duration database_backoff = 2s;

}  // namespace

Locator::Locator(const Address& bind, const LiveKeys& keys, ClusterLink& cluster,
                 const HostDirectory& directory, HistoryStore& history, ControlCounters& counters)
    : socket_(bind, 1, false),
      keys_(keys),
      cluster_(cluster),
      directory_(directory),
      history_(history),
      counters_(counters) {}

void Locator::serve_until(Instant deadline) {
    const int socket = socket_.descriptor(0);
    std::array<std::uint8_t, max_datagram_bytes> packet{};
    std::array<std::uint8_t, max_datagram_bytes> response{};
    for (Instant now = SystemClock().now(); now < deadline; now = SystemClock().now()) {
        SocketAddress from;
        PacketInfo info;
        iovec part{packet.data(), packet.size()};
        msghdr message{.msg_name = from.data(),
                       .msg_namelen = SocketAddress::capacity,
                       .msg_iov = &part,
                       .msg_iovlen = 1,
                       .msg_control = &info,
                       .msg_controllen = PacketInfo::capacity};
        const ssize_t size = ::recvmsg(socket, &message, 0);
        if (size < 0) {
            pollfd readable{.fd = socket, .events = POLLIN};
            ::poll(&readable, 1, static_cast<int>((deadline - now) / 1ms) + 1);
            continue;
        }
        ByteWriter out(response);
        answer(MutableBytes(packet).first(size), from.address(), now, out);
        if (out.size() == 0) {
            continue;
        }
        part = {response.data(), out.size()};
        const Bytes ancillary = Bytes(info.bytes).first(std::exchange(message.msg_controllen, 0));
        if (LocalAddresses* locals = socket_.local_addresses()) {
            locals->set_source(locals->number_in(ancillary), message, info);
        }
        ::sendmsg(socket, &message, 0);
    }
}

void Locator::answer(MutableBytes packet, const Address& from, Instant now, ByteWriter& out) {
    if (const std::optional<Knock> knock = Knock::read(packet)) {
        CookieReply{knock->nonce, cookies_.make(from, now)}.write(out);
        return;
    }
    const std::optional<Hello> hello = Hello::read(packet);
    if (!hello || !cookies_.check(hello->cookie, from, now)) {
        return;
    }
    const std::optional<Token> token = keys_.current()->cluster_key().open(hello->token);
    if (!token) {
        return;
    }
    const std::scoped_lock lock(recalling_);
    const MatchLocation& match = recall(token->grant.match, now);
    if (!match.reason) {
        return;
    }
    const Route route = match.host ? match.host->route_to(match.shard, from.is_ipv4()) : Route{};
    write_refusal(Attempt::of(packet), {*match.reason, route, match.epoch}, token->secret, out);
    ++counters_.locator_answers;
}

const Locator::MatchLocation& Locator::recall(MatchId match, Instant now) {
    if (now >= recent_until_) {
        recent_.clear();
        recent_until_ = now + location_lifetime;
    }
    const auto known = recent_.find(match);
    return known != recent_.end() ? known->second
                                  : recent_.emplace(match, look_up(match, now)).first->second;
}

Locator::MatchLocation Locator::on_host(const std::string& host, int shard,
                                        std::uint32_t epoch) const {
    const std::optional<HostLease> lease =
        directory_.is_live(host) ? directory_.find(host) : std::nullopt;
    return lease ? MatchLocation{DisconnectReason::moved, lease, shard, epoch} : MatchLocation{};
}

Locator::MatchLocation Locator::look_up(MatchId match, Instant now) {
    try {
        const auto label = cluster_.redis.is_up() ? cluster_.cache.label(match) : std::nullopt;
        if (label && label->map.empty()) {
            return {DisconnectReason::match_ended};
        }
        if (label && directory_.is_live(label->host)) {
            return on_host(label->host, label->shard, label->epoch);
        }
        if (now < database_retry_at_) {
            return {};
        }
        const std::optional<MatchRecord> record = history_.find(match);
        if (!record) {
            return {DisconnectReason::unknown_match};
        }
        if (is_final(record->state)) {
            return {record->state == MatchState::crashed ? DisconnectReason::match_crashed
                                                         : DisconnectReason::match_ended};
        }
        // A host's first shard knows the way to each match that has come from elsewhere.
        return on_host(record->host, 0, record->epoch);
    } catch (const RedisError&) {
        return {};
    } catch (const DatabaseError&) {
        database_retry_at_ = SystemClock().now() + database_backoff;
        return {};
    }
}

}  // namespace tactus::detail
