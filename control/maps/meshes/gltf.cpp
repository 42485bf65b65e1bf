// glTF 2.0 and GLB, through TinyGLTF. Only the default scene's geometry is taken.
#include <numeric>

#include <nlohmann/json.hpp>

#include <tactus/control/maps/meshes/gltf_accessors.hpp>
#include <tactus/control/maps/meshes/model.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/control/support/text_file.hpp>

namespace tactus::detail {
namespace {

constexpr int deepest_gltf_json = 100;
constexpr std::size_t glb_header_bytes = 20;
constexpr std::string_view instancing = "EXT_mesh_gpu_instancing";

bool can_take_extension(std::string_view name) {
    constexpr std::array without_geometry{"texture", "material",  "light",
                                          "audio",   "animation", "xmp"};
    return name == instancing || name == "KHR_mesh_quantization" || name == "KHR_node_visibility" ||
           name == "GODOT_single_root" ||
           std::ranges::any_of(without_geometry, [&](const char* word) {
               return name.find(word) != std::string_view::npos;
           });
}

/// The library would fail on these with no word of why, or not survive them.
void check_gltf_json(std::string_view text) {
    const auto limit_depth = [](int depth, nlohmann::json::parse_event_t, const nlohmann::json&) {
        return depth <= deepest_gltf_json ? depth <= 2
                                          : throw InputError("is nested too deeply to be glTF");
    };
    try {
        const nlohmann::json json = nlohmann::json::parse(text, limit_depth);
        if (const std::string version = json.at("asset").at("version");
            !version.starts_with("2.")) {
            throw InputError("is glTF " + excerpt(version) + "; export it as glTF 2.0");
        }
        for (const std::string name : json.value("extensionsRequired", nlohmann::json::array())) {
            if (!can_take_extension(name)) {
                throw InputError("needs the extension " + excerpt(name) +
                                 ", which Tactus cannot read; export it without that");
            }
        }
    } catch (const nlohmann::json::exception& error) {
        throw InputError("is not valid glTF: " + printable(error.what()).substr(0, 200));
    }
}

tinygltf::Model load_gltf(const std::filesystem::path& path) {
    std::string bytes = read_file(path, max_mesh_file_bytes);
    const bool is_binary = bytes.starts_with("glTF") && bytes.size() >= glb_header_bytes;
    if (is_binary && load<std::uint32_t>(&bytes[8]) > bytes.size()) {
        throw InputError("is shorter than its header says, so it has been cut short");
    }
    bytes = is_binary ? std::move(bytes) : decode_text(bytes, path.string());
    check_gltf_json(is_binary ? std::string_view(bytes).substr(glb_header_bytes,
                                                               load<std::uint32_t>(&bytes[12]))
                              : std::string_view(bytes));

    tinygltf::TinyGLTF loader;
    loader.SetImageLoader([](tinygltf::Image*, int, std::string*, std::string*, int, int,
                             const unsigned char*, int, void*) { return true; },
                          nullptr);
    const auto read_whole = [](std::vector<unsigned char>* out, std::string* problem,
                               const std::string& file, void*) {
        try {
            const std::string contents = read_file(file, max_mesh_file_bytes);
            out->assign(contents.begin(), contents.end());
            return true;
        } catch (const InputError& error) {
            *problem += error.what();
            return false;
        }
    };
    loader.SetFsCallbacks({[](const std::string& file, void*) {
                               std::error_code ignored;
                               return std::filesystem::is_regular_file(file, ignored);
                           },
                           [](const std::string& file, void*) { return file; }, read_whole, nullptr,
                           nullptr});
    tinygltf::Model model;
    std::string problem;
    std::string warnings;
    const auto size = static_cast<unsigned>(bytes.size());
    const std::string folder = std::filesystem::absolute(path).parent_path();
    if (!(is_binary ? loader.LoadBinaryFromMemory(&model, &problem, &warnings,
                                                  bytes_of(bytes).data(), size, folder)
                    : loader.LoadASCIIFromString(&model, &problem, &warnings, bytes.data(), size,
                                                 folder))) {
        throw InputError("cannot be read as glTF: " +
                         printable(problem.substr(0, problem.find('\n'))).substr(0, 200));
    }
    return model;
}

/// Each part is its default unless it has the right number of values.
Transform transform_of(std::span<const double> translation, std::span<const double> rotation,
                       std::span<const double> scale) {
    Transform made;
    if (rotation.size() == 4) {
        const Real3 axis{rotation[0], rotation[1], rotation[2]};
        const double twice = 2 / std::max(dot(axis, axis) + rotation[3] * rotation[3], 1e-30);
        for (Real3& way : made.axes) {
            const Real3 across = cross(axis, way) * twice;
            way = way + across * rotation[3] + cross(axis, across);
        }
    }
    for (int axis = 0; axis < 3; ++axis) {
        made.axes[axis] = made.axes[axis] * (scale.size() == 3 ? scale[axis] : 1);
        made.origin[axis] = translation.size() == 3 ? translation[axis] : 0;
    }
    return made;
}

Transform transform_of(const tinygltf::Node& node) {
    if (const std::vector<double>& m = node.matrix; m.size() == 16) {
        return {{{{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}}},
                {m[12], m[13], m[14]}};
    }
    return transform_of(node.translation, node.rotation, node.scale);
}

class GltfScene {
public:
    GltfScene(const tinygltf::Model& model, const Transform& root, ModelSink& sink)
        : model_(model), root_(root), sink_(sink), is_visited_(model.nodes.size()) {}

