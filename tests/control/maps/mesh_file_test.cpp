#include <nlohmann/json.hpp>

#include "mesh_files.hpp"

namespace tactus::detail {
namespace {

class MeshFiles : public testing::Test {
protected:
    MeshFiles() {
        // A square on the ground, facing up when read as a strip.
        const std::array<float, 12> corners{0, 0, 0, 0, 0, 1, 1, 0, 0, 1, 0, 1};
        folder.write("square data.bin",
                     {reinterpret_cast<const char*>(corners.data()), sizeof corners});
    }

    Level read_gltf_with(const std::string& keys = "") const {
        folder.write("level.gltf", gltf.dump());
        return mesh_from(folder.path(), "level.gltf", keys);
    }

    Level read_obj_with(std::string_view text, const std::string& keys = "") const {
        folder.write("level.OBJ", text);
        return mesh_from(folder.path(), "level.OBJ", keys);
    }

    static void expect_refusal(const std::function<void()>& read, const std::string& cause) {
        try {
            read();
            ADD_FAILURE() << "it was not refused for: " << cause;
        } catch (const InputError& error) {
            EXPECT_NE(std::string(error.what()).find(cause), std::string::npos) << error.what();
        }
    }

    WorkFolder folder;
    nlohmann::json gltf = R"({
        "asset": {"version": "2.0"}, "scene": 1, "scenes": [{"nodes": []}, {"nodes": [0, 3]}],
        "nodes": [
            {"name": "yard", "translation": [10, 0, 0], "rotation": [0, 0.70710678, 0, 0.70710678], "children": [1, 2]},
            {"name": "floor", "mesh": 0, "scale": [2, 1, 3]},
            {"name": "spawn.001", "translation": [0, 1, 4]},
            {"name": "mirrored", "mesh": 0, "matrix": [-1,0,0,0, 0,1,0,0, 0,0,1,0, 0,5,0,1]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 5}, {"attributes": {"POSITION": 0}, "mode": 1}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 48}],
        "buffers": [{"uri": "square%20data.bin", "byteLength": 48}],
        "images": [{"uri": "missing.png"}]})"_json;
};

TEST_F(MeshFiles, NodesArePlacedInstancedAndMirroredWithTheirFacesStillUp) {
    const Level level = read_gltf_with();
    ASSERT_EQ(level.triangles().size(), 4U);
    EXPECT_EQ(level.bounds(), (Box{{-1, 0, -2}, {13, 5, 1}}));
    for (const Triangle& triangle : level.triangles()) {
        EXPECT_EQ(normal_of(triangle), (Vec3{0, 1, 0}));
    }
    EXPECT_TRUE(level.markers().empty());
}

TEST_F(MeshFiles, EmptiesBecomeMarkersAndTheMapPlacesItAll) {
    const Level level =
        read_gltf_with(", markers = ['spawn'], scale = 2, yaw = 90, at = [0, 0, 100]");
    ASSERT_EQ(level.markers("spawn").size(), 1U);
    const Marker& spawn = level.markers()[0];
    EXPECT_EQ(spawn.name, "spawn.001");
    EXPECT_TRUE(is_within(spawn.position, {0, 2, 72}, 0.001));
    EXPECT_GT(abs(spawn.yaw.to_degrees()), 179);
}

TEST_F(MeshFiles, NodesAreChosenByNameWithAllBelowThem) {
    EXPECT_EQ(read_gltf_with(", exclude = ['ya*']").bounds().min.y, 5);
    EXPECT_EQ(read_gltf_with(", include = ['yard']").bounds().max.y, 0);
    expect_refusal([&] { read_gltf_with(", exclude = ['yrad']"); },
                   "nothing in the file matches \"yrad\"");
}

TEST_F(MeshFiles, GpuInstancesAreEachTaken) {
    gltf["nodes"][3]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]["TRANSLATION"] = 0;
    EXPECT_EQ(read_gltf_with().triangles().size(), 10U);
}

