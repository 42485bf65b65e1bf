#include <tactus/core/cpu_features.hpp>
#include <tactus/core/short_runs.hpp>
#include <tactus/sim/replication/snapshot/record.hpp>
#include <tactus/sim/replication/step_input_codec.hpp>

namespace tactus::detail {
namespace {

/// An encoded step input's first byte says which parts follow, in this order.
enum StepInputPart : std::uint8_t {
    seat_changes_part = 1,
    instruction_part = 2,
    commands_part = 4,
    fate_part = 8,
    views_part = 16,
    inputs_part = 32,
    all_parts = 63,
};

/// A control with more bits than this is an axis or an angle, not a switch.
constexpr int most_switch_bits = 8;

/// In place of a SeatChange::Kind: a `leave`, whose reason follows.
constexpr std::uint8_t leave_with_reason = 0x80;

/// Without the luggage.
constexpr std::size_t longest_seat_change = 16 + max_player_name_bytes;
constexpr std::size_t longest_view = 24;

/// One seat's: its distance from the last, and each control's residual.
std::size_t longest_input(const Layout& layout) {
    return 4 + 6 * layout.leaves.size();
}

/// Moves a difference's low bits to the top, so that a few steps of the precision are a small
/// number and any other difference is still exact.
constexpr std::uint32_t fold(Code difference, int shift) {
    const auto low = static_cast<std::uint32_t>(difference) & low_mask(shift);
    return zigzag(difference >> shift) | static_cast<std::uint32_t>(low << (32 - shift));
}

constexpr std::uint32_t unfold(std::uint32_t code, int shift) {
    const Code high = unzigzag(static_cast<std::uint32_t>(code & low_mask(32 - shift)));
    return static_cast<std::uint32_t>(high) << shift |
           static_cast<std::uint32_t>(std::uint64_t{code} >> (32 - shift));
}

void write_message(std::span<const MessageType> types, int type, const void* object,
                   ByteWriter& out) {
    std::array<std::uint8_t, max_type_index_bytes + max_message_bytes> buffer;
    ByteWriter message(buffer);
    encode_message(types, type, object, message);
    out.sized_bytes(message.written());
}

void write_seat_changes(const StepInput& step_input, ByteWriter& out) {
    out.varint(static_cast<std::uint32_t>(step_input.seat_changes().size()));
    for (const SeatChange& change : step_input.seat_changes()) {
        const PlayerIdentity& player = change.player;
        out.varint(change.seat.index);
        if (change.reason != Seat::LeaveReason::unknown) {
            out.u8(leave_with_reason);
            out.u8(static_cast<std::uint8_t>(change.reason));
            continue;
        }
        out.u8(static_cast<std::uint8_t>(change.kind));
        if (change.brings_player()) {
            out.sized_bytes(bytes_of(player.name.view()));
            out.u8(player.team);
            out.sized_bytes(step_input.luggage_of(change));
        }
    }
}

/// Reads a list of things that each belong to one seat, by rising seat.
template <class ReadItem>
void read_by_seat(ByteReader& in, int seats, ReadItem read_item, int most_for_each = 1) {
    std::uint32_t lowest = 0;
    int count = 0;  // For the seat `lowest`.
    for (std::uint32_t left = in.varint(); left > 0 && in.ok(); --left) {
        const std::uint32_t index = in.varint();
        if (index < lowest || index >= static_cast<std::uint32_t>(seats) ||
            !read_item(seat_at(index))) {
            in.fail();
        }
        count = (index == lowest ? count + 1 : 1) % most_for_each;
        lowest = count == 0 ? index + 1 : index;
    }
}

bool read_seat_change(ByteReader& in, const World& world, Seat seat, StepInput& step_input) {
    const std::uint8_t kind = in.u8();
    SeatChange change{static_cast<SeatChange::Kind>(kind), seat};
    Bytes luggage;
    if (kind == leave_with_reason) {
        change.kind = SeatChange::Kind::leave;
        change.reason = static_cast<Seat::LeaveReason>(in.u8());
    } else if (change.brings_player()) {
        change.player.name = text_of(in.sized_bytes());
        change.player.team = in.u8();
        luggage = in.sized_bytes();
    }
    return change.kind <= SeatChange::Kind::passes_to_person && change.player.team < max_teams &&
           change.reason <= Seat::LeaveReason::not_needed &&
           change.joins() != world.seat(seat).occupied && step_input.has_room_for_a_change() &&
           step_input.add(change, luggage);
}

}  // namespace

StepInputCodec::StepInputCodec(const Map& map)
    : map_(&map),
      input_size_(map.game().input.layout().size()),
      inputs_(map.seats() * input_size_ + StepInput::input_slack_bytes),
      has_looked_(map.seats()) {
    const Layout& layout = map.game().input.layout();
    for (const LeafField& leaf : layout.leaves) {
        const auto index = static_cast<int>(controls_.size());
        const Column declared(leaf, index, Precision::declared);
        const bool is_ordered = leaf.value_type == ValueType::integer ||
                                leaf.value_type == ValueType::fixed ||
                                leaf.value_type == ValueType::angle;
        controls_.push_back(
            {.offset = leaf.offset,
             .scalar = leaf.scalar,
             .unused_bits = 32 - 8 * static_cast<int>(bytes_in(leaf.scalar)),
             .shift = declared.shift(),
             .velocity_mask = is_ordered && declared.code_bits() > most_switch_bits ? -1 : 0,
             .exact = Column(leaf, index, Precision::exact),
             .at_rest = load_scalar(leaf.scalar, &layout.defaults[leaf.offset])});
    }
    velocities_.resize(map.seats() * controls_.size());
    coded_.resize(map.seats() * longest_input(layout) + 1 + RecordBits::slack_bytes);
    looked_.reserve(map.seats());
    reset();
}

void StepInputCodec::reset() {
    for (int index = 0; index < map_->seats(); ++index) {
        std::ranges::copy(map_->game().input.layout().defaults, &inputs_[index * input_size_]);
    }
    std::ranges::fill(velocities_, 0);
    has_looked_.assign(has_looked_.size(), false);
    looked_.clear();
}

std::size_t StepInputCodec::longest_encoding(const Map& map) {
    const GameType& game = map.game();
    const std::size_t for_a_seat = longest_input(game.input.layout()) + longest_view +
                                   (8 + longest_of(game.commands)) * map.commands_per_step();
    return 64 + longest_of(game.instructions) + map.seats() * for_a_seat +
           StepInput::most_seat_changes(map) *
               (longest_seat_change + LuggageStore::room_for_each(&game));
}

void StepInputCodec::note_view(Seat seat) {
    if (seat.index < has_looked_.size() && !has_looked_[seat.index]) {
        has_looked_[seat.index] = true;
        looked_.push_back(seat);
    }
}

void StepInputCodec::encode(const StepInput& step_input, ByteWriter& out) {
    const GameType& game = map_->game();
    const bool has_moved =
        std::memcmp(step_input.input(seat_at(0)), inputs_.data(), map_->seats() * input_size_) != 0;
    out.u8((step_input.seat_changes().empty() ? 0 : seat_changes_part) |
           (step_input.instruction() ? instruction_part : 0) |
           (step_input.commands().empty() ? 0 : commands_part) |
           (step_input.fate() ? fate_part : 0) | (looked_.empty() ? 0 : views_part) |
           (has_moved ? inputs_part : 0));
    if (!step_input.seat_changes().empty()) {
        write_seat_changes(step_input, out);
    }
    if (step_input.instruction()) {
        write_message(game.instructions, *step_input.instruction(), step_input.instruction_struct(),
                      out);
    }
    if (!step_input.commands().empty()) {
        out.varint(static_cast<std::uint32_t>(step_input.commands().size()));
        for (std::size_t index = 0; index < step_input.commands().size(); ++index) {
            out.varint(step_input.commands()[index].seat.index);
            write_message(game.commands, step_input.commands()[index].type,
                          step_input.command_struct(index), out);
        }
    }
    if (step_input.fate()) {
        out.u64(*step_input.fate());
    }
    if (!looked_.empty()) {
        encode_views(step_input, out);
    }
    if (has_moved) {
        encode_inputs(step_input, out);
    }
}

void StepInputCodec::decode(ByteReader& in, const World& world, StepInput& step_input) {
    step_input.begin(world.step() + 1);
    step_input.see_the_present();
    const std::uint8_t parts = in.u8();
    if (parts > all_parts || step_input.step().number > max_step_number) {
        in.fail();
    }
    if ((parts & seat_changes_part) != 0) {
        read_by_seat(in, map_->seats(),
                     [&](Seat seat) { return read_seat_change(in, world, seat, step_input); });
    }
    if ((parts & instruction_part) != 0 && !step_input.set_instruction(in.sized_bytes())) {
        in.fail();
    }
    if ((parts & commands_part) != 0) {
        read_by_seat(
            in, map_->seats(),
            [&](Seat seat) { return step_input.add_command(seat, in.sized_bytes()); },
            map_->commands_per_step());
    }
    if ((parts & fate_part) != 0) {
        step_input.set_fate(in.u64());
    }
    if ((parts & views_part) != 0) {
        decode_views(in, step_input);
    }
    if ((parts & inputs_part) != 0) {
        decode_inputs(in);
    }
    std::copy_n(inputs_.begin(), map_->seats() * input_size_,
                static_cast<std::uint8_t*>(step_input.input(seat_at(0))));
}

void StepInputCodec::encode_views(const StepInput& step_input, ByteWriter& out) {
    std::ranges::sort(looked_);
    out.varint(static_cast<std::uint32_t>(looked_.size()));
    for (const Seat seat : looked_) {
        const View& view = step_input.view(seat);
        out.varint(seat.index);
        out.varint(zigzag(static_cast<Code>(step_input.step() - view.from)));
        out.varint(zigzag(static_cast<Code>(view.to - view.from)));
        out.varint(static_cast<std::uint32_t>(view.clamped_steps << 13 | view.fraction << 1 |
                                              int{view.rejected}));
        has_looked_[seat.index] = false;
    }
    looked_.clear();
}

void StepInputCodec::decode_views(ByteReader& in, StepInput& step_input) const {
    read_by_seat(in, map_->seats(), [&](Seat seat) {
        View& view = step_input.view(seat);
        view.from = step_input.step() - unzigzag(in.varint());
        view.to = view.from + unzigzag(in.varint());
        const std::uint32_t rest = in.varint();
        view.rejected = (rest & 1) != 0;
        view.fraction = static_cast<std::uint16_t>(rest >> 1 & low_mask(12));
        view.clamped_steps = static_cast<std::uint8_t>(rest >> 13);
        return true;
    });
}

TACTUS_HOT void StepInputCodec::encode_inputs(const StepInput& step_input, ByteWriter& out) {
    // Written without checks, into room for the longest that it can be.
    RecordBits bits(coded_.data());
    const std::span<const Control> controls = controls_;
    const std::size_t size = input_size_;
    const int seats = map_->seats();
    const auto* input = static_cast<const std::uint8_t*>(step_input.input(seat_at(0)));
    std::uint8_t* before = inputs_.data();
    Code* const velocities = velocities_.data();
    for (int seat = 0, last_seat = -1; seat < seats; ++seat, input += size, before += size) {
        if (equal_short(input, before, size)) {
            continue;
        }
        const int distance = seat - std::exchange(last_seat, seat);
        BitCode pending = distance == 1 ? gamma_code(1) : gamma_code(distance);
        Code* velocity = velocities + seat * controls.size();
        for (const Control& control : controls) {
            // Whole words, since `wrap` drops the bytes that lie beyond a shorter scalar.
            const std::uint32_t change = load<std::uint32_t>(input + control.offset) -
                                         load<std::uint32_t>(before + control.offset);
            if ((change << control.unused_bits | *velocity) == 0 &&
                pending.count < BitCode::most_bits) {
                pending = pending.then(length_code(0));
                ++velocity;
                continue;
            }
            const Code residual = control.wrap(change - *velocity);
            *velocity++ = control.wrap(change) & control.velocity_mask;
            bits.put(pending);
            pending = quick_length_code(fold(residual, control.shift));
        }
        bits.put(pending);
        copy_short(before, input, size);
    }
    out.bytes({coded_.data(), bits.finish()});
}

void StepInputCodec::decode_inputs(ByteReader& in) {
    BitReader bits(in);
    std::int64_t seat = -1;
    for (std::uint32_t distance = bits.gamma(); distance != 0; distance = bits.gamma()) {
        seat += distance;
        if (seat >= map_->seats()) {
            in.fail();
            return;
        }
        std::uint8_t* input = &inputs_[seat * input_size_];
        Code* velocity = &velocities_[seat * controls_.size()];
        for (const Control& control : controls_) {
            const std::uint32_t change = unfold(bits.with_length(), control.shift) + *velocity;
            *velocity++ = control.wrap(change) & control.velocity_mask;
            std::uint8_t* stored = input + control.offset;
            store_scalar(control.scalar, stored,
                         static_cast<Code>(change + load_scalar(control.scalar, stored)));
            if (!control.accepts(load_scalar(control.scalar, stored))) {
                in.fail();
                return;
            }
        }
    }
    bits.align();
}

void StepInputCodec::save(ByteWriter& out) const {
    const Code* velocity = velocities_.data();
    for (int seat = 0; seat < map_->seats(); ++seat) {
        for (const Control& control : controls_) {
            out.u32(load_scalar(control.scalar, &inputs_[seat * input_size_ + control.offset]));
            out.u32(*velocity++);
        }
    }
}

void StepInputCodec::restore(ByteReader& in) {
    Code* velocity = velocities_.data();
    for (int seat = 0; seat < map_->seats(); ++seat) {
        for (const Control& control : controls_) {
            const auto value = static_cast<Code>(in.u32());
            *velocity++ = static_cast<Code>(in.u32());
            if (!control.accepts(value)) {
                in.fail();
                return;
            }
            store_scalar(control.scalar, &inputs_[seat * input_size_ + control.offset], value);
        }
    }
}

}  // namespace tactus::detail
