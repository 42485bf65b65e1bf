#include <atomic>
#include <thread>

#include <tactus/net/io/client/name_lookup.hpp>
#include <tactus/net/io/socket_address.hpp>

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#include <netdb.h>
#endif

namespace tactus::detail {
namespace {

/// Each is probed, so an answer with more than this is cut short.
constexpr std::size_t max_addresses_of_a_name = 32;

NameLookup::Answer ask_resolver(const std::string& name) {
#ifdef _WIN32
    WSADATA details;
    WSAStartup(MAKEWORD(2, 2), &details);
#endif
    // Without AI_ADDRCONFIG, so that the answer still holds after the machine changes network.
    const addrinfo wanted{.ai_family = AF_UNSPEC, .ai_socktype = SOCK_DGRAM};
    addrinfo* found = nullptr;
    if (const int error = getaddrinfo(name.c_str(), nullptr, &wanted, &found); error != 0) {
#ifdef _WIN32
        return {.problem = std::system_category().message(error)};
#else
        return {.problem = gai_strerror(error)};
#endif
    }
    NameLookup::Answer answer;
    for (const addrinfo* item = found;
         item != nullptr && answer.addresses.size() < max_addresses_of_a_name;
         item = item->ai_next) {
        if (item->ai_family == AF_INET || item->ai_family == AF_INET6) {
            SocketAddress address;
            std::memcpy(address.data(), item->ai_addr, item->ai_addrlen);
            answer.addresses.push_back(address.address());
        }
    }
    freeaddrinfo(found);
    return answer;
}

/// An engine may unload the game's library as soon as its clients are destroyed, and an abandoned
/// thread would then return into unmapped code.
void keep_library_loaded() {
    static const char inside_it = 0;
#ifdef _WIN32
    HMODULE library = nullptr;
    GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       &inside_it, &library);
#else
    if (Dl_info library{}; dladdr(&inside_it, &library) != 0) {
        dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    }
#endif
}

class ThreadLookup final : public NameLookup {
public:
    explicit ThreadLookup(std::function<Answer()> query) {
        try {
            thread_ = std::thread([outcome = outcome_, query = std::move(query)] {
                outcome->answer = query();
                outcome->is_ready = true;
            });
        } catch (const std::system_error& error) {
            outcome_->answer.problem = std::string("no thread could be started: ") + error.what();
            outcome_->is_ready = true;
        }
    }

    ~ThreadLookup() override {
        if (!outcome_->is_ready) {
            keep_library_loaded();
            thread_.detach();
        } else if (thread_.joinable()) {
            thread_.join();
        }
    }

    std::optional<Answer> answer() override {
        return outcome_->is_ready ? std::optional(outcome_->answer) : std::nullopt;
    }

private:
    /// The answer is the thread's until it is ready.
    struct Outcome {
        Answer answer;
        std::atomic<bool> is_ready{false};
    };

    std::shared_ptr<Outcome> outcome_ = std::make_shared<Outcome>();
    std::thread thread_;
};

}  // namespace

std::unique_ptr<NameLookup> start_lookup(std::function<NameLookup::Answer()> query) {
    return std::make_unique<ThreadLookup>(std::move(query));
}

std::unique_ptr<NameLookup> SystemNetwork::look_up(const std::string& name) {
    return start_lookup([name] { return ask_resolver(name); });
}

}  // namespace tactus::detail
