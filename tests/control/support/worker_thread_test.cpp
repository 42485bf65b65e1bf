#include <set>

#include <gtest/gtest.h>

#include <tactus/control/support/worker_thread.hpp>

namespace tactus::detail {

TEST(WorkerThread, DoesEveryCallersWorkOnOneThread) {
    WorkerThread worker("test");
    std::set<std::thread::id> ran_on;
    {
        std::vector<std::jthread> callers(4);
        for (std::jthread& caller : callers) {
            caller = std::jthread([&] {
                for (int count = 0; count < 100; ++count) {
                    const std::unique_ptr<int> made = worker.run([&] {
                        ran_on.insert(std::this_thread::get_id());
                        return std::make_unique<int>(count);
                    });
                    EXPECT_EQ(*made, count);
                }
            });
        }
    }
    EXPECT_EQ(ran_on.size(), 1U);
}

TEST(WorkerThread, ThrowsToTheCallerAndGoesOn) {
    WorkerThread worker("test");
    EXPECT_THROW(worker.run([] { throw std::length_error("too long"); }), std::length_error);
    EXPECT_EQ(worker.run([] { return 7; }), 7);
}

}  // namespace tactus::detail
