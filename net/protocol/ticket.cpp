#include <tactus/core/assert.hpp>
#include <tactus/core/hash.hpp>
#include <tactus/net/protocol/ticket.hpp>

namespace tactus::detail {
namespace {

constexpr std::uint8_t token_version = 1;
constexpr std::uint8_t plain_ticket_version = 1;
constexpr std::uint8_t named_ticket_version = 2;

constexpr std::size_t salt_bytes = 16;
constexpr std::size_t token_header_bytes = 1 + 4 + salt_bytes;
constexpr std::size_t token_bytes = token_header_bytes + 8 + 2 + 8 + sizeof(Key) + tag_bytes;
constexpr std::size_t max_ticket_bytes = 1024 + Ticket::max_routes * (2 + Ticket::max_name_bytes);

// Clients on every platform read tickets, so this does not lean on the cipher library's Base64.
constexpr std::string_view alphabet =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

std::string to_base64(Bytes bytes) {
    std::string text;
    std::uint32_t pending = 0;
    int count = 0;
    for (const std::uint8_t byte : bytes) {
        pending = pending << 8 | byte;
        for (count += 8; count >= 6; count -= 6) {
            text += alphabet[(pending >> (count - 6)) & 63];
        }
    }
    if (count > 0) {
        text += alphabet[(pending << (6 - count)) & 63];
    }
    return text;
}

std::optional<std::vector<std::uint8_t>> from_base64(std::string_view text) {
    std::vector<std::uint8_t> bytes;
    std::uint32_t pending = 0;
    int count = 0;
    for (const char letter : text) {
        const std::size_t value = alphabet.find(letter);
        if (value == std::string_view::npos) {
            return {};
        }
        pending = pending << 6 | static_cast<std::uint32_t>(value);
        count += 6;
        if (count >= 8) {
            count -= 8;
            bytes.push_back(static_cast<std::uint8_t>(pending >> count));
        }
    }
    return bytes;
}

/// So that a ticket damaged on its way to the player says so, instead of timing out.
std::uint32_t check_value(Bytes bytes) {
    return static_cast<std::uint32_t>(hash_bytes(bytes));
}

/// In a ticket, WebTransport's port and certificates follow the token inside its field, where a
/// client of release 0.1 takes them for part of it. This gives the field without them.
Bytes without_webtransport(Bytes field) {
    const std::size_t extra = field.size() - std::min(field.size(), token_bytes);
    const bool has_it = extra % sizeof(Digest) == sizeof(std::uint16_t) &&
                        extra / sizeof(Digest) <= Ticket::max_certificates &&
                        field[0] == token_version && load<std::uint16_t>(&field[token_bytes]) != 0;
    return has_it ? field.first(token_bytes) : field;
}

bool is_dns_name(std::string_view name) {
    const auto is_allowed = [](char letter) {
        return letter == '.' || alphabet.find(letter) != std::string_view::npos;
    };
    return !name.empty() && name.size() <= Ticket::max_name_bytes &&
           std::ranges::all_of(name, is_allowed);
}

}  // namespace

ClusterKey::ClusterKey(const Key& key, std::span<const Key> others) {
    const auto add = [&](const Key& added) {
        const Digest name = hmac_sha256(added, {bytes_of("tactus key id")});
        require(keys_.push_back({added, load<std::uint32_t>(name.data())}), "there are few keys");
    };
    add(key);
    std::ranges::for_each(others, add);
}

/// Each token has a key of its own, derived from a random salt, so hosts need no shared counter.
Aead ClusterKey::Known::cipher_for(Bytes header) const {
    Aead aead;
    aead.set_key(Cipher::chacha_poly, hmac_sha256(key, {bytes_of("tactus token"), header}));
    return aead;
}

std::vector<std::uint8_t> ClusterKey::seal(const Token& token) const {
    const SealedToken sealed = seal_in_place(token);
    return {sealed.begin(), sealed.end()};
}

SealedToken ClusterKey::seal_in_place(const Token& token) const {
    SealedToken sealed{token_bytes};
    ByteWriter out(sealed.items);
    out.u8(token_version);
    out.u32(keys_[0].id);
    out.bytes(secure_random<std::array<std::uint8_t, salt_bytes>>());
    const Aead cipher = keys_[0].cipher_for(out.written());
    out.u64(token.grant.match.value);
    out.u16(token.grant.seat.index);
    out.u64(token.grant.serial);
    out.bytes(token.secret);
    cipher.seal(0, {}, MutableBytes(sealed.begin(), sealed.end()).subspan(token_header_bytes));
    return sealed;
}

std::optional<Token> ClusterKey::open(Bytes sealed) const {
    sealed = without_webtransport(sealed);
    ByteReader header(sealed);
    const bool is_known_version = header.u8() == token_version;
    const auto* known = std::ranges::find(keys_, header.u32(), &Known::id);
    if (sealed.size() != token_bytes || !is_known_version || known == keys_.end()) {
        return {};
    }
    header.bytes(salt_bytes);
    auto body = header.array<token_bytes - token_header_bytes>();
    if (!known->cipher_for(sealed.first(token_header_bytes)).open(0, {}, body)) {
        return {};
    }
    ByteReader in(body);
    return Token{{{in.u64()}, {in.u16()}, in.u64()}, in.array<sizeof(Key)>()};
}

Ticket Ticket::issue(const ClusterKey& key, const SeatGrant& grant, std::vector<Route> routes) {
    const Key secret = secure_random<Key>();
    return {std::move(routes), secret, key.seal({grant, secret})};
}

Address Ticket::add_name(std::string_view name, std::uint16_t port) {
    const auto index = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
    if (index == names.size()) {
        names.emplace_back(name);
    }
    return placeholder(index, port);
}

std::string_view Ticket::name_of(const Address& address) const {
    const std::size_t index = address.ip.back() - std::size_t{1};
    const bool is_named = index < names.size() && address.ip == placeholder(index, 0).ip;
    return is_named ? names[index] : std::string_view{};
}

std::string Ticket::to_text() const {
    std::array<std::uint8_t, max_ticket_bytes> buffer;
    ByteWriter out(buffer);
    out.u8(names.empty() ? plain_ticket_version : named_ticket_version);
    out.u8(routes.size());
    for (const Route& route : routes) {
        route.write(out);
    }
    out.bytes(secret);
    if (webtransport_port == 0) {
        out.sized_bytes(token);
    } else {
        out.varint(static_cast<std::uint32_t>(token.size() + sizeof webtransport_port +
                                              certificates.size() * sizeof(Digest)));
        out.bytes(token);
        out.u16(webtransport_port);
        for (const Digest& certificate : certificates) {
            out.bytes(certificate);
        }
    }
    if (!names.empty()) {
        out.u8(names.size());
    }
    for (const std::string& name : names) {
        out.sized_bytes(bytes_of(name));
    }
    out.u32(check_value(out.written()));
    return to_base64(out.written());
}

std::optional<Ticket> Ticket::from_text(std::string_view text) {
    constexpr std::string_view space = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(space), text.size()));
    text = text.substr(0, text.find_last_not_of(space) + 1);
    const auto bytes = text.size() < 2 * max_ticket_bytes ? from_base64(text) : std::nullopt;
    if (!bytes) {
        return {};
    }
    ByteReader in(*bytes);
    const std::uint8_t version = in.u8();
    const bool known_version = version == plain_ticket_version || version == named_ticket_version;
    Ticket ticket;
    for (int left = in.u8(); left > 0; --left) {
        ticket.routes.push_back(Route::read(in));
    }
    ticket.secret = in.array<sizeof(Key)>();
    const Bytes token = in.sized_bytes();
    ByteReader parts(token);
    const Bytes sealed = parts.bytes(without_webtransport(token).size());
    ticket.token.assign(sealed.begin(), sealed.end());
    ticket.webtransport_port = parts.at_end() ? 0 : parts.u16();
    while (!parts.at_end()) {
        ticket.certificates.push_back(parts.array<sizeof(Digest)>());
    }
    for (int left = version == named_ticket_version ? in.u8() : 0; left > 0; --left) {
        ticket.names.emplace_back(text_of(in.sized_bytes()));
    }
    const std::uint32_t check = in.u32();
    if (!known_version || !in.finished() || ticket.routes.empty() ||
        ticket.routes.size() > max_routes || token.size() > max_token_bytes ||
        ticket.names.size() > max_routes || !std::ranges::all_of(ticket.names, is_dns_name) ||
        check != check_value(Bytes(*bytes).first(bytes->size() - sizeof check))) {
        return {};
    }
    return ticket;
}

}  // namespace tactus::detail
