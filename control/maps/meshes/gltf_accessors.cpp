#include <tactus/control/maps/meshes/gltf_accessors.hpp>
#include <tactus/sim/geometry/mesh.hpp>

namespace tactus::detail {
namespace {

struct StoredNumbers {
    int view = 0;
    std::size_t offset = 0;
    int component_type = 0;
    bool is_normalized = false;
};

template <class Stored>
std::vector<double> read_as(const tinygltf::Model& model, const StoredNumbers& stored,
                            std::size_t count, std::size_t parts) {
    const tinygltf::BufferView& view = gltf_item(model.bufferViews, stored.view, "buffer view");
    const std::vector<unsigned char>& bytes = gltf_item(model.buffers, view.buffer, "buffer").data;
    const std::size_t size = parts * sizeof(Stored);
    const std::size_t stride = view.byteStride > 0 ? view.byteStride : size;
    if (view.byteOffset > bytes.size() || view.byteLength > bytes.size() - view.byteOffset ||
        stored.offset > view.byteLength ||
        (count > 0 && (count - 1) * stride + size > view.byteLength - stored.offset)) {
        throw InputError("has an accessor that runs past the end of buffer view " +
                         std::to_string(stored.view) + "; the file may have been cut short");
    }
    const bool scales = stored.is_normalized && std::is_integral_v<Stored>;
    std::vector<double> numbers(count * parts);
    for (std::size_t index = 0; index < numbers.size(); ++index) {
        const double number =
            load<Stored>(&bytes[view.byteOffset + stored.offset + index / parts * stride +
                                index % parts * sizeof(Stored)]);
        numbers[index] =
            scales ? std::max(number / std::numeric_limits<Stored>::max(), -1.0) : number;
    }
    return numbers;
}

std::vector<double> read_stored(const tinygltf::Model& model, const StoredNumbers& stored,
                                std::size_t count, std::size_t parts) {
    switch (stored.component_type) {
        case TINYGLTF_COMPONENT_TYPE_BYTE: return read_as<std::int8_t>(model, stored, count, parts);
        case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE:
            return read_as<std::uint8_t>(model, stored, count, parts);
        case TINYGLTF_COMPONENT_TYPE_SHORT:
            return read_as<std::int16_t>(model, stored, count, parts);
        case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT:
            return read_as<std::uint16_t>(model, stored, count, parts);
        case TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT:
            return read_as<std::uint32_t>(model, stored, count, parts);
        case TINYGLTF_COMPONENT_TYPE_FLOAT: return read_as<float>(model, stored, count, parts);
        default:
            throw InputError("has an accessor of component type " +
                             std::to_string(stored.component_type) + ", which glTF does not allow");
    }
}

}  // namespace

std::vector<double> read_accessor(const tinygltf::Model& model, int index, std::size_t parts) {
    const tinygltf::Accessor& accessor = gltf_item(model.accessors, index, "accessor");
    const std::string name = "accessor " + std::to_string(index);
    if (tinygltf::GetNumComponentsInType(accessor.type) != static_cast<int>(parts)) {
        throw InputError(name + " has the wrong type for its use");
    }
    if (accessor.count > 3 * max_triangles) {
        throw InputError(name + " is too long: a level has at most " +
                         std::to_string(max_triangles) + " triangles");
    }
    std::vector<double> numbers = accessor.bufferView < 0
                                      ? std::vector<double>(accessor.count * parts)
                                      : read_stored(model,
                                                    {accessor.bufferView, accessor.byteOffset,
                                                     accessor.componentType, accessor.normalized},
                                                    accessor.count, parts);
    if (const auto& sparse = accessor.sparse; sparse.isSparse) {
        const std::size_t count = std::min<std::size_t>(sparse.count, accessor.count);
        const std::vector<double> places =
            read_stored(model,
                        {sparse.indices.bufferView, std::size_t(sparse.indices.byteOffset),
                         sparse.indices.componentType},
                        count, 1);
        const std::vector<double> values =
            read_stored(model,
                        {sparse.values.bufferView, std::size_t(sparse.values.byteOffset),
                         accessor.componentType, accessor.normalized},
                        count, parts);
        for (std::size_t nth = 0; nth < count; ++nth) {
            if (!(places[nth] >= 0 && places[nth] < static_cast<double>(accessor.count))) {
                throw InputError(name + " replaces an element that it does not have");
            }
            std::copy_n(&values[nth * parts], parts,
                        &numbers[static_cast<std::size_t>(places[nth]) * parts]);
        }
    }
    return numbers;
}

}  // namespace tactus::detail