TEST_F(MeshFiles, WhatCannotBeReadIsRefusedByName) {
    const nlohmann::json sound = gltf;
    for (const auto& [pointer, value, cause] :
         std::vector<std::tuple<std::string, nlohmann::json, std::string>>{
             {"/extensionsRequired/0", "KHR_draco_mesh_compression", "KHR_draco_mesh_compression"},
             {"/asset/version", "1.0", "export it as glTF 2.0"},
             {"/buffers/0/uri", "gone.bin", "gone.bin"},
             {"/accessors/0/count", 5, "runs past the end"},
             {"/accessors/0/count", 2'000'000'000, "at most 4000000 triangles"},
             {"/nodes/1/children/0", 0, "under itself"},
             {"/nodes/1/mesh", 7, "mesh 7"},
             {"/nodes/1/scale/0", 1e6, "\"floor\" has a point at"}}) {
        gltf = sound;
        gltf[nlohmann::json::json_pointer(pointer)] = value;
        expect_refusal([&] { read_gltf_with(); }, cause);
    }
    folder.write("deep.gltf", std::string(100'000, '['));
    expect_refusal([&] { mesh_from(folder.path(), "deep.gltf"); }, "nested too deeply");
    expect_refusal([&] { mesh_from(folder.path(), "level.fbx"); }, "not a .gltf, .glb or .obj");
    expect_refusal([&] { mesh_from(folder.path(), "absent.glb"); }, "absent.glb");
    expect_refusal([&] { read_obj_with("v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 3\nf 1 2 9\n"); },
                   "vertex that does not exist");
    expect_refusal([&] { read_obj_with("v 0 0 0\n"); }, "gives no triangles");
}

TEST_F(MeshFiles, AnObjWorksHoweverItWasSavedAndItsConcavePolygonsKeepTheirShape) {
    const std::vector<std::string> lines{
        "v 0 0 0", "mtllib gone.mtl", "v 0 0 4",       "v 4 0 4", "v 4 0 3", "v 1 0 3",
        "v 1 0 0", "o floor",         "f 5 6 1 2 3 4", "o roof",  "v 0 9 0", "f -1 -2 -3"};
    for (const std::string ending : {"\n", "\r\n", "\r"}) {
        std::string text = "\xEF\xBB\xBF";
        for (const std::string& line : lines) {
            text += line + ending;
        }
        const Level level = read_obj_with(text, ", exclude = ['roof']");
        EXPECT_EQ(level.triangles().size(), 4U);
        EXPECT_TRUE(level.raycast({{0.5, 1, 1}, {0, -1, 0}, 2}));
        EXPECT_FALSE(level.raycast({{2, 1, 2.5}, {0, -1, 0}, 2}));
    }
}

TEST_F(MeshFiles, AnObjMayContinueALineOrCommentOnItButItsNumbersMustBeNumbers) {
    const std::string corners = "v +0 0 0 # origin\nv 0 0 \\\n 4e0 1 1 1\n";
    EXPECT_EQ(read_obj_with(corners + "v 4 0 0\nf 1 \\\n2 3 # floor").bounds().max,
              (Vec3{4, 0, 4}));
    for (const std::string vertex : {"v 1,5 0 0", "v 4 0 nan", "v 4 0"}) {
        expect_refusal([&] { read_obj_with(corners + vertex + "\nf 1 2 3"); }, "line 4");
    }
}

class NavMeshes : public MeshFiles {
protected:
    /// A long wall with its one gap far to the side, and a pen with no way in.
    Level maze(const std::string& keys = "") const {
        return level_from(folder.path(), R"(
            level.solids = [{ min = [-40, -1, -40], max = [40, 0, 40] }, { min = [0, 0, -40], max = [1, 3, 30] },
                            { min = [20, 0, -30], max = [30, 2, -20] }]
            [navmesh]
            enabled = true
            cell_m = 0.3
        )" + keys);
    }
};

TEST_F(NavMeshes, APathGoesRoundAWallAcrossTilesAndIsNearlyTheShortest) {
    const Level level = maze();
    int work = 0;
    Vec3 here{-20, 0, -20};
    const Path path = level.navmesh().find_path(here, {15, 0, -35}, work);
    EXPECT_TRUE(path.reaches_goal);
    Fixed walked;
    for (const Vec3 corner : path.corners) {
        EXPECT_FALSE(level.sweep(Capsule::sphere(here + Vec3{0, 1, 0}, 0.2), corner - here));
        walked += length(corner - std::exchange(here, corner));
    }
    EXPECT_TRUE(is_within(here, {15, 0, -35}, 0.3));
    EXPECT_NEAR(walked.to_double(), 125, 6);
    EXPECT_LE(work, max_search_polygons + 1);
    EXPECT_FALSE(level.navmesh().find_path({15, 0, -35}, {25, 2, -25}, work).reaches_goal);
    EXPECT_TRUE(level.navmesh().find_path({500, 0, 0}, {}, work).corners.empty());
}

TEST_F(NavMeshes, SurfacesTooFarAboveOneAnotherAreRefusedUnlessOneIsLeftOut) {
    const std::string pit = R"(
        level.solids = [{ min = [-9, -1, -9], max = [9, 0, 9] }, { min = [-9, -901, -9], max = [9, -900, 9] }]
        navmesh.enabled = true
    )";
    expect_refusal([&] { level_from(folder.path(), pit); }, "800 m");
    const Level level =
        level_from(folder.path(), pit + "navmesh.min = [-9, -5, -9]\nnavmesh.max = [9, 5, 9]");
    int work = 0;
    EXPECT_TRUE(level.navmesh().find_path({-5, 0, 0}, {5, 0, 0}, work).reaches_goal);
}

TEST_F(NavMeshes, AreKeptInAFileUntilTheLevelOrTheSettingsChange) {
    const std::size_t polygons = maze("file = 'kept'").navmesh().polygons().size();
    const std::string kept = folder.read("kept");
    const auto written_at = std::filesystem::last_write_time(folder.path() / "kept");
    EXPECT_EQ(maze("file = 'kept'").navmesh().polygons().size(), polygons);
    EXPECT_EQ(std::filesystem::last_write_time(folder.path() / "kept"), written_at);
    folder.write("kept", kept.substr(0, kept.size() / 2));
    maze("file = 'kept'");
    EXPECT_EQ(folder.read("kept"), kept);
    maze("file = 'kept'\nradius_m = 2");
    EXPECT_NE(folder.read("kept"), kept);
    expect_refusal([&] { maze("file = 'square data.bin'"); }, "will not be replaced");
}

}  // namespace
}  // namespace tactus::detail
