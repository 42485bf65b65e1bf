#include <utility>

#include <tactus/client/path_chooser.hpp>
#include <tactus/net/protocol/handshake.hpp>

namespace tactus::detail {
namespace {

/// A path that is silent for this long counts as broken, and a search begins. With the head start,
/// a WebSocket takes over well within the default timeout of 5 s.
constexpr Duration path_silence = 1s;
constexpr Duration udp_head_start = 500ms;
constexpr Duration search_probe_interval = 250ms;

/// During the head start, so that plain loss is seldom taken for a firewall.
constexpr Duration first_probes_interval = 100ms;

/// The client sends at least every 500 ms on a route that it still wants.
constexpr Duration route_interest = 750ms;

/// An address may answer probes and not be the match's host. The next is tried after this long, and
/// after twice as long each time, so that a handshake on a slow link gets to finish.
constexpr Duration first_path_patience = 2s;
constexpr Duration longest_path_patience = 8s;

constexpr Duration websocket_retry_interval = 2s;
constexpr Duration websocket_patience = 10s;

/// From a WebSocket, UDP is taken again once it has answered a few probes in a row. If it then
/// fails again soon, twice as many are needed the next time.
constexpr Duration return_probe_interval = 1s;
constexpr int least_probes_before_return = 3;
constexpr int most_probes_before_return = 48;
constexpr Duration lasting_return = 60s;

}  // namespace

PathChooser::PathChooser(PathServices& services, const Address& target, Instant now)
    : services_(services), target_(target), patience_(first_path_patience) {
    list_paths(now);
    if (services_.is_on_websocket) {
        begin_search(now - udp_head_start);
    } else if (current_ == nullptr) {
        begin_search(now);
    }
    services_.names.refresh(target_, now);
}

void PathChooser::begin_search(Instant at) {
    search_at_ = std::min(search_at_.value_or(at), at);
}

bool PathChooser::list_paths(Instant now) {
    bool has_grown = false;
    const std::vector<Address> addresses = services_.names.addresses_of(target_);
    const auto is_listed = [&](const Path& path) {
        return std::ranges::count(addresses, path.address) > 0;
    };
    paths_.remove_if([&](const Path& path) { return !is_listed(path) && &path != current_; });
    for (const Address& address : addresses) {
        for (const bool is_websocket : {false, true}) {
            const bool is_known = std::ranges::any_of(paths_, [&](const Path& path) {
                return path.address == address && path.is_websocket == is_websocket;
            });
            if (!is_known && (!is_websocket || services_.may_use_websocket)) {
                paths_.push_back({address, is_websocket});
                has_grown = true;
            }
        }
    }
    // With one address there is nothing to choose between, so no round trip goes on a probe.
    if (current_ == nullptr && addresses.size() == 1) {
        switch_to(paths_.front(), now);
    }
    return has_grown;
}

void PathChooser::send(Bytes datagram, Instant now) {
    sent_at_ = now;
    steering_ = datagram[steering_offset];
    begin_search(now + path_silence);
    if (current_ != nullptr) {
        send_on(*current_, datagram, now);
    } else {
        held_.assign(datagram.begin(), datagram.end());
    }
}

void PathChooser::send_on(Path& path, Bytes datagram, Instant now) {
    if (path.websocket) {
        path.websocket->send(datagram);
    } else if (!path.is_websocket && !services_.network.send(path.address, datagram) &&
               &path == current_) {
        begin_search(now);
        services_.names.look_for_nat64(target_, now);
    }
}

void PathChooser::probe(Path& path, Instant now) {
    std::array<std::uint8_t, max_datagram_bytes> buffer;
    ByteWriter knock(buffer);
    Knock{steering_, path.nonce}.write(knock);
    send_on(path, knock.written(), now);
}

bool PathChooser::take_probe_answer(Path& path, Bytes datagram, Instant now) {
    const std::optional<CookieReply> reply = CookieReply::read(datagram);
    if (!reply || reply->nonce != path.nonce) {
        return false;
    }
    const bool follows_one = path.was_heard_within(return_probe_interval * 3 / 2, now);
    path.probes_answered = follows_one ? path.probes_answered + 1 : 1;
    path.heard_at = now;
    return true;
}

void PathChooser::note_heard(Path& path, Bytes datagram, Instant now) {
    path.heard_at = now;
    // Any server gives a Cookie. Only one that can read the ticket sends more.
    if (&path == current_ && !is_type(datagram, PacketType::cookie)) {
        search_at_.reset();
        patience_ = first_path_patience;
        services_.is_on_websocket = path.is_websocket;
        services_.problem.clear();
    }
}

bool PathChooser::note_udp(const Address& from, Bytes datagram, Instant now) {
    for (Path& path : paths_) {
        if (!path.is_websocket && take_probe_answer(path, datagram, now)) {
            path.answers_from = from;
            return true;
        }
    }
    for (Path& path : paths_) {
        if (!path.is_websocket && (from == path.address || from == path.answers_from)) {
            note_heard(path, datagram, now);
        }
    }
    return false;
}

std::optional<MutableBytes> PathChooser::receive_by_websocket(MutableBytes buffer, Instant now) {
    // More than a server is owed, so that only a flood of them ends the call early.
    constexpr int max_probe_answers = 64;
    for (Path& path : paths_) {
        for (int count = 0; path.websocket && count < max_probe_answers; ++count) {
            const std::optional<MutableBytes> datagram = path.websocket->receive(buffer);
            if (!datagram) {
                break;
            }
            if (!take_probe_answer(path, *datagram, now)) {
                note_heard(path, *datagram, now);
                return datagram;
            }
        }
    }
    return {};
}

void PathChooser::update(bool has_new_addresses, Instant now) {
    if (has_new_addresses && list_paths(now)) {
        last_address_at_ = now;
        probe_at_ = Instant::min();
    }
    const bool is_wanted = now - sent_at_ < route_interest;
    const bool is_searching = is_wanted && search_at_ && now >= *search_at_;
    close_websockets(is_searching && first_working(false, now) == nullptr, now);
    if (is_searching) {
        choose(now);
        search(now);
    } else if (is_wanted && current_ != nullptr && current_->is_websocket) {
        try_returning_to_udp(now);
    }
}

PathChooser::Path* PathChooser::first_working(bool is_websocket, Instant now) {
    const auto found = std::ranges::find_if(paths_, [&](const Path& path) {
        return path.is_websocket == is_websocket && path.was_heard_within(path_silence, now);
    });
    return found != paths_.end() ? &*found : nullptr;
}

void PathChooser::search(Instant now) {
    if (now < probe_at_) {
        return;
    }
    const bool is_early = now < std::max(*search_at_, last_address_at_) + udp_head_start;
    probe_at_ = now + (is_early ? first_probes_interval : search_probe_interval);
    services_.names.refresh(target_, now);
    const bool udp_fails = !is_early && first_working(false, now) == nullptr;
    if (udp_fails && first_working(true, now) == nullptr) {
        services_.names.look_for_nat64(target_, now);
    }
    for (Path& path : paths_) {
        if (path.is_websocket && !path.websocket && udp_fails) {
            open_websocket(path, now);
        }
        if (!path.is_websocket || udp_fails || &path == current_) {
            probe(path, now);
        }
    }
}

void PathChooser::choose(Instant now) {
    if (current_ == nullptr || !current_->was_heard_within(path_silence, now)) {
        Path* udp = first_working(false, now);
        if (Path* working = udp != nullptr ? udp : first_working(true, now)) {
            switch_to(*working, now);
        }
    } else if (now - std::max(chosen_at_, *search_at_) >= patience_) {
        // To the back of the list, so that each has its turn.
        const auto is_current = [&](const Path& path) { return &path == current_; };
        paths_.splice(paths_.end(), paths_, std::ranges::find_if(paths_, is_current));
        patience_ = std::min(2 * patience_, longest_path_patience);
        Path* udp = first_working(false, now);
        switch_to(udp != nullptr ? *udp : *first_working(true, now), now);
    }
}

void PathChooser::try_returning_to_udp(Instant now) {
    const bool is_due = now >= probe_at_;
    probe_at_ = is_due ? now + return_probe_interval : probe_at_;
    for (Path& path : paths_) {
        if (path.is_websocket) {
            continue;
        }
        if (path.probes_answered >= probes_before_return_ &&
            path.was_heard_within(path_silence, now)) {
            returned_at_ = now;
            switch_to(path, now);
            return;
        }
        if (is_due) {
            probe(path, now);
        }
    }
}

void PathChooser::switch_to(Path& path, Instant now) {
    if (path.is_websocket && (current_ == nullptr || !current_->is_websocket)) {
        probes_before_return_ = returned_at_ > now - lasting_return
                                    ? std::min(2 * probes_before_return_, most_probes_before_return)
                                    : least_probes_before_return;
    }
    current_ = &path;
    chosen_at_ = now;
    if (!held_.empty()) {
        send_on(path, std::exchange(held_, {}), now);
    }
}

void PathChooser::open_websocket(Path& path, Instant now) {
    if (now >= path.opened_at + websocket_retry_interval) {
        path.opened_at = now;
        path.websocket =
            services_.network.open_websocket(path.address, services_.names.name_of(target_));
    }
}

void PathChooser::close_websockets(bool are_wanted, Instant now) {
    for (Path& path : paths_) {
        if (!path.websocket) {
            continue;
        }
        std::string_view problem = path.websocket->problem();
        if (problem.empty() && now - path.heard_at.value_or(path.opened_at) > websocket_patience) {
            problem = "no answer";
        }
        if (!problem.empty()) {
            services_.problem = "the server does not answer by UDP, and its WebSocket failed: " +
                                std::string(problem);
        }
        // One that was left stays open while the server still sends on it.
        const bool is_spare =
            &path != current_ && !are_wanted && !path.was_heard_within(path_silence, now);
        if (!problem.empty() || is_spare) {
            path.websocket.reset();
            path.heard_at.reset();
            if (&path == current_) {
                begin_search(now - udp_head_start);
                probe_at_ = Instant::min();
            }
        }
    }
}

}  // namespace tactus::detail
