#include <gnutls/abstract.h>
#include <gnutls/x509.h>
#include <nettle/bignum.h>
#include <nettle/ecc-curve.h>
#include <nettle/ecc.h>

#include <tactus/control/http/tls/gnutls_support.hpp>
#include <tactus/control/webtransport/generated_certificates.hpp>

namespace tactus::detail {
namespace {

struct PublicPoint {
    Key x{};
    Key y{};
};

/// None if the bytes are no private key of P-256, which happens once in 2^32. GnuTLS takes a
/// private key only with its public one, so this asks Nettle, which GnuTLS is built on.
std::optional<PublicPoint> public_point_of(const Key& secret) {
    mpz_t number;
    mpz_t other;
    ecc_scalar scalar{};
    ecc_point point{};
    nettle_mpz_init_set_str_256_u(number, secret.size(), secret.data());
    mpz_init(other);
    ecc_scalar_init(&scalar, nettle_get_secp_256r1());
    ecc_point_init(&point, nettle_get_secp_256r1());

    std::optional<PublicPoint> found;
    if (ecc_scalar_set(&scalar, number) != 0) {
        ecc_point_mul_g(&point, &scalar);
        ecc_point_get(&point, number, other);
        found.emplace();
        nettle_mpz_get_str_256(found->x.size(), found->x.data(), number);
        nettle_mpz_get_str_256(found->y.size(), found->y.data(), other);
    }

    ecc_point_clear(&point);
    ecc_scalar_clear(&scalar);
    mpz_clear(other);
    mpz_clear(number);
    return found;
}

std::shared_ptr<gnutls_x509_privkey_int> derive_private_key(const Key& cluster_key,
                                                            std::int64_t period_number) {
    const std::string label = "tactus webtransport key " + std::to_string(period_number);
    Key secret = hmac_sha256(cluster_key, {bytes_of(label)});
    std::optional<PublicPoint> point = public_point_of(secret);
    while (!point) {
        secret = hmac_sha256(secret, {bytes_of(label)});
        point = public_point_of(secret);
    }
    auto key = make_gnutls(gnutls_x509_privkey_init, gnutls_x509_privkey_deinit);
    const gnutls_datum_t x = datum_of(point->x);
    const gnutls_datum_t y = datum_of(point->y);
    const gnutls_datum_t k = datum_of(secret);
    check_gnutls(
        gnutls_x509_privkey_import_ecc_raw(key.get(), GNUTLS_ECC_CURVE_SECP256R1, &x, &y, &k));
    return key;
}

std::time_t unix_seconds(WallTime time) {
    return std::chrono::floor<std::chrono::seconds>(time).time_since_epoch().count();
}

std::shared_ptr<gnutls_x509_crt_int> self_signed(gnutls_x509_privkey_t key, WallTime from,
                                                 WallTime until) {
    auto certificate = make_gnutls(gnutls_x509_crt_init, gnutls_x509_crt_deinit);
    gnutls_x509_crt_t made = certificate.get();
    const std::uint8_t serial = 1;
    check_gnutls(gnutls_x509_crt_set_version(made, 3));
    check_gnutls(gnutls_x509_crt_set_serial(made, &serial, sizeof serial));
    check_gnutls(gnutls_x509_crt_set_dn(made, "CN=tactus", nullptr));
    check_gnutls(gnutls_x509_crt_set_activation_time(made, unix_seconds(from)));
    check_gnutls(gnutls_x509_crt_set_expiration_time(made, unix_seconds(until)));
    check_gnutls(gnutls_x509_crt_set_key(made, key));
    check_gnutls(gnutls_x509_crt_set_key_usage(made, GNUTLS_KEY_DIGITAL_SIGNATURE));

    // An ordinary ECDSA signature is random, and would give each host another hash. This one is
    // as RFC 6979 has it.
    const auto signer = make_gnutls(gnutls_privkey_init, gnutls_privkey_deinit);
    check_gnutls(gnutls_privkey_import_x509(signer.get(), key, 0));
    check_gnutls(gnutls_x509_crt_privkey_sign(made, made, signer.get(), GNUTLS_DIG_SHA256,
                                              GNUTLS_PRIVKEY_FLAG_REPRODUCIBLE));
    return certificate;
}

std::string exported(gnutls_x509_crt_t certificate, gnutls_x509_crt_fmt_t format) {
    gnutls_datum_t bytes{};
    check_gnutls(gnutls_x509_crt_export2(certificate, format, &bytes));
    return take_datum(bytes);
}

}  // namespace

GeneratedCertificates::Generated GeneratedCertificates::generate(const Key& cluster_key,
                                                                 std::int64_t period_number) {
    const WallTime start{period * period_number};
    const auto key = derive_private_key(cluster_key, period_number);
    const auto made = self_signed(key.get(), start - margin, start + period + margin);
    gnutls_datum_t key_text{};
    check_gnutls(gnutls_x509_privkey_export2(key.get(), GNUTLS_X509_FMT_PEM, &key_text));
    const std::string key_pem = take_datum(key_text);
    const CertificateFiles names{"the generated certificate", "the generated key"};
    return {std::make_shared<Certificate>(exported(made.get(), GNUTLS_X509_FMT_PEM), key_pem, names,
                                          start),
            sha256({bytes_of(exported(made.get(), GNUTLS_X509_FMT_DER))})};
}

GeneratedCertificates::Generated GeneratedCertificates::recall(std::int64_t period_number) {
    const std::scoped_lock lock(mutex_);
    if (const Key key = keys_.current()->cluster; key != cluster_key_) {
        cluster_key_ = key;
        by_period_.clear();
    }
    by_period_.erase(by_period_.begin(), by_period_.lower_bound(period_number - 2));
    if (!by_period_.contains(period_number)) {
        by_period_.emplace(period_number, generate(cluster_key_, period_number));
    }
    return by_period_.at(period_number);
}

std::shared_ptr<const Certificate> GeneratedCertificates::to_serve(WallTime now) {
    return recall(now.time_since_epoch() / period).certificate;
}

std::vector<Digest> GeneratedCertificates::hashes_for_ticket(WallTime now) {
    const std::int64_t number = now.time_since_epoch() / period;
    return {recall(number).hash, recall(number - 1).hash, recall(number + 1).hash};
}

}  // namespace tactus::detail