    void read() {
        const tinygltf::Scene& scene =
            gltf_item(model_.scenes, std::max(model_.defaultScene, 0), "scene");
        add_children(scene.nodes, root_, {});
        while (!waiting_.empty()) {
            const Waiting next = waiting_.back();
            waiting_.pop_back();
            visit(next);
        }
        // All is counted first, so that a small file of many instances is refused before it is
        // unpacked.
        std::size_t triangles = 0;
        for (const Placed& placed : placed_) {
            sink_.expect_triangles(triangles +=
                                   placed.corners->size() / 3 * placed.instances.size());
        }
        for (const auto& [name, corners, instances] : placed_) {
            for (const Transform& instance : instances) {
                sink_.add_triangles(*name, *corners, instance);
            }
        }
    }

private:
    struct Waiting {
        int node = 0;
        Transform parent;
        ModelSink::Standing above;
    };

    struct Placed {
        const std::string* name;
        const std::vector<Real3>* corners;
        std::vector<Transform> instances;
    };

    void add_children(const std::vector<int>& nodes, const Transform& parent,
                      ModelSink::Standing above) {
        for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
            waiting_.push_back({*node, parent, above});
        }
    }

    void visit(const Waiting& waiting) {
        const tinygltf::Node& node = gltf_item(model_.nodes, waiting.node, "node");
        if (is_visited_[waiting.node]) {
            throw InputError("has node " + std::to_string(waiting.node) +
                             " under two parents or under itself, which glTF does not allow");
        }
        is_visited_[waiting.node] = true;
        const ModelSink::Standing standing = sink_.standing_of(node.name, waiting.above);
        const Transform transform = waiting.parent * transform_of(node);
        add_children(node.children, transform, standing);
        if (node.mesh >= 0 && sink_.takes(standing)) {
            // A skinned mesh is where its bones put it, which at rest is where it was modelled.
            placed_.push_back({&node.name, &corners_of(node.mesh),
                               instances_of(node, node.skin >= 0 ? root_ : transform)});
        } else if (node.mesh < 0 && node.camera < 0 && !standing.is_excluded &&
                   !node.extensions.contains("KHR_lights_punctual")) {
            sink_.add_empty(node.name, transform);
        }
    }

