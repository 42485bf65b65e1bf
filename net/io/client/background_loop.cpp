#include <condition_variable>
#include <mutex>
#include <thread>

#include <tactus/net/io/client/background_loop.hpp>

namespace tactus::detail {
namespace {

class ThreadLoop final : public BackgroundLoop {
public:
    explicit ThreadLoop(std::function<Duration()> pass)
        : pass_(std::move(pass)), thread_([this] { run(); }) {}

    ~ThreadLoop() override {
        {
            const std::scoped_lock lock(mutex_);
            is_stopping_ = true;
        }
        stopping_.notify_one();
        thread_.join();
    }

private:
    void run() {
        for (bool is_last = false; !is_last;) {
            const Duration wait = pass_();
            std::unique_lock lock(mutex_);
            is_last = stopping_.wait_for(lock, wait, [this] { return is_stopping_; });
        }
    }

    std::function<Duration()> pass_;
    std::mutex mutex_;
    std::condition_variable stopping_;
    bool is_stopping_ = false;
    std::thread thread_;
};

}  // namespace

std::unique_ptr<BackgroundLoop> BackgroundLoop::start(std::function<Duration()> pass) {
    try {
        return std::make_unique<ThreadLoop>(std::move(pass));
    } catch (const std::system_error&) {
        return nullptr;
    }
}

}  // namespace tactus::detail
