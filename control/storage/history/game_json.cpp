#include <charconv>
#include <cmath>

#include <fmt/compile.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <tactus/control/storage/history/game_json.hpp>
#include <tactus/control/support/decimal.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/core/ids.hpp>
#include <tactus/sim/schema/column.hpp>

namespace tactus::detail {
namespace {

using Node = JsonShape::Node;

/// Deeper than any struct that fits a message.
constexpr int max_struct_depth = 32;

bool is_size_leaf(const LeafField& leaf) {
    return leaf.value_type == ValueType::list_size || leaf.value_type == ValueType::text_size;
}

/// The shape of `leaves`, whose paths all start with the same `prefix` characters.
Node shape_of(std::span<const LeafField> leaves, std::size_t prefix, std::string name) {
    const LeafField& first = leaves.front();
    const auto rest_of = [&](const LeafField& leaf) {
        return std::string_view(leaf.path).substr(prefix);
    };
    if (first.path.size() < prefix) {
        return {Node::Kind::scalar, std::move(name), &first};
    }
    if (prefix > 0 && leaves.size() == 2 && first.value_type == ValueType::bits &&
        rest_of(first) == "low" && rest_of(leaves[1]) == "high" &&
        leaves[1].offset == first.offset + 4) {
        return {Node::Kind::wide, std::move(name), &first};
    }
    Node node{Node::Kind::object, std::move(name)};
    if (is_size_leaf(first) && rest_of(first) == "size") {
        node.kind = first.value_type == ValueType::text_size ? Node::Kind::text : Node::Kind::list;
        node.leaf = &first;
        leaves = leaves.subspan(1);
    } else if (prefix > 0 && (rest_of(first) == "0" || rest_of(first).starts_with("0."))) {
        node.kind = Node::Kind::array;
    }
    const auto part_of = [&](const LeafField& leaf) {
        return rest_of(leaf).substr(0, rest_of(leaf).find('.'));
    };
    while (!leaves.empty()) {
        const std::string_view part = part_of(leaves.front());
        std::size_t count = 1;
        while (count < leaves.size() && part_of(leaves[count]) == part) {
            ++count;
        }
        node.children.push_back(
            shape_of(leaves.first(count), prefix + part.size() + 1, std::string(part)));
        leaves = leaves.subspan(count);
    }
    return node;
}

/// The history writer turns every event into JSON, so this streams, and builds no tree.
using JsonWriter = rapidjson::Writer<rapidjson::StringBuffer>;

void write_string(std::string_view text, JsonWriter& out) {
    out.String(text.data(), static_cast<rapidjson::SizeType>(text.size()));
}

/// RapidJSON's own `Double` would write a float's 0.1 as 0.10000000149011612, and 2 as 2.0.
void write_shortest(std::floating_point auto number, JsonWriter& out) {
    fmt::memory_buffer digits;
    fmt::format_to(std::back_inserter(digits), "{}", number);
    out.RawValue(digits.data(), digits.size(), rapidjson::kNumberType);
}

void write_scalar(const LeafField& leaf, const std::uint8_t* object, JsonWriter& out) {
    const double value = leaf.get(object);
    if (leaf.value_type == ValueType::entity) {
        if (const auto entity = load<EntityId>(object + leaf.offset)) {
            std::array<char, 16> text{};
            write_string({text.data(), fmt::format_to(text.data(), FMT_COMPILE("{}:{}"),
                                                      entity.slot, entity.generation)},
                         out);
        } else {
            out.Null();
        }
    } else if (!std::isfinite(value)) {
        out.Null();
    } else if (leaf.value_type == ValueType::boolean) {
        out.Bool(value != 0);
    } else if (leaf.value_type == ValueType::real) {
        write_shortest(static_cast<float>(value), out);
    } else if (leaf.value_type == ValueType::fixed || leaf.value_type == ValueType::angle) {
        write_shortest(shortest_decimal(value, leaf.scale()), out);
    } else {
        out.Int64(static_cast<std::int64_t>(value));
    }
}

void write_node(const Node& node, const std::uint8_t* object, JsonWriter& out) {
    std::span<const Node> children = node.children;
    if (node.kind == Node::Kind::list || node.kind == Node::Kind::text) {
        const auto size = static_cast<std::size_t>(node.leaf->get(object));
        children = children.first(std::min(size, children.size()));
    }
    if (node.kind == Node::Kind::scalar) {
        write_scalar(*node.leaf, object, out);
    } else if (node.kind == Node::Kind::wide) {
        out.Int64(load<std::int64_t>(object + node.leaf->offset));
    } else if (node.kind == Node::Kind::text) {
        const std::uint8_t* bytes = object + (children.empty() ? 0 : children[0].leaf->offset);
        write_string(valid_utf8(text_of({bytes, children.size()})), out);
    } else if (node.kind == Node::Kind::object) {
        out.StartObject();
        for (const Node& child : children) {
            write_string(child.name, out);
            write_node(child, object, out);
        }
        out.EndObject();
    } else {
        out.StartArray();
        for (const Node& child : children) {
            write_node(child, object, out);
        }
        out.EndArray();
    }
}

/// Fills in a struct. It stops at the first mistake, which it throws as a Problem.
class StructReader {
public:
    explicit StructReader(std::uint8_t* object) : object_(object) {}