    std::vector<Transform> instances_of(const tinygltf::Node& node, const Transform& transform) {
        const auto extension = node.extensions.find(std::string(instancing));
        if (extension == node.extensions.end() || !extension->second.Has("attributes")) {
            return {transform};
        }
        const tinygltf::Value& attributes = extension->second.Get("attributes");
        const auto numbers_of = [&](const char* name, std::size_t parts) {
            return attributes.Has(name)
                       ? read_accessor(model_, attributes.Get(name).GetNumberAsInt(), parts)
                       : std::vector<double>{};
        };
        const std::array all{numbers_of("TRANSLATION", 3), numbers_of("ROTATION", 4),
                             numbers_of("SCALE", 3)};
        const std::size_t count =
            std::max({all[0].size() / 3, all[1].size() / 4, all[2].size() / 3});
        sink_.expect_triangles(instance_count_ += count);
        std::vector<Transform> instances;
        for (std::size_t index = 0; index < count; ++index) {
            const auto part = [&](int which, std::size_t parts) {
                return (index + 1) * parts <= all[which].size()
                           ? std::span(all[which]).subspan(index * parts, parts)
                           : std::span<const double>{};
            };
            instances.push_back(transform * transform_of(part(0, 3), part(1, 4), part(2, 3)));
        }
        return instances;
    }

    const std::vector<Real3>& corners_of(int mesh) {
        const auto [known, is_new] = meshes_.try_emplace(mesh);
        if (is_new) {
            for (const tinygltf::Primitive& primitive :
                 gltf_item(model_.meshes, mesh, "mesh").primitives) {
                add_corners(primitive, known->second);
            }
        }
        return known->second;
    }

    /// Points and lines stop nothing, and are left out.
    void add_corners(const tinygltf::Primitive& primitive, std::vector<Real3>& corners) {
        const auto positions = primitive.attributes.find("POSITION");
        if (primitive.mode < TINYGLTF_MODE_TRIANGLES || positions == primitive.attributes.end()) {
            return;
        }
        const std::vector<double> numbers = read_accessor(model_, positions->second, 3);
        const std::size_t vertices = numbers.size() / 3;
        std::vector<double> order(vertices);
        std::iota(order.begin(), order.end(), 0);
        order = primitive.indices >= 0 ? read_accessor(model_, primitive.indices, 1) : order;
        const auto add = [&](std::initializer_list<std::size_t> places) {
            sink_.expect_triangles(++triangle_count_);
            for (const std::size_t place : places) {
                if (!(order[place] >= 0 && order[place] < static_cast<double>(vertices))) {
                    throw InputError("has a triangle with a vertex that does not exist");
                }
                const double* xyz = &numbers[3 * static_cast<std::size_t>(order[place])];
                corners.push_back({xyz[0], xyz[1], xyz[2]});
            }
        };
        for (std::size_t last = 2; last < order.size(); ++last) {
            if (primitive.mode == TINYGLTF_MODE_TRIANGLE_FAN) {
                add({0, last - 1, last});
            } else if (primitive.mode == TINYGLTF_MODE_TRIANGLE_STRIP) {
                add({last - 2, last - 1 + last % 2, last - last % 2});
            } else if (last % 3 == 2) {
                add({last - 2, last - 1, last});
            }
        }
    }

    const tinygltf::Model& model_;
    const Transform& root_;
    ModelSink& sink_;
    std::vector<bool> is_visited_;
    std::vector<Waiting> waiting_;
    std::map<int, std::vector<Real3>> meshes_;
    std::vector<Placed> placed_;
    std::size_t triangle_count_ = 0;  ///< In `meshes_`.
    std::size_t instance_count_ = 0;
};

}  // namespace

void read_gltf(const std::filesystem::path& path, const Transform& transform, ModelSink& sink) {
    const tinygltf::Model model = load_gltf(path);
    GltfScene(model, transform, sink).read();
}

}  // namespace tactus::detail
