#include <gnutls/crypto.h>
#include <ngtcp2/ngtcp2_crypto.h>
#include <ngtcp2/ngtcp2_crypto_gnutls.h>

#include <tactus/control/http/tls/gnutls_support.hpp>
#include <tactus/control/webtransport/quic_connection.hpp>
#include <tactus/net/io/socket_address.hpp>
#include <tactus/net/protocol/crypto.hpp>

namespace tactus::detail {
namespace {

constexpr Duration quic_handshake_timeout = 10s;
constexpr Duration quic_idle_timeout = 15s;

/// A session's streams carry only its settings and its request, so this is never raised.
constexpr std::uint64_t quic_stream_allowance = 16 << 10;

/// HTTP/3 needs three, and browsers add one of a reserved type.
constexpr std::uint64_t quic_one_way_streams = 8;

/// QUIC takes TLS 1.3 only, without its disguise as 1.2.
gnutls_priority_t quic_priorities() {
    static auto* const priorities = [] {
        gnutls_priority_t made = nullptr;
        check_gnutls(gnutls_priority_init(
            &made,
            "NORMAL:-VERS-ALL:+VERS-TLS1.3:-CIPHER-ALL:+AES-128-GCM:+AES-256-GCM:"
            "+CHACHA20-POLY1305:-GROUP-ALL:+GROUP-X25519:+GROUP-SECP256R1:"
            "%DISABLE_TLS13_COMPAT_MODE",
            nullptr));
        return made;
    }();
    return priorities;
}

ngtcp2_cid library_id(QuicId id) {
    ngtcp2_cid made{.datalen = sizeof id};
    store(made.data, id);
    return made;
}

/// A path in the library's form, which it reads or fills.
class LibraryPath {
public:
    LibraryPath() { ngtcp2_path_storage_zero(&storage_); }

    explicit LibraryPath(const QuicPath& path) {
        const SocketAddress local(path.local);
        const SocketAddress remote(path.remote);
        ngtcp2_path_storage_init(&storage_, local.data(), local.size(), remote.data(),
                                 remote.size(), nullptr);
    }

    LibraryPath(const LibraryPath&) = delete;

    ngtcp2_path* get() { return &storage_.path; }
    QuicPath path() const { return {plain(storage_.path.local), plain(storage_.path.remote)}; }

private:
    static Address plain(const ngtcp2_addr& address) {
        SocketAddress copy;
        std::memcpy(copy.data(), address.addr, std::min(address.addrlen, SocketAddress::capacity));
        return copy.address();
    }

