// The client of an S3-compatible store, and its settings.
#include <gtest/gtest.h>

#include <tactus/control/storage/objects/object_store.hpp>

#include "control/failure.hpp"
#include "support/fake_object_store.hpp"

namespace tactus::detail {

TEST(ObjectStores, KeepListAndRemoveObjectsUnderTheirPrefix) {
    FakeObjectStore fake;
    StorageSettings settings = fake.settings();
    settings.prefix = "our games/";
    ObjectStore store(settings);
    const std::string bytes("a\0\xff", 3);
    for (const char* key : {"b", "a=1/4", "a=1/3", "a=1/2", "a=1/1", "a=1/0"}) {
        store.put(key, bytes, "text/plain");
    }
    const HttpRequest put = fake.last_request();
    EXPECT_EQ(put.path, "/bucket/our%20games/a%3D1/0");
    EXPECT_TRUE(mentions(put.headers.at("authorization"),
                         "/us-east-1/s3/aws4_request, SignedHeaders=content-type;host;"
                         "x-amz-content-sha256;x-amz-date;x-amz-security-token,"));

    store.remove("a=1/2");
    EXPECT_EQ(store.get("a=1/2"), std::nullopt);
    EXPECT_EQ(store.get("b"), bytes);
    const std::vector<StoredObject> listed = store.list_all("a=1/");
    ASSERT_EQ(listed.size(), 4U);
    EXPECT_EQ(listed[3].key, "a=1/4");
    EXPECT_EQ(listed[3].bytes, 3U);
}

TEST(ObjectStores, NameTheCauseOfEachFailure) {
    FakeObjectStore fake;
    StorageSettings settings = fake.settings();
    const auto get = [&] {
        return failure_of<ObjectStoreError>([&] { ObjectStore(settings).get("a"); });
    };
    settings.bucket = "other";
    EXPECT_TRUE(mentions(get(), "/other answered 404, NoSuchBucket"));

    int port = 0;
    const Descriptor closed = reserve_port(port);
    settings.endpoint = "http://127.0.0.1:" + std::to_string(port);
    EXPECT_TRUE(mentions(get(), "gave no answer: Connection refused"));

    settings.credentials.secret += '\n';
    EXPECT_TRUE(mentions(failure_of([&] { ObjectStore{settings}; }), "line break"));
    settings.credentials = {};
    EXPECT_TRUE(mentions(failure_of([&] { ObjectStore{settings}; }), "needs AWS_ACCESS_KEY_ID"));
}

TEST(ObjectStores, AreNotTakenForAServerThatAgreesToAnything) {
    const HttpServer other(any_loopback_port, 1, [](const HttpRequest&) {
        return HttpResponse{200, "text/html", "<html/>"};
    });
    ObjectStore store({.endpoint = other.url(), .bucket = "b", .credentials = {"id", "secret"}});
    EXPECT_TRUE(mentions(failure_of<ObjectStoreError>([&] { store.put("a", "a", "text/plain"); }),
                         "is it an S3 endpoint?"));
    EXPECT_TRUE(mentions(failure_of<ObjectStoreError>([&] { store.list_all("a"); }),
                         "is it an S3 endpoint?"));
}

TEST(StorageTable, NamesTheBucketInThePathOrInTheHost) {
    const auto name_with = [](const std::string& line) {
        StorageSettings settings = read_storage_settings(
            ConfigTable::parse("endpoint = 'https://localhost:9/'\nbucket = 'b'\n" + line, "s"));
        settings.credentials = {"id", "secret"};
        return ObjectStore(settings).name() + " " + settings.prefix;
    };
    EXPECT_EQ(name_with("prefix = 'a/b'"), "https://localhost:9/b a/b/");
    EXPECT_EQ(name_with("path_style = false"), "https://b.localhost:9 ");
}

TEST(StorageTable, EachMistakeIsExplained) {
    const std::string endpoint = "endpoint = 'http://127.0.0.1:9'\n";
    const std::string both = endpoint + "bucket = 'b'\n";
    const std::map<std::string, std::string> mistakes{
        {"bucket = 'b'", "endpoint: there is no default"},
        {"events = true", "endpoint: there is no default"},
        {"endpoint = 's3://b'", "does not start with http://"},
        {"endpoint = 'http://id:sesame@127.0.0.1:9'", "AWS_ACCESS_KEY_ID"},
        {"endpoint = 'http://127.0.0.1:9/b'", "endpoint: remove the path"},
        {endpoint, "bucket: give"},
        {endpoint + "bucket = 'b/c'", "bucket: give"},
        {both + "region = 'eu:west'", "region: give"},
        {both + "prefix = 'a/../b'", "prefix: give"},
        {both + "prefix = '/a'", "prefix: give"},
        {both + "path_style = false", "path_style: must be true"},
        {both + "upload_s = 0", "upload_s: "}};
    for (const auto& mistake : mistakes) {
        const std::string message =
            failure_of([&] { read_storage_settings(ConfigTable::parse(mistake.first, "s")); });
        EXPECT_TRUE(mentions(message, mistake.second));
        EXPECT_FALSE(mentions(message, "sesame"));
    }
}

}  // namespace tactus::detail
