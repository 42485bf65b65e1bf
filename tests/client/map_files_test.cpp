// Maps on a client's disk.
#include <tactus/client/folder_map_store.hpp>
#include <tactus/core/hash.hpp>

#include "support/trial_match.hpp"
#include "support/waiting.hpp"
#include "support/work_folder.hpp"

namespace trial {
namespace {

namespace fs = std::filesystem;
using Blob = std::vector<std::uint8_t>;

class MapFolders : public testing::Test {
protected:
    static Blob blob(std::uint8_t fill, std::size_t size = 1000) { return Blob(size, fill); }
    static std::string in(const std::string& place, Bytes map) {
        return place + "/" + map_file_name(hash_bytes(map));
    }

    MapFiles open() const {
        return MapFiles(
            {folder.path() / "shipped", folder.path() / "cache", cache_bytes, 256 << 20});
    }

    /// Each as a run of the game of its own.
    void save(const Blob& map) const { open().save(hash_bytes(map), map); }
    bool has(const Blob& map) const { return open().load(hash_bytes(map)) == map; }

    bool exists(const std::string& name) const { return fs::exists(folder.path() / name); }
    void age(const std::string& name, Duration by) const {
        fs::last_write_time(folder.path() / name, fs::file_time_type::clock::now() - by);
    }

    /// The chunks that a new client is sent before it plays.
    int chunks_to_join(TrialMatch& match) const {
        int chunks = 0;
        match.rig.network().tap = [&, client = match.rig.players()](const Packet& packet) {
            chunks += packet.client == client && packet.bytes.size() > chunk_bytes ? 1 : 0;
            return true;
        };
        ClientConfig config({.shipped_maps_folder = folder.path() / "shipped",
                             .map_cache_folder = folder.path() / "cache"});
        const auto store = std::make_shared<FolderMapStore>(config);
        config.map_store = store;
        match.join(20ms, config);
        match.rig.network().tap = {};
        return chunks;
    }

    static std::string large_level() {
        std::string level = "[level]\nsolids = [";
        for (int index = 0; index < 200; ++index) {
            level += "{min = [0, -900, 0], max = [1, -" + std::to_string(600 + index) + ", 1]},";
        }
        return level + "]";
    }

    WorkFolder folder;
    std::uint64_t cache_bytes = 3000;
};

TEST_F(MapFolders, AMapOf256MegabytesOutlastsTheProcess) {
    cache_bytes = 1 << 30;
    Blob map(256 << 20);
    map.back() = 7;
    EXPECT_FALSE(has(map));
    save(map);
    EXPECT_TRUE(has(map));
}

TEST_F(MapFolders, TheMapUnusedForLongestMakesRoomAndOtherFilesAreLeftAlone) {
    folder.write("cache/savegame.tactusmap", std::string(5000, 'x'));
    age("cache/savegame.tactusmap", 9h);
    for (const std::uint8_t fill : {1, 2, 3}) {
        save(blob(fill));
        age(in("cache", blob(fill)), 5h - fill * 1h);
    }
    ASSERT_TRUE(has(blob(1)));
    save(blob(4));
    EXPECT_FALSE(has(blob(2)));
    EXPECT_TRUE(has(blob(1)) && has(blob(3)) && has(blob(4)));
    EXPECT_TRUE(exists("cache/savegame.tactusmap"));
}

TEST_F(MapFolders, OneLargerThanTheCacheEvictsNothing) {
    save(blob(1));
    MapFiles files = open();
    files.save(hash_bytes(blob(2, 3001)), blob(2, 3001));
    EXPECT_EQ(files.problem(),
              "a map of 3001 bytes is not kept, since the cache may hold only 3000");
    EXPECT_TRUE(has(blob(1)));
}

TEST_F(MapFolders, ADamagedFileIsNamedAndRemovedUnlessItWasShipped) {
    const Blob map = blob(1);
    for (const Blob& damaged : {blob(1, 999), blob(2), Blob{}}) {
        folder.write(in("cache", map), text_of(damaged));
        folder.write(in("shipped", map), text_of(damaged));
        MapFiles files = open();
        EXPECT_TRUE(files.load(hash_bytes(map)).empty());
        EXPECT_TRUE(files.problem().ends_with(in("cache", map) + " is damaged or cut short"));
        EXPECT_FALSE(exists(in("cache", map)));
        EXPECT_TRUE(exists(in("shipped", map)));
    }
    save(map);
    EXPECT_TRUE(has(map)) << "the cache stands in for a damaged shipped map";
}

TEST_F(MapFolders, ADeadProcesssDraftIsSweptAndALiveOnesIsNot) {
    folder.write("cache/00000000000000aa.tactusdraft", "half");
    folder.write("cache/00000000000000bb.tactusdraft", "half");
    age("cache/00000000000000aa.tactusdraft", 1h);
    save(blob(1));
    EXPECT_FALSE(exists("cache/00000000000000aa.tactusdraft"));
    EXPECT_TRUE(exists("cache/00000000000000bb.tactusdraft"));
}

TEST_F(MapFolders, ACacheThatCannotBeWrittenSaysWhy) {
    folder.write("cache", "a file, not a folder");
    MapFiles files = open();
    files.save(hash_bytes(blob(1)), blob(1));
    ASSERT_TRUE(comes_true([&] { return !files.problem().empty(); }));
    EXPECT_TRUE(files.problem().ends_with("/cache: Not a directory")) << files.problem();
}

TEST_F(MapFolders, AClientDownloadsAMapOnceAndAgainIfItsFileIsDamaged) {
    TrialMatch match(large_level());
    const std::string file = in("cache", match.hosted.map->compiled());
    EXPECT_GE(chunks_to_join(match), 4);
    ASSERT_TRUE(comes_true([&] { return exists(file); }));
    EXPECT_EQ(chunks_to_join(match), 0);
    fs::resize_file(folder.path() / file, 2000);
    EXPECT_GE(chunks_to_join(match), 4);
}

TEST_F(MapFolders, AShippedMapIsNeitherDownloadedNorCopied) {
    TrialMatch match(large_level());
    folder.write(in("shipped", match.hosted.map->compiled()),
                 text_of(match.hosted.map->compiled()));
    EXPECT_EQ(chunks_to_join(match), 0);
    EXPECT_FALSE(exists("cache"));
}

}  // namespace
}  // namespace trial