    ngtcp2_path_storage storage_{};
};

ngtcp2_settings quic_settings(Instant now) {
    ngtcp2_settings settings;
    ngtcp2_settings_default(&settings);
    settings.initial_ts = quic_time(now);
    settings.handshake_timeout = quic_handshake_timeout.count();
    // The game's sender judges the link by its delay. Cubic would take a radio's loss for a queue.
    settings.cc_algo = NGTCP2_CC_ALGO_BBR;
    // The game's largest datagram must fit from the first packet on.
    settings.max_tx_udp_payload_size = QuicSocket::max_sent_bytes;
    settings.no_tx_udp_payload_size_shaping = 1;
    settings.no_pmtud = 1;
    return settings;
}

ngtcp2_transport_params quic_parameters() {
    ngtcp2_transport_params parameters;
    ngtcp2_transport_params_default(&parameters);
    parameters.initial_max_stream_data_bidi_local = quic_stream_allowance;
    parameters.initial_max_stream_data_bidi_remote = quic_stream_allowance;
    parameters.initial_max_stream_data_uni = quic_stream_allowance;
    parameters.initial_max_data = 2 * quic_stream_allowance;
    parameters.initial_max_streams_uni = quic_one_way_streams;
    parameters.max_idle_timeout = quic_idle_timeout.count();
    parameters.max_ack_delay = longest_quic_ack_delay.count();
    parameters.max_datagram_frame_size = QuicSocket::max_received_bytes;
    parameters.max_udp_payload_size = QuicSocket::max_received_bytes;
    return parameters;
}

/// No exception may pass through the library, which is C.
int guarded_callback(const auto& callback) noexcept {
    try {
        callback();
        return 0;
    } catch (const std::exception&) {
        return NGTCP2_ERR_CALLBACK_FAILURE;
    }
}

QuicEvents& events_in(void* context) {
    return *static_cast<QuicEvents*>(context);
}

ngtcp2_callbacks quic_callbacks() {
    ngtcp2_callbacks calls{};
    calls.client_initial = ngtcp2_crypto_client_initial_cb;
    calls.recv_client_initial = ngtcp2_crypto_recv_client_initial_cb;
    calls.recv_crypto_data = ngtcp2_crypto_recv_crypto_data_cb;
    calls.recv_retry = ngtcp2_crypto_recv_retry_cb;
    calls.encrypt = ngtcp2_crypto_encrypt_cb;
    calls.decrypt = ngtcp2_crypto_decrypt_cb;
    calls.hp_mask = ngtcp2_crypto_hp_mask_cb;
    calls.update_key = ngtcp2_crypto_update_key_cb;
    calls.delete_crypto_aead_ctx = ngtcp2_crypto_delete_crypto_aead_ctx_cb;
    calls.delete_crypto_cipher_ctx = ngtcp2_crypto_delete_crypto_cipher_ctx_cb;
    calls.get_path_challenge_data = ngtcp2_crypto_get_path_challenge_data_cb;
    calls.version_negotiation = ngtcp2_crypto_version_negotiation_cb;
    calls.rand = [](std::uint8_t* out, std::size_t size, const ngtcp2_rand_ctx*) {
        gnutls_rnd(GNUTLS_RND_NONCE, out, size);
    };
    calls.recv_stream_data = [](ngtcp2_conn*, std::uint32_t flags, std::int64_t stream,
                                std::uint64_t, const std::uint8_t* data, std::size_t size,
                                void* context, void*) {
        const bool is_end = (flags & NGTCP2_STREAM_DATA_FLAG_FIN) != 0;
        return guarded_callback(
            [&] { events_in(context).on_stream_data(stream, {data, size}, is_end); });
    };
    calls.stream_reset = [](ngtcp2_conn*, std::int64_t stream, std::uint64_t, std::uint64_t,
                            void* context, void*) {
        return guarded_callback([&] { events_in(context).on_stream_reset(stream); });
    };
    calls.recv_datagram = [](ngtcp2_conn*, std::uint32_t, const std::uint8_t* data,
                             std::size_t size, void* context) {
        return guarded_callback([&] { events_in(context).on_datagram({data, size}); });
    };
    calls.get_new_connection_id = [](ngtcp2_conn*, ngtcp2_cid* id, std::uint8_t* reset_token,
                                     std::size_t, void* context) {
        store(reset_token, secure_random<std::array<char, NGTCP2_STATELESS_RESET_TOKENLEN>>());
        return guarded_callback([&] { *id = library_id(events_in(context).issue_id()); });
    };
    calls.remove_connection_id = [](ngtcp2_conn*, const ngtcp2_cid* id, void* context) {
        return guarded_callback([&] { events_in(context).retire_id(load<QuicId>(id->data)); });
    };
    return calls;
}

}  // namespace

struct QuicConnection::Library {
    Library() = default;
    Library(const Library&) = delete;

    ~Library() {
        ngtcp2_conn_del(connection);
        if (tls != nullptr) {
            gnutls_deinit(tls);
        }
    }

    ngtcp2_conn* connection = nullptr;
    gnutls_session_t tls = nullptr;
    std::shared_ptr<gnutls_certificate_credentials_st> no_credentials;  ///< A client's.
    ngtcp2_connection_close_error failure{};