    void read(const Node& node, const nlohmann::json& given, const std::string& path) {
        switch (node.kind) {
            case Node::Kind::scalar: return read_scalar(*node.leaf, given, path);
            case Node::Kind::wide: return read_wide(node, given, path);
            case Node::Kind::text: return read_text(node, given, path);
            case Node::Kind::object: return read_object(node, given, path);
            default: return read_elements(node, given, path);
        }
    }

private:
    static void expect(bool holds, const std::string& path, std::string_view what) {
        if (!holds) {
            throw Problem{
                fmt::format("{} must be {}", path.empty() ? "it" : '"' + path + '"', what)};
        }
    }

    void read_scalar(const LeafField& leaf, const nlohmann::json& given, const std::string& path) {
        if (leaf.value_type == ValueType::boolean) {
            expect(given.is_boolean(), path, "true or false");
            return leaf.set(object_, given.get<bool>() ? 1 : 0);
        }
        if (leaf.value_type == ValueType::entity) {
            return read_entity(leaf, given, path);
        }
        const double value = given.is_number() ? given.get<double>() : std::nan("");
        const bool is_whole =
            leaf.value_type == ValueType::integer || leaf.value_type == ValueType::bits;
        // An angle whose range is the whole circle wraps around, so 270 is stored as -90.
        const bool wraps = leaf.value_type == ValueType::angle && leaf.max - leaf.min == 360;
        // A float at an end of its range is printed rounded, perhaps to just outside the range, and
        // must still read back.
        const bool fits = (value >= leaf.min && value <= leaf.max) ||
                          (leaf.value_type == ValueType::real && std::abs(value) < 0x1.ffffffp127 &&
                           (float(value) == float(leaf.min) || float(value) == float(leaf.max))) ||
                          (wraps && std::isfinite(value));
        expect(
            fits && (!is_whole || value == std::floor(value)), path,
            fmt::format("a {}number from {} to {}", is_whole ? "whole " : "", leaf.min, leaf.max));
        leaf.set(object_, value);
    }

    void read_entity(const LeafField& leaf, const nlohmann::json& given, const std::string& path) {
        EntityId entity;
        if (!given.is_null()) {
            const std::string text = given.is_string() ? given.get<std::string>() : "";
            const char* end = text.data() + text.size();
            const char* colon = std::from_chars(text.data(), end, entity.slot).ptr;
            std::from_chars(std::min(colon + 1, end), end, entity.generation);
            expect(text == fmt::format("{}:{}", entity.slot, entity.generation), path,
                   "an entity, as \"SLOT:GENERATION\", or null");
        }
        store(object_ + leaf.offset, entity);
    }

