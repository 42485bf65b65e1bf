// A client that has shaken hands properly and then sends whatever a test tells it to.
#pragma once

#include "support/trial_match.hpp"

namespace trial {

class RawClient final : public DatagramSink {
public:
    explicit RawClient(Rig& rig, Duration round_trip = 20ms)
        : rig_(rig),
          ticket_(rig.ticket_for({"raw"})),
          index_(rig.network().add_client({.round_trip = round_trip})) {
        Handshaker handshaker(ticket_, game_type<Trial>().build_id, fastest_cipher(), rig.now());
        while (!handshaker.accepted()) {
            handshaker.update(*this, rig.now());
            rig.advance();
            rig.network().receive_at(index_, [&](const Address&, MutableBytes packet) {
                handshaker.receive(packet, rig.now());
            });
        }
        seat = handshaker.accepted()->welcome.seat;
        connection_.start(Side::client, handshaker.accepted()->keys,
                          handshaker.accepted()->welcome.connection, rig.now());
        send_frames({.ready = true});
        run_for(300ms);
    }

    /// Listens, and keeps the connection alive.
    void run_for(Duration length) {
        for (const Instant end = rig_.now() + length; rig_.now() < end;) {
            rig_.advance();
            rig_.network().receive_at(index_,
                                      [&](const Address&, MutableBytes packet) { take(packet); });
            if (rig_.now() - connection_.sent_at() >= 50ms) {
                send_frames({});
            }
        }
    }

    void send_payload(Bytes payload) {
        ByteWriter packet = connection_.begin(prepare(), rig_.now());
        packet.bytes(payload);
        send(rig_.network().server_address(), connection_.seal(packet, rig_.now()));
    }

    void send_frames(const Frames& frames) {
        std::array<std::uint8_t, 1100> payload{};
        ByteWriter out(payload);
        frames.write(Side::client, out);
        send_payload(out.written());
    }

    /// A step that an input sent now is in good time for.
    Step coming_step() const {
        const Match& match = rig_.match();
        return match.map().rate().step_at(match.scheduler().clock().time_at(rig_.now()) +
                                          rig_.network().link(index_).round_trip / 2) +
               3;
    }

    EncodedInput encode(Step step, const Input& input, Duration view_age) const {
        const Step seen = step - rig_.match().map().rate().step_at(view_age).number;
        return encode_input(game_type<Trial>().input, step, &input, View::of(seen));
    }

    void send_input(Step step, const EncodedInput& encoded) {
        std::array<std::uint8_t, 128> body{};
        ByteWriter out(body);
        InputBatch::begin(step, out);
        out.bytes(Bytes(encoded).first(encoded_input_bytes(game_type<Trial>().input)));
        send_frames({.body = out.written()});
    }

    const Runner& runner() const {
        const World& world = rig_.match().world();
        return *WorldReader<Trial>(world).find<Runner>(world.seat(seat).avatar);
    }

    MutableBytes prepare() override { return buffer_; }
    void send(const Address& to, std::size_t size) override {
        rig_.network().send_from(index_, to, Bytes(buffer_).first(size));
    }

    Seat seat;
    bool acknowledges = true;
    std::optional<DisconnectReason> closed_by;

private:
    void take(MutableBytes packet) {
        const auto result = connection_.open(packet);
        Frames frames;
        if (const auto* opened = std::get_if<OpenedPacket>(&result);
            opened && frames.read(Side::server, opened->frames)) {
            closed_by = frames.close ? std::optional(frames.close->reason) : closed_by;
            if (acknowledges) {
                connection_.accept(*opened, rig_.now());
            }
        }
    }

    Rig& rig_;
    Ticket ticket_;
    int index_;
    Connection connection_;
    std::array<std::uint8_t, max_datagram_bytes> buffer_{};
};

}  // namespace trial
