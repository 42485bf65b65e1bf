// The C API's types, fields and records.
#include <cinttypes>
#include <cstdio>

#include <tactus/capi/handles.hpp>

namespace tactus::detail::capi {
namespace {

static_assert(TACTUS_COMMAND == static_cast<int>(RecordType::Role::command));
static_assert(TACTUS_TEXT == static_cast<int>(RecordField::Sort::text));
static_assert(TACTUS_NOBODY == Seat::nobody);

const std::vector<RecordType>& types() {
    static const std::vector<RecordType> all = record_types_of(exported_game());
    return all;
}

/// -1 if there is none.
int index_where(const auto& items, auto matches) {
    const auto found = std::ranges::find_if(items, matches);
    return found == items.end() ? -1 : static_cast<int>(found - items.begin());
}

const RecordField* field_at(int type, int field) {
    return field >= 0 && field < tactus_field_count(type) ? &type_at(type)->fields[field] : nullptr;
}

const RecordField* field_in(const tactus_record* record, int field) {
    return field_at(tactus_record_type(record), field);
}

EntityHeader header_in(const tactus_record* record) {
    return has_role(record, RecordType::Role::entity) ? load<EntityHeader>(record->bytes.data())
                                                      : EntityHeader{};
}

}  // namespace

const RecordType* type_at(int number) {
    return number >= 0 && number < std::ssize(types()) ? &types()[number] : nullptr;
}

int number_of(RecordType::Role role, int index) {
    return index_where(
        types(), [&](const RecordType& type) { return type.role == role && type.index == index; });
}

int copy_text(std::string_view text, char* out, int room) {
    if (out != nullptr && room > 0) {
        out[text.copy(out, room - 1)] = '\0';
    }
    return static_cast<int>(text.size());
}

}  // namespace tactus::detail::capi

using namespace tactus;
using namespace tactus::detail;
using namespace tactus::detail::capi;

int32_t tactus_api_version() {
    return TACTUS_API_VERSION;
}

const char* tactus_game_name() {
    return exported_game().name.c_str();
}

const char* tactus_game_build() {
    static const auto digits = [] {
        std::array<char, 17> text{};
        std::snprintf(text.data(), text.size(), "%016" PRIx64, exported_game().build_id);
        return text;
    }();
    return digits.data();
}

int32_t tactus_type_count() {
    return static_cast<int>(types().size());
}

int32_t tactus_type_find(int32_t role, const char* name) {
    return index_where(types(), [&](const RecordType& type) {
        return static_cast<int>(type.role) == role && type.name == text_or_empty(name);
    });
}

int32_t tactus_type_role(int32_t type) {
    return type_at(type) != nullptr ? static_cast<int>(type_at(type)->role) : -1;
}

const char* tactus_type_name(int32_t type) {
    return type_at(type) != nullptr ? type_at(type)->name.c_str() : "";
}

int32_t tactus_field_count(int32_t type) {
    return type_at(type) != nullptr ? static_cast<int>(type_at(type)->fields.size()) : 0;
}

int32_t tactus_field_find(int32_t type, const char* path) {
    const auto matches = [&](const RecordField& field) {
        return field.path == text_or_empty(path);
    };
    return type_at(type) != nullptr ? index_where(type_at(type)->fields, matches) : -1;
}

int32_t tactus_field_sort(int32_t type, int32_t field) {
    const RecordField* found = field_at(type, field);
    return found != nullptr ? static_cast<int>(found->sort) : -1;
}

const char* tactus_field_path(int32_t type, int32_t field) {
    const RecordField* found = field_at(type, field);
    return found != nullptr ? found->path.c_str() : "";
}

tactus_record* tactus_record_create() {
    auto* record = new tactus_record;
    tactus_record_reset(record, number_of(RecordType::Role::input, 0));
    return record;
}

void tactus_record_destroy(tactus_record* record) {
    delete record;
}

void tactus_record_reset(tactus_record* record, int32_t type) {
    if (record != nullptr && type_at(type) != nullptr) {
        record->assign(type, type_at(type)->layout->defaults.data());
    }
}

int32_t tactus_record_type(const tactus_record* record) {
    return record != nullptr ? record->type : -1;
}

double tactus_record_number(const tactus_record* record, int32_t field) {
    const RecordField* found = field_in(record, field);
    return found != nullptr ? found->number(record->bytes.data()) : 0;
}

void tactus_record_set_number(tactus_record* record, int32_t field, double value) {
    if (const RecordField* found = field_in(record, field)) {
        found->set_number(record->bytes.data(), value);
    }
}

int32_t tactus_record_text(const tactus_record* record, int32_t field, char* out, int32_t room) {
    const RecordField* found = field_in(record, field);
    return copy_text(found != nullptr ? found->text(record->bytes.data()) : "", out, room);
}

void tactus_record_set_text(tactus_record* record, int32_t field, const char* text) {
    if (const RecordField* found = field_in(record, field)) {
        found->set_text(record->bytes.data(), text_or_empty(text));
    }
}

int32_t tactus_record_owner(const tactus_record* record) {
    return header_in(record).owner.index;
}

int32_t tactus_record_team(const tactus_record* record) {
    return header_in(record).team;
}
