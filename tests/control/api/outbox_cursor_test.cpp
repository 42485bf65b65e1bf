// Cursors of the outbox and ids of webhooks, through restores, retention and retries.
#include <mutex>

#include <nlohmann/json.hpp>

#include <tactus/control/api/history_routes.hpp>
#include <tactus/control/http/server.hpp>
#include <tactus/control/storage/history/maintenance.hpp>
#include <tactus/control/storage/history/retention.hpp>
#include <tactus/control/storage/history/webhook.hpp>
#include <tactus/net/io/address_text.hpp>

#include "control/storage/fixture.hpp"

namespace tactus::detail {
namespace {

class OutboxPasts : public HistoryOnBoth {
protected:
    struct Poll {
        Keys keys;
        std::string next;
        std::string expired;
    };

    OutboxPasts() { store.create(arena_match()); }

    /// The same number always gives the same message.
    void post(std::initializer_list<int> sequences) {
        for (const int sequence : sequences) {
            HistoryBatch batch = with_loot(hits(1, 1), sequence);
            batch.messages[0].time = WallTime{sequence * 1h};
            write(batch);
        }
    }

    Poll poll(const std::string& after, int limit = 100) {
        HttpResponse response =
            serve_outbox(store, {.query = {{"after", after}, {"limit", std::to_string(limit)}}});
        const auto body = nlohmann::json::parse(response.body);
        Poll page{{}, body.at("next"), response.headers["Tactus-Expired-Messages"]};
        for (const auto& message : body.at("messages")) {
            page.keys.push_back(message.at("key").get<std::string>().substr(17));
        }
        return page;
    }

    bool is_refused(const std::string& after) {
        try {
            poll(after);
            return false;
        } catch (const HttpError& error) {
            return error.status() == 409 && mentions(error.detail(), "another past") &&
                   mentions(error.detail(), "without \"after\"");
        }
    }

    void back_up() {
        store.connections().borrow()->run_script(
            "CREATE TABLE old_state AS SELECT * FROM outbox_state");
    }

    void restore() {
        store.connections().borrow()->run_script(
            "DELETE FROM outbox WHERE position > (SELECT last_position FROM old_state);"
            "DELETE FROM outbox_state; INSERT INTO outbox_state SELECT * FROM old_state");
    }
};

INSTANTIATE_TEST_SUITE_P(Databases, OutboxPasts, testing::Values("sqlite", "postgres"),
                         [](const auto& given) { return given.param; });

TEST_P(OutboxPasts, ACursorFromAfterABackupIsRefusedHoweverTheOutboxGrows) {
    post({1});
    const std::string shared = poll("").next;
    back_up();
    post({2, 3});
    const std::string lost = poll(shared).next;
    restore();
    EXPECT_TRUE(is_refused(lost));
    EXPECT_TRUE(is_refused("3"));

    // The very message that the cursor names comes back to its place, behind another.
    post({4, 3, 5});
    EXPECT_EQ(poll(shared).keys, (Keys{"4", "3", "5"}));
    EXPECT_TRUE(is_refused(lost));
    expire_history(store, WallTime{4h + 1s}, false);
    EXPECT_TRUE(is_refused(lost));
}

TEST_P(OutboxPasts, ABarePositionWorksAndIsAnsweredWithACursorThatCanBeChecked) {
    EXPECT_EQ(poll("0").next, "0");
    post({1, 2, 3});
    EXPECT_TRUE(is_refused("1")) << "this database has given out no position yet";
    store.deliveries(0, 1);
    const Poll page = poll("1", 1);
    EXPECT_EQ(page.keys, Keys{"2"});
    EXPECT_EQ(poll("3").next, poll(page.next).next);
    EXPECT_LT(std::stoll(page.next), std::stoll(poll("3").next));

    // As release 0.1 leaves the rows that it numbers.
    store.connections().borrow()->run("UPDATE outbox SET stamp = NULL");
    EXPECT_EQ(poll(poll("", 2).next).keys, Keys{"3"});
}

TEST_P(OutboxPasts, RetentionFailsNoCursorAndSaysWhatItTook) {
    post({1, 2, 3, 4});
    const std::string behind = poll("", 1).next;
    const std::string abreast = poll("", 3).next;
    expire_history(store, WallTime{3h + 1s}, false);
    EXPECT_EQ(poll(abreast).keys, Keys{"4"});
    EXPECT_EQ(poll(abreast).expired, "");
    EXPECT_EQ(poll(behind).keys, Keys{"4"});
    EXPECT_EQ(poll(behind).expired, "2");
    EXPECT_EQ(poll("").expired, "");

    expire_history(store, WallTime{9h}, false);
    const Poll empty = poll(behind);
    EXPECT_EQ(empty.expired, "3");
    post({10});
    EXPECT_EQ(poll(empty.next).keys, Keys{"10"});
    EXPECT_EQ(poll(empty.next).expired, "");
}

TEST_P(OutboxPasts, AWebhooksRetryIsTheSameFromAnySenderAndItsIdIsNeverUsedAgain) {
    using Post = std::pair<std::string, std::string>;
    std::mutex mutex;
    std::vector<Post> posts;
    std::atomic<int> status = 500;
    const HttpServer server(Address::ipv4({127, 0, 0, 1}, 0), 1, [&](const HttpRequest& request) {
        const std::scoped_lock lock(mutex);
        posts.emplace_back(request.headers.at("webhook-id"), request.body);
        return HttpResponse{status};
    });
    const auto send_until = [&](const auto& is_done) {
        const HistoryMaintenance sender(store, {.retention = 0s},
                                        {.url = "http://" + to_string(server.address()),
                                         .secret = "a secret that is long enough",
                                         .first_retry = 1h});
        EXPECT_TRUE(comes_true([&] { return is_done(sender.figures()); }));
        const std::scoped_lock lock(mutex);
        return std::exchange(posts, {});
    };
    back_up();
    post({1});
    const auto failed = send_until([](const auto& done) { return done.webhook_failures == 1; });
    post({2});
    status = 200;
    const auto taken = send_until([](const auto& done) { return done.webhook_deliveries == 2; });
    ASSERT_EQ(taken.size(), 2U);
    EXPECT_EQ(taken[0], failed.at(0));

    restore();
    post({3});
    const auto later = send_until([](const auto& done) { return done.webhook_deliveries == 1; });
    EXPECT_NE(later.at(0).first, taken[0].first);
}

TEST(Webhook, ASecretWithoutItsPrefixSignsBothAsItIsAndDecoded) {
    const auto sign = [](std::string_view secret) {
        return webhook_signature(secret, "msg_p5jXN8AQM9LWM0D4loKWxJek", 1614265330,
                                 R"({"test": 2432232314})");
    };
    // The second secret stands for the bytes of the first.
    EXPECT_EQ(sign("MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"),
              sign("whsec_TWZLUTlyOEdLWXFyVHdqVVBEOElMUFpJbzJMYUxhU3c=") +
                  " v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=");
    EXPECT_EQ(sign("a secret that is not base64").find(' '), std::string::npos);
}

}  // namespace
}  // namespace tactus::detail
