#include <fmt/core.h>

#include <tactus/control/storage/history/batch_format.hpp>
#include <tactus/core/hash.hpp>

namespace tactus::detail {
namespace {

constexpr std::string_view batches_magic = "THST";

/// The second version is written only for a match with tags, so that release 0.1 reads the rest.
constexpr std::uint16_t untagged_batches_version = 1;
constexpr std::uint16_t batches_version = 2;

constexpr std::size_t batches_header_bytes = 14;

/// The order of each struct's fields, for packing and unpacking alike.
template <class Coder, class Struct>
void code_fields(Coder& code, Struct& value) {
    using Plain = std::remove_const_t<Struct>;
    if constexpr (std::is_same_v<Plain, RowKey>) {
        code(value.step.number, value.epoch, value.ordinal);
    } else if constexpr (std::is_same_v<Plain, Step>) {
        code(value.number);
    } else if constexpr (std::is_same_v<Plain, std::array<float, 3>>) {
        code(value[0], value[1], value[2]);
    } else if constexpr (std::is_same_v<Plain, NewMatch>) {
        code(value.id.value, value.map, value.game, value.host, value.zone, value.idempotency_key,
             value.request);
        if (code.version > untagged_batches_version) {
            code(value.tags);
        }
    } else if constexpr (std::is_same_v<Plain, EventRow>) {
        code(value.key, value.time, value.type, value.actor, value.target, value.position,
             value.metadata);
    } else if constexpr (std::is_same_v<Plain, SessionRow>) {
        code(value.key, value.time, value.change, value.player, value.seat.index, value.address,
             value.acknowledged_step, value.reason);
    } else if constexpr (std::is_same_v<Plain, OutboxRow>) {
        code(value.sequence, value.step, value.time, value.type, value.player, value.body);
    } else if constexpr (std::is_same_v<Plain, MatchResult>) {
        code(value.state, value.time, value.reason, value.outcome);
    } else {
        code(value.match.value, value.epoch, value.step, value.players, value.started,
             value.opening, value.events, value.sessions, value.messages, value.result);
    }
}

/// Integers and sizes take seven bits a byte, lowest first.
struct Packer {
    std::string& out;
    std::uint16_t version;

    void operator()(const auto&... values) { (put(values), ...); }

    template <class T>
    void put(const T& value) {
        if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
            auto rest = static_cast<std::uint64_t>(value);
            for (; rest >= 0x80; rest >>= 7) {
                out += static_cast<char>(rest | 0x80);
            }
            out += static_cast<char>(rest);
        } else {
            code_fields(*this, value);
        }
    }

    void put(float value) { out.append(reinterpret_cast<const char*>(&value), sizeof value); }
    void put(WallTime time) { put(time.time_since_epoch().count()); }

    void put(const std::string& text) {
        put(text.size());
        out += text;
    }

    template <class T>
    void put(const std::optional<T>& optional) {
        put(optional.has_value());
        if (optional) {
            put(*optional);
        }
    }

    template <class T>
    void put(const std::vector<T>& list) {
        put(list.size());
        for (const T& element : list) {
            put(element);
        }
    }
};

struct Unpacker {
    ByteReader& in;
    std::uint16_t version;

    void operator()(auto&... values) { (get(values), ...); }

    std::uint64_t number() {
        std::uint64_t value = 0;
        for (int shift = 0; shift < 64; shift += 7) {
            const std::uint64_t byte = in.u8();
            value |= (byte & 0x7f) << shift;
            if (byte < 0x80) {
                return value;
            }
        }
        in.fail();
        return 0;
    }

    template <class T>
    void get(T& value) {
        if constexpr (std::is_integral_v<T>) {
            value = static_cast<T>(number());
        } else {
            code_fields(*this, value);
        }
    }

    void get(float& value) { value = std::bit_cast<float>(in.u32()); }
    void get(WallTime& time) { time = WallTime{std::chrono::milliseconds(number())}; }
    void get(std::string& text) { text = text_of(in.bytes(number())); }

    void get(MatchState& state) {
        const std::uint64_t index = number();
        if (index >= match_state_names.size()) {
            in.fail();
            return;
        }
        state = static_cast<MatchState>(index);
    }

    template <class T>
    void get(std::optional<T>& optional) {
        if (number() != 0) {
            get(optional.emplace());
        }
    }

    template <class T>
    void get(std::vector<T>& list) {
        for (std::uint64_t left = number(); left > 0 && in.ok(); --left) {
            get(list.emplace_back());
        }
    }
};

}  // namespace

std::string pack_batches(std::span<const HistoryBatch* const> batches) {
    if (batches.empty()) {
        return {};
    }
    const bool has_tags = std::ranges::any_of(batches, [](const HistoryBatch* batch) {
        return batch->opening && !batch->opening->tags.empty();
    });
    const std::uint16_t version = has_tags ? batches_version : untagged_batches_version;
    std::string packed(batches_header_bytes, '\0');
    for (const HistoryBatch* batch : batches) {
        Packer{packed, version}(*batch);
    }
    ByteWriter header({reinterpret_cast<std::uint8_t*>(packed.data()), batches_header_bytes});
    header.bytes(bytes_of(batches_magic));
    header.u16(version);
    header.u64(hash_bytes(bytes_of(packed).subspan(batches_header_bytes)));
    return packed;
}

std::vector<HistoryBatch> unpack_batches(std::string_view packed) {
    if (packed.empty()) {
        return {};
    }
    ByteReader in(bytes_of(packed));
    const bool is_history = text_of(in.bytes(batches_magic.size())) == batches_magic;
    const std::uint16_t version = in.u16();
    if (is_history && version > batches_version) {
        throw std::runtime_error(
            fmt::format("the unwritten history is of version {}, newer than this Tactus's {}",
                        version, batches_version));
    }
    const std::uint64_t checksum = in.u64();
    if (!is_history || checksum != hash_bytes(in.rest())) {
        in.fail();
    }
    std::vector<HistoryBatch> batches;
    while (!in.at_end()) {
        Unpacker{in, version}(batches.emplace_back());
    }
    if (!in.ok()) {
        throw std::runtime_error("the unwritten history is corrupt");
    }
    return batches;
}

}  // namespace tactus::detail
