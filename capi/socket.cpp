// The C API's calls that need an operating system: sockets, names, folders and a thread.
#include <tactus/capi/handles.hpp>
#include <tactus/client/client_driver.hpp>
#include <tactus/client/folder_map_store.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail::capi {
namespace {

/// The machine's network, with the engine's socket in place of the library's.
class EngineNetwork final : public SystemNetwork {
public:
    explicit EngineNetwork(Outbox& outbox) : outbox_(outbox) {}

    bool send(const Address& to, Bytes datagram) override {
        std::ranges::copy(datagram, outbox_.prepare().begin());
        outbox_.send(to, datagram.size());
        return true;
    }

    /// The engine hands in what arrives.
    std::optional<UdpSocket::Received> receive(MutableBytes /*buffer*/) override { return {}; }

private:
    Outbox& outbox_;
};

class NativeClient final : public NativeParts {
public:
    explicit NativeClient(tactus_client& handle) : handle_(handle) {}

    static NativeClient& of(tactus_client& handle) {
        if (!handle.native) {
            handle.native = std::make_unique<NativeClient>(handle);
        }
        return static_cast<NativeClient&>(*handle.native);
    }

    void drive_on(std::unique_ptr<ClientNetwork> network) {
        if (!driver_) {
            driver_.emplace(handle_.client, std::move(network));
            driver_->allow_websocket(may_use_websocket_);
        }
    }

    void allow_websocket(bool is_allowed) {
        may_use_websocket_ = is_allowed;
        if (driver_) {
            driver_->allow_websocket(is_allowed);
        }
    }

    void use_folders(const ClientOptions& options) {
        handle_.map_store->store = folders_ = std::make_shared<FolderMapStore>(options);
    }

    bool begin_background() {
        was_on_websocket_ = is_on_websocket();
        if (has_own_socket()) {
            handle_.now = SystemClock().now();
        } else {
            stand_in_.emplace(handle_.client, std::make_unique<SystemNetwork>());
            stand_in_->allow_websocket(may_use_websocket_);
        }
        handle_.background.emplace(handle_.client);
        if (!background_driver().begin_background(exported_game(), handle_.now)) {
            end_background();
        }
        return handle_.background.has_value();
    }

    void end_background() {
        if (handle_.background) {
            background_driver().end_background();
            handle_.now = background_driver().now();
            handle_.has_just_left_background = true;
            handle_.background.reset();
            stand_in_.reset();
        }
    }

    bool advance() override {
        if (driver_) {
            driver_->update(handle_.now);
        }
        return driver_.has_value();
    }

    bool receive(const Address& from, Bytes datagram) override {
        if (driver_) {
            driver_->receive_by_udp(from, datagram, handle_.now);
        }
        return driver_.has_value();
    }

    bool leave() override {
        end_background();
        if (driver_) {
            driver_->leave(handle_.now);
        }
        return driver_.has_value();
    }

    bool is_on_websocket() const override {
        return handle_.background ? was_on_websocket_ : driver_ && driver_->is_on_websocket();
    }

    std::string problem() const override {
        if (!handle_.background && driver_ && !driver_->problem().empty()) {
            return driver_->problem();
        }
        return folders_ ? folders_->problem() : "";
    }

private:
    bool has_own_socket() const { return static_cast<bool>(handle_.update); }
    ClientDriver& background_driver() { return stand_in_ ? *stand_in_ : *driver_; }

    tactus_client& handle_;
    bool may_use_websocket_ = true;
    bool was_on_websocket_ = false;
    std::shared_ptr<FolderMapStore> folders_;
    std::optional<ClientDriver> driver_;

    /// In the background an engine's socket is out of reach. To the server, this one's taking over
    /// is a change of address.
    std::optional<ClientDriver> stand_in_;
};

/// False too for a client of a match in this process, whose host carries its datagrams.
bool can_use_network(tactus_client* handle) {
    return client_of(handle) != nullptr && !handle->flush;
}

}  // namespace
}  // namespace tactus::detail::capi

using namespace tactus;
using namespace tactus::detail;
using namespace tactus::detail::capi;

tactus_client* tactus_client_connect(const char* ticket) {
    auto* handle = new tactus_client(text_or_empty(ticket), SystemClock().now());
    NativeClient::of(*handle).drive_on(std::make_unique<SystemNetwork>());
    handle->update = [handle] {
        handle->now = SystemClock().now();
        handle->native->advance();
    };
    return handle;
}

void tactus_client_manage_paths(tactus_client* client) {
    if (can_use_network(client)) {
        NativeClient::of(*client).drive_on(std::make_unique<EngineNetwork>(client->outbox));
    }
}

void tactus_client_allow_websocket(tactus_client* client, int32_t is_allowed) {
    if (can_use_network(client)) {
        NativeClient::of(*client).allow_websocket(is_allowed != 0);
    }
}

void tactus_client_set_map_folders(tactus_client* client, const char* shipped, const char* cache,
                                   int32_t cache_mib) {
    if (client_of(client) != nullptr) {
        NativeClient::of(*client).use_folders(
            {.shipped_maps_folder = std::string(text_or_empty(shipped)),
             .map_cache_folder = std::string(text_or_empty(cache)),
             .map_cache_bytes = static_cast<std::uint64_t>(std::max(cache_mib, 0)) << 20});
    }
}

int32_t tactus_client_begin_background(tactus_client* client) {
    if (client != nullptr && client->background) {
        return 1;
    }
    return can_use_network(client) && NativeClient::of(*client).begin_background();
}

void tactus_client_end_background(tactus_client* client) {
    if (client != nullptr && client->background) {
        NativeClient::of(*client).end_background();
    }
}