    void read_wide(const Node& node, const nlohmann::json& given, const std::string& path) {
        expect(given.is_number_integer(), path, "a whole number of at most 64 bits");
        store(object_ + node.leaf->offset, given.get<std::uint64_t>());
    }

    void read_text(const Node& node, const nlohmann::json& given, const std::string& path) {
        std::string text = given.is_string() ? given.get<std::string>() : "";
        expect(given.is_string() && text.size() <= node.children.size(), path,
               fmt::format("a string of at most {} bytes", node.children.size()));
        node.leaf->set(object_, static_cast<double>(text.size()));
        text.resize(node.children.size());
        for (std::size_t index = 0; index < text.size(); ++index) {
            object_[node.children[index].leaf->offset] = static_cast<std::uint8_t>(text[index]);
        }
    }

    void read_elements(const Node& node, const nlohmann::json& given, const std::string& path) {
        const bool is_list = node.kind == Node::Kind::list;
        const std::size_t room = node.children.size();
        expect(given.is_array() && (is_list ? given.size() <= room : given.size() == room), path,
               fmt::format("an array of {}{} elements", is_list ? "at most " : "", room));
        if (is_list) {
            node.leaf->set(object_, static_cast<double>(given.size()));
        }
        for (std::size_t index = 0; index < given.size(); ++index) {
            read(node.children[index], given[index], fmt::format("{}[{}]", path, index));
        }
    }

    void read_object(const Node& node, const nlohmann::json& given, const std::string& path) {
        expect(given.is_object(), path, "an object");
        const std::string prefix = path.empty() ? "" : path + ".";
        for (const auto& [name, member] : given.items()) {
            const auto child = std::ranges::find(node.children, name, &Node::name);
            if (child == node.children.end()) {
                throw Problem{fmt::format("there is no field \"{}{}\"; {}", prefix, excerpt(name),
                                          advice_on(node, name))};
            }
            read(*child, member, prefix + name);
        }
    }

    static std::string advice_on(const Node& node, const std::string& unknown) {
        std::vector<std::string> names(node.children.size());
        std::ranges::transform(node.children, names.begin(), &Node::name);
        if (const std::optional<std::string> meant = nearest(unknown, names)) {
            return "did you mean \"" + *meant + "\"?";
        }
        return names.empty() ? "there are none"
                             : fmt::format("the fields are {}", fmt::join(names, ", "));
    }

    std::uint8_t* object_;
};

}  // namespace

JsonShape::JsonShape(const Layout& layout)
    : layout_(&layout), root_(layout.leaves.empty() ? Node{} : shape_of(layout.leaves, 0, "")) {}

std::string JsonShape::to_json(const void* object) const {
    // Kept, so that neither allocates for each event.
    thread_local rapidjson::StringBuffer json;
    thread_local JsonWriter writer;
    json.Clear();
    writer.Reset(json);
    write_node(root_, static_cast<const std::uint8_t*>(object), writer);
    return {json.GetString(), json.GetSize()};
}

Result<std::vector<std::uint8_t>> JsonShape::from_json(std::string_view json,
                                                       const void* base) const {
    const auto limit_depth = [](int depth, nlohmann::json::parse_event_t, nlohmann::json&) {
        if (depth > max_struct_depth) {
            throw Problem{fmt::format("it is nested more than {} deep", max_struct_depth)};
        }
        return true;
    };
    const auto* first = static_cast<const std::uint8_t*>(base);
    std::vector<std::uint8_t> object(first, first + layout_->defaults.size());
    try {
        StructReader(object.data()).read(root_, nlohmann::json::parse(json, limit_depth), "");
    } catch (const Problem& problem) {
        return problem;
    } catch (const nlohmann::json::parse_error& error) {
        return Problem{fmt::format("it is not valid JSON, at byte {}", error.byte)};
    } catch (const nlohmann::json::out_of_range&) {
        return Problem{"it holds a number that is too large"};
    }
    return object;
}

}  // namespace tactus::detail