    /// How the TLS session finds the connection.
    ngtcp2_crypto_conn_ref reference{[](ngtcp2_crypto_conn_ref* own) {
                                         return static_cast<Library*>(own->user_data)->connection;
                                     },
                                     this};
};

QuicConnection::QuicConnection(QuicEvents& events, const QuicPath& path,
                               const ngtcp2_pkt_hd& initial, const ngtcp2_cid& original,
                               std::shared_ptr<const Certificate> certificate, Instant now)
    : events_(events), certificate_(std::move(certificate)), library_(std::make_unique<Library>()) {
    ngtcp2_settings settings = quic_settings(now);
    settings.token = initial.token;
    ngtcp2_transport_params parameters = quic_parameters();
    parameters.initial_max_streams_bidi = 1;
    parameters.original_dcid = original;
    parameters.retry_scid = initial.dcid;
    parameters.retry_scid_present = 1;
    const ngtcp2_callbacks callbacks = quic_callbacks();
    const ngtcp2_cid own = library_id(events_.issue_id());
    if (ngtcp2_conn_server_new(&library_->connection, &initial.scid, &own, LibraryPath(path).get(),
                               initial.version, &callbacks, &settings, &parameters, nullptr,
                               &events_) != 0) {
        throw std::bad_alloc();
    }
    start_tls(true);
}

QuicConnection::QuicConnection(QuicEvents& events, const QuicPath& path, Instant now)
    : events_(events), library_(std::make_unique<Library>()) {
    const ngtcp2_settings settings = quic_settings(now);
    const ngtcp2_transport_params parameters = quic_parameters();
    const ngtcp2_callbacks callbacks = quic_callbacks();
    const ngtcp2_cid server = library_id(secure_random<QuicId>());
    const ngtcp2_cid own = library_id(events_.issue_id());
    if (ngtcp2_conn_client_new(&library_->connection, &server, &own, LibraryPath(path).get(),
                               NGTCP2_PROTO_VER_V1, &callbacks, &settings, &parameters, nullptr,
                               &events_) != 0) {
        throw std::bad_alloc();
    }
    library_->no_credentials =
        make_gnutls(gnutls_certificate_allocate_credentials, gnutls_certificate_free_credentials);
    start_tls(false);
}

QuicConnection::~QuicConnection() = default;

void QuicConnection::start_tls(bool is_server) {
    gnutls_session_t& tls = library_->tls;
    check_gnutls(
        gnutls_init(&tls, (is_server ? GNUTLS_SERVER : GNUTLS_CLIENT) | GNUTLS_NO_TICKETS));
    check_gnutls(gnutls_priority_set(tls, quic_priorities()));
    check_gnutls(is_server ? ngtcp2_crypto_gnutls_configure_server_session(tls)
                           : ngtcp2_crypto_gnutls_configure_client_session(tls));
    check_gnutls(gnutls_credentials_set(
        tls, GNUTLS_CRD_CERTIFICATE,
        is_server ? certificate_->credentials() : library_->no_credentials.get()));
    const gnutls_datum_t protocol = datum_of(bytes_of("h3"));
    check_gnutls(gnutls_alpn_set_protocols(tls, &protocol, 1, GNUTLS_ALPN_MANDATORY));
    gnutls_session_set_ptr(tls, &library_->reference);
    ngtcp2_conn_set_tls_native_handle(library_->connection, tls);
}

void QuicConnection::receive(const QuicPath& path, Bytes packet, Instant now) {
    if (has_ended()) {
        return;
    }
    const ngtcp2_pkt_info info{};
    const int result = ngtcp2_conn_read_pkt(library_->connection, LibraryPath(path).get(), &info,
                                            packet.data(), packet.size(), quic_time(now));
    if (result != 0) {
        note_failure(result);
    }
}

void QuicConnection::note_failure(int error) {
    switch (error) {
        case NGTCP2_ERR_DRAINING:
        case NGTCP2_ERR_DROP_CONN:
        case NGTCP2_ERR_RETRY:
        case NGTCP2_ERR_IDLE_CLOSE:
        case NGTCP2_ERR_HANDSHAKE_TIMEOUT: is_closed_ = true; return;
        case NGTCP2_ERR_CRYPTO:
            ngtcp2_connection_close_error_set_transport_error_tls_alert(
                &library_->failure, ngtcp2_conn_get_tls_alert(library_->connection), nullptr, 0);
            break;
        default:
            ngtcp2_connection_close_error_set_transport_error_liberr(&library_->failure, error,
                                                                     nullptr, 0);
    }
    has_failed_ = true;
}

bool QuicConnection::open_one_way_stream(std::string bytes) {
    std::int64_t stream = 0;
    if (ngtcp2_conn_open_uni_stream(library_->connection, &stream, nullptr) != 0) {
        return false;
    }
    write(stream, std::move(bytes));
    return true;
}

bool QuicConnection::open_request_stream(std::string bytes) {
    std::int64_t stream = 0;
    if (ngtcp2_conn_open_bidi_stream(library_->connection, &stream, nullptr) != 0) {
        return false;
    }
    write(stream, std::move(bytes));
    return true;
}

void QuicConnection::write(std::int64_t stream, std::string bytes, bool is_end) {
    writes_.push_back({stream, std::move(bytes), is_end});
}

bool QuicConnection::send_datagram(Bytes prefix, Bytes payload, QuicSocket& socket, Instant now) {
    const std::array<ngtcp2_vec, 2> parts{
        {{const_cast<std::uint8_t*>(prefix.data()), prefix.size()},
         {const_cast<std::uint8_t*>(payload.data()), payload.size()}}};
    // Acknowledgements and repeats come first, and may fill a packet by themselves.
    for (int is_accepted = 0; is_accepted == 0;) {
        if (has_ended()) {
            return false;
        }
        LibraryPath path;
        const MutableBytes room = socket.prepare();
        const ngtcp2_ssize size = ngtcp2_conn_writev_datagram(
            library_->connection, path.get(), nullptr, room.data(), room.size(), &is_accepted,
            NGTCP2_WRITE_DATAGRAM_FLAG_NONE, 0, parts.data(), payload.empty() ? 1 : parts.size(),
            quic_time(now));
        if (size < 0) {
            note_failure(static_cast<int>(size));
        }
        if (size <= 0) {
            return false;
        }
        socket.send(path.path(), size);
    }
    return true;
}

void QuicConnection::flush(QuicSocket& socket, Instant now) {
    if (!has_ended() && deadline() <= now) {
        if (const int result = ngtcp2_conn_handle_expiry(library_->connection, quic_time(now))) {
            note_failure(result);
        }
    }
    while (!has_ended() && send_next_packet(socket, now)) {
    }
    if (has_failed_ && !is_closed_) {
        send_close(socket, now);
    }
}

bool QuicConnection::send_next_packet(QuicSocket& socket, Instant now) {
    const auto waiting = std::ranges::find(writes_, false, &StreamWrite::is_done);
    const bool has_data = waiting != writes_.end();
    const Bytes rest = has_data ? bytes_of(waiting->bytes).subspan(waiting->sent) : Bytes{};
    LibraryPath path;
    const MutableBytes room = socket.prepare();
    ngtcp2_ssize taken = -1;
    const ngtcp2_ssize size = ngtcp2_conn_write_stream(
        library_->connection, path.get(), nullptr, room.data(), room.size(), &taken,
        has_data && waiting->is_end ? NGTCP2_WRITE_STREAM_FLAG_FIN : NGTCP2_WRITE_STREAM_FLAG_NONE,
        has_data ? waiting->stream : -1, rest.data(), rest.size(), quic_time(now));
    // We write under 100 bytes, so a peer that has no room for them is not worth waiting for.
    if (size < 0) {
        note_failure(static_cast<int>(size));
    }
    if (size <= 0) {
        return false;
    }
    if (has_data && taken >= 0) {
        waiting->sent += taken;
        waiting->is_done = waiting->sent == waiting->bytes.size();
    }
    socket.send(path.path(), size);
    return true;
}

void QuicConnection::close(std::uint64_t code, QuicSocket& socket, Instant now) {
    if (!is_closed_) {
        ngtcp2_connection_close_error_set_application_error(&library_->failure, code, nullptr, 0);
        send_close(socket, now);
    }
}

void QuicConnection::send_close(QuicSocket& socket, Instant now) {
    is_closed_ = true;
    LibraryPath path;
    const MutableBytes room = socket.prepare();
    const ngtcp2_ssize size =
        ngtcp2_conn_write_connection_close(library_->connection, path.get(), nullptr, room.data(),
                                           room.size(), &library_->failure, quic_time(now));
    if (size > 0) {
        socket.send(path.path(), size);
    }
}

Instant QuicConnection::deadline() const {
    if (has_ended()) {
        return {};
    }
    const std::uint64_t expiry = ngtcp2_conn_get_expiry(library_->connection);
    return expiry >= quic_time(Instant::max())
               ? Instant::max()
               : Instant{Duration{static_cast<std::int64_t>(expiry)}};
}

bool QuicConnection::is_established() const {
    return ngtcp2_conn_get_handshake_completed(library_->connection) != 0;
}

Digest QuicConnection::server_certificate_hash() const {
    unsigned count = 0;
    const gnutls_datum_t* chain = gnutls_certificate_get_peers(library_->tls, &count);
    return count == 0 ? Digest{} : sha256({Bytes(chain->data, chain->size)});
}

}  // namespace tactus::detail
