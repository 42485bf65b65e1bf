#include <tactus/match/recording/sections.hpp>

namespace tactus::detail {

void Landmark::write(Step step, const GameType& game, int type, const void* event,
                     ByteWriter& out) {
    std::array<std::uint8_t, max_type_index_bytes + max_message_bytes> buffer;
    ByteWriter message(buffer);
    encode_message(game.events, type, event, message);
    out.u64(step.number);
    out.sized_bytes(
        bytes_of(std::string_view(game.events[type].layout().name).substr(0, longest_name)));
    out.sized_bytes(message.written());
}

Landmark Landmark::read(ByteReader& in) {
    const Bytes start = in.rest();
    Landmark landmark{
        {static_cast<std::int64_t>(in.u64())}, text_of(in.sized_bytes()), in.sized_bytes()};
    landmark.entry = start.first(start.size() - in.rest().size());
    return landmark;
}

std::optional<RecordedSteps> RecordedSteps::read(Bytes body) {
    ByteReader in(body);
    const RecordedSteps read{.count = in.u32(),
                             .world_hash = in.u64(),
                             .steps = in.bytes(in.u32()),
                             .landmarks = in.rest()};
    while (!in.at_end()) {
        Landmark::read(in);
    }
    return in.ok() && read.count > 0 && read.count <= read.steps.size() ? std::optional(read)
                                                                        : std::nullopt;
}

std::optional<RecordedCheckpoint> RecordedCheckpoint::read(Bytes body) {
    ByteReader in(body);
    RecordedCheckpoint read{Chain::read(in)};
    const std::size_t world_bytes = in.u32();
    for (int left = in.u16(); left > 0 && in.ok(); --left) {
        const Seat seat{in.u16()};
        read.names.emplace_back(seat, text_of(in.sized_bytes()));
    }
    read.simulation = in.rest();
    read.world = in.bytes(world_bytes);
    return in.ok() ? std::optional(std::move(read)) : std::nullopt;
}

Digest RecordedCheckpoint::link() const {
    Chain chain = before;
    chain.add_link(world);
    return chain.head;
}

std::string_view RecordedCheckpoint::name_at(Seat seat) const {
    const auto found = std::ranges::find(names, seat, &std::pair<Seat, std::string_view>::first);
    return found == names.end() ? std::string_view{} : found->second;
}

std::optional<Problem> RecordedCheckpoint::restore(Simulation& into) const {
    ByteReader in(simulation);
    const std::optional<Problem> mismatch = into.restore(in);
    return mismatch || in.finished() ? mismatch : Problem{"its world is damaged"};
}

}  // namespace tactus::detail
