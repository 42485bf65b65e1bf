#include <tactus/control/http/tls/live_tls.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/log.hpp>

namespace tactus::detail {

LiveTls::LiveTls(TlsSettings settings, ExpectedNames expected)
    : settings_(std::move(settings)), expected_(std::move(expected)), loaded_(load()) {}

LiveTls::Loaded LiveTls::load() const {
    Loaded loaded;
    const WallTime now = wall_time_now();
    if (settings_.own.is_given()) {
        loaded.own = Certificate::load(settings_.own, now);
    }
    loaded.browser =
        settings_.browser.is_given() ? Certificate::load(settings_.browser, now) : loaded.own;
    if (loaded.browser) {
        for (const std::string& name : expected_.by_browsers) {
            loaded.browser->require_name(name, "which tickets send browsers to");
        }
    }
    if (loaded.own && expected_.is_member) {
        TlsTrust trust = settings_.ca_file.empty() ? TlsTrust{} : load_trust(settings_.ca_file);
        trust.name = settings_.peer_name;
        if (!expected_.by_members.empty()) {
            loaded.own->require_issuer(trust);
            loaded.own->require_name(trust.name.empty() ? expected_.by_members : trust.name,
                                     trust.name.empty()
                                         ? "where other members call this host; add that address "
                                           "to it, or give a name that it has as tls.peer_name"
                                         : "which is tls.peer_name");
        }
        if (!settings_.calls_plain) {
            loaded.trust = std::make_shared<TlsTrust>(std::move(trust));
        }
    }
    return loaded;
}

void LiveTls::reload() {
    if (!is_used()) {
        return;
    }
    try {
        Loaded fresh = load();
        const std::scoped_lock lock(mutex_);
        loaded_ = std::move(fresh);
    } catch (const InputError& error) {
        log(LogLevel::error,
            std::string("not reloaded, so the old certificates stay: ") + error.what());
        throw;
    }
    log(LogLevel::info, "reloaded the certificates, which last until " + to_string(expiry()));
}

LiveTls::Loaded LiveTls::current() const {
    const std::scoped_lock lock(mutex_);
    return loaded_;
}

CertificateSource LiveTls::for_api() const {
    return settings_.own.is_given() ? [this] { return current().own; } : CertificateSource{};
}

CertificateSource LiveTls::for_browsers() const {
    return is_used() ? [this] { return current().browser; } : CertificateSource{};
}

WallTime LiveTls::expiry() const {
    const Loaded loaded = current();
    return std::min(loaded.own ? loaded.own->expiry() : WallTime::max(),
                    loaded.browser ? loaded.browser->expiry() : WallTime::max());
}

}  // namespace tactus::detail
