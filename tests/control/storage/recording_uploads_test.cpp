// Recordings on their way from a folder to the object store, and back.
#include <gtest/gtest.h>

#include <tactus/control/storage/objects/recording_uploads.hpp>

#include "support/fake_object_store.hpp"
#include "support/waiting.hpp"
#include "support/work_folder.hpp"

namespace tactus::detail {
namespace {

class UploadedRecordings : public testing::Test {
protected:
    static constexpr RecordingName name{{0xab}, 1, {0}};
    static constexpr const char* key = "recordings/v1/00000000000000ab/00000000000000ab-1-0.tactus";

    UploadedRecordings() { restart(); }

    void restart() {
        files.emplace(folder.path(), RecordingSettings{.are_uploaded = true});
        uploads.emplace(*files, store);
    }

    void send_all() {
        for (const Upload& upload : uploads->waiting()) {
            upload.send({});
        }
    }

    WorkFolder folder;
    FakeObjectStore fake;
    ObjectStore store{fake.settings()};
    StoredRecordings stored{store};
    std::optional<RecordingFolder> files;
    std::optional<RecordingUploads> uploads;
};

TEST_F(UploadedRecordings, GrowInAFewPartsAndEndAsOneObject) {
    std::string bytes = "title";
    files->begin(name, bytes);
    for (char block = 'A'; block < 'A' + 30; ++block) {
        files->append(name, {&block, 1});
        bytes += block;
        send_all();
    }
    EXPECT_TRUE(uploads->waiting().empty());
    EXPECT_EQ(stored.fetch(name), bytes);
    EXPECT_EQ(fake.downloads, 6);
    ASSERT_EQ(stored.list(name.match).size(), 1U);
    EXPECT_EQ(stored.list(name.match)[0].bytes, bytes.size());
    EXPECT_FALSE(stored.list(name.match)[0].is_whole);

    files->close(name.match);
    send_all();
    EXPECT_EQ(fake.objects(), (FakeObjectStore::Objects{{key, bytes}}));
    EXPECT_EQ(stored.fetch(name), bytes);
    EXPECT_EQ(stored.fetch({name.match, 2, {0}}), std::nullopt);
    EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST_F(UploadedRecordings, AreNotDoubledByAnAnswerThatIsLost) {
    files->begin(name, "a");
    send_all();
    files->append(name, "b");
    fake.loses_answers = true;
    EXPECT_THROW(send_all(), ObjectStoreError);
    fake.loses_answers = false;
    files->append(name, "c");
    send_all();
    EXPECT_EQ(stored.fetch(name), "abc");
}

TEST_F(UploadedRecordings, WaitThroughAnOutageAndARestartAtAnyAge) {
    files->begin(name, "a");
    send_all();
    files->append(name, "b");
    files->close(name.match);
    fake.refuse("");
    EXPECT_THROW(send_all(), ObjectStoreError);
    std::filesystem::last_write_time(files->path_of(name),
                                     std::filesystem::file_time_type::clock::now() - 1000h);
    restart();
    EXPECT_EQ(files->expire(), 0);
    fake.refuse({});
    send_all();
    EXPECT_EQ(fake.objects(), (FakeObjectStore::Objects{{key, "ab"}}));
}

TEST_F(UploadedRecordings, NeedNoRightToDelete) {
    fake.refuse("DELETE", 403);
    files->begin(name, "a");
    send_all();
    files->append(name, "b");
    files->close(name.match);
    send_all();
    EXPECT_TRUE(uploads->waiting().empty());
    EXPECT_EQ(stored.fetch(name), "ab");
}

TEST_F(UploadedRecordings, DoNotTakeALaterFileOfTheSameNameWithThem) {
    files->begin(name, "old");
    const RecordingFolder::File old = files->find(name).value();
    stored.put_whole(name, "old", {});
    files->begin(name, "newer");
    files->remove(old);
    send_all();
    EXPECT_EQ(stored.fetch(name), "newer");
}

TEST_F(UploadedRecordings, GoWhenFinishedOrHurriedAndPastFilesThatAreRefused) {
    fake.refuse("-9-");
    for (std::uint64_t match = 1; match <= 5; ++match) {
        files->begin({{match}, match < 5 ? 9U : 1U, {0}}, "finished");
        files->close({match});
    }
    files->begin(name, "growing");
    Uploader uploader("recordings", [&] { return uploads->waiting(); }, 1h, 2);
    ASSERT_TRUE(comes_true([&] { return files->files_of({5}).empty() && uploader.is_stuck(); }));
    EXPECT_EQ(stored.fetch({{5}, 1, {0}}), "finished");
    EXPECT_FALSE(uploader.is_caught_up());
    EXPECT_EQ(stored.fetch(name), std::nullopt);
    EXPECT_EQ(uploader.figures().bytes_waiting, 4 * 8 + 7U);

    fake.refuse({});
    uploader.hurry();
    ASSERT_TRUE(comes_true([&] { return uploader.is_caught_up(); }));
    EXPECT_EQ(stored.fetch(name), "growing");
    EXPECT_EQ(uploader.figures().bytes_waiting, 0U);
}

}  // namespace
}  // namespace tactus::detail
