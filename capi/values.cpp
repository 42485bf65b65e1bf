// The C API's reading of a whole record or entity in one call, for languages whose calls are dear.
#include <tactus/capi/handles.hpp>

namespace tactus::detail::capi {
namespace {

std::size_t doubles_for(std::size_t bytes) {
    return (bytes + sizeof(double) - 1) / sizeof(double);
}

}  // namespace

int copy_values(int type, const std::uint8_t* object, double* out, int room) {
    const RecordType& declared = *type_at(type);
    const std::size_t most = out != nullptr ? std::max(room, 0) : 0;
    const auto put = [&](std::size_t index, double value) {
        if (index < most) {
            out[index] = value;
        }
    };
    const EntityHeader header =
        declared.role == RecordType::Role::entity ? load<EntityHeader>(object) : EntityHeader{};
    put(TACTUS_VALUE_TYPE, type);
    put(TACTUS_VALUE_OWNER, header.owner.index);
    put(TACTUS_VALUE_TEAM, header.team);

    std::size_t next = TACTUS_VALUE_FIELDS;
    std::size_t end = next + declared.fields.size();
    for (const RecordField& field : declared.fields) {
        if (field.sort != RecordField::Sort::text) {
            put(next++, field.number(object));
            continue;
        }
        const std::string_view text = field.text(object);
        put(next++, static_cast<double>(end));
        put(end++, static_cast<double>(text.size()));
        const std::size_t start = std::exchange(end, end + doubles_for(text.size()));
        if (start < end && end <= most) {
            out[end - 1] = 0;
            std::memcpy(out + start, text.data(), text.size());
        }
    }
    return static_cast<int>(end);
}

}  // namespace tactus::detail::capi

int32_t tactus_record_values(const tactus_record* record, double* out, int32_t room) {
    return record != nullptr
               ? tactus::detail::capi::copy_values(record->type, record->bytes.data(), out, room)
               : 0;
}
