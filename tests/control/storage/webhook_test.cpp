#include <mutex>

#include <nlohmann/json.hpp>

#include <tactus/control/http/server.hpp>
#include <tactus/control/storage/history/maintenance.hpp>
#include <tactus/control/storage/history/webhook.hpp>
#include <tactus/net/io/address_text.hpp>

#include "control/storage/fixture.hpp"

namespace tactus::detail {
namespace {

const std::string webhook_secret = "a secret that is long enough";

/// A studio's backend, which checks each signature.
class Receiver {
public:
    WebhookSettings settings() const {
        return {.url = "http://" + to_string(server_.address()) + "/hook",
                .secret = webhook_secret,
                .timeout = 60s,
                .first_retry = 1ms,
                .longest_retry = 4ms};
    }

    Keys keys() {
        const std::scoped_lock lock(mutex_);
        return keys_;
    }

    std::atomic<int> status = 200;

private:
    HttpResponse take(const HttpRequest& request) {
        EXPECT_EQ(
            request.headers.at("webhook-signature"),
            webhook_signature(webhook_secret, request.headers.at("webhook-id"),
                              std::stoll(request.headers.at("webhook-timestamp")), request.body));
        const int answer = status;
        const std::scoped_lock lock(mutex_);
        const nlohmann::json body = nlohmann::json::parse(request.body);
        for (const nlohmann::json& message : body["messages"]) {
            if (answer == 200) {
                keys_.push_back(message["key"].get<std::string>().substr(17));
            }
        }
        return {answer, "text/plain", "", {{"Location", "/elsewhere"}}};
    }

    std::mutex mutex_;
    Keys keys_;
    HttpServer server_{Address::ipv4({127, 0, 0, 1}, 0), 1,
                       [this](const HttpRequest& request) { return take(request); }};
};

}  // namespace

TEST(Webhook, TheSignatureIsThatOfStandardWebhooks) {
    EXPECT_EQ(
        webhook_signature("whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw", "msg_p5jXN8AQM9LWM0D4loKWxJek",
                          1614265330, R"({"test": 2432232314})"),
        "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=");
}

TEST(Webhook, AReceiverThatComparesTheWholeHeaderWithTheRawKeysSignatureIsServed) {
    std::atomic<int> refusals = 0;
    const HttpServer receiver(Address::ipv4({127, 0, 0, 1}, 0), 1, [&](const HttpRequest& request) {
        // The same key as 32 letters "a".
        const bool is_right =
            request.headers.at("webhook-signature") ==
            webhook_signature("whsec_YWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWE=", "id",
                              std::stoll(request.headers.at("webhook-timestamp")), request.body);
        refusals += is_right ? 0 : 1;
        return HttpResponse{is_right ? 200 : 401};
    });
    WebhookClient client({"http://" + to_string(receiver.address()), std::string(32, 'a')});
    client.post("id", "{}", {});
    client.post("id", "[]", {});
    EXPECT_EQ(refusals, 1);
}

TEST(Webhook, BadSettingsAreNamed) {
    const auto failure = [](const WebhookSettings& settings) {
        return failure_of([&] { WebhookClient{settings}; });
    };
    EXPECT_TRUE(mentions(failure({"http://127.0.0.1/", ""}), "needs TACTUS_WEBHOOK_SECRET"));
    EXPECT_TRUE(mentions(failure({"http://127.0.0.1/", "whsec_!"}), "is not base64"));
    EXPECT_TRUE(mentions(failure({"127.0.0.1/hook", webhook_secret}), "webhook.url is malformed"));
    EXPECT_TRUE(mentions(failure({"https://127.0.0.1/", webhook_secret, "absent.pem"}),
                         "cannot read webhook.ca_file, absent.pem"));
}

TEST_P(HistoryOnBoth, SeveralSendersDeliverEverythingInOrderThroughFailures) {
    store.create(arena_match());
    HistoryBatch batch = with_result(hits(1, 1));
    for (int sequence = 1; sequence <= 250; ++sequence) {
        batch = with_loot(std::move(batch), sequence);
    }
    write(batch);
    Receiver receiver;
    receiver.status = 307;
    const HistoryMaintenance one(store, {}, receiver.settings());
    const HistoryMaintenance other(store, {}, receiver.settings());
    ASSERT_TRUE(comes_true(
        [&] { return one.figures().webhook_failures + other.figures().webhook_failures > 3; }));
    EXPECT_GT(one.figures().webhook_lag + other.figures().webhook_lag, 0s);
    receiver.status = 200;
    ASSERT_TRUE(comes_true([&] { return receiver.keys().size() >= 251; }));
    EXPECT_EQ(receiver.keys(), keys());
}

TEST_F(HistoryOnSqlite, ASenderGoesOnFromWhereADeadOneStopped) {
    store.create(arena_match());
    write(with_loot(with_loot(hits(1, 1), 1), 2));
    store.deliveries(0, 1);
    store.connections().borrow()->run(
        "UPDATE outbox_state SET webhook_position = 1, webhook_sender = 7, webhook_lease_ends = $1",
        {wall_time_now() + 100ms});
    Receiver receiver;
    const HistoryMaintenance maintenance(store, {}, receiver.settings());
    ASSERT_TRUE(comes_true([&] { return maintenance.figures().webhook_deliveries > 0; }));
    EXPECT_EQ(receiver.keys(), Keys{"2"});
}

TEST_F(HistoryOnSqlite, UpkeepAppliesTheRetentionSetting) {
    store.create(arena_match());
    write(with_result(hits(1, 1)));
    store.connections().borrow()->run("UPDATE matches SET created_at = $1, ended_at = $1",
                                      {wall_time_now() - 49h});
    const HistorySettings settings =
        read_history_settings(ConfigTable::parse("retention_days = 2", "server.toml"));
    const HistoryMaintenance maintenance(store, settings, {});
    EXPECT_TRUE(comes_true([&] { return maintenance.figures().rows_expired == 2; }));
    EXPECT_FALSE(store.find(first_match));
}

}  // namespace tactus::detail
