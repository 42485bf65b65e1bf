#include <tactus/client/client_driver.hpp>
#include <tactus/client/client_status.hpp>
#include <tactus/client/folder_map_store.hpp>
#include <tactus/client/socket_client.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {

struct SocketClient::Parts {
    Parts(const GameType& type, std::string_view ticket, ClientOptions options)
        : game(type),
          may_use_websocket(options.falls_back_to_websocket),
          shared_maps(options.maps),
          map_store(options.shipped_maps_folder.empty() && options.map_cache_folder.empty()
                        ? nullptr
                        : std::make_shared<FolderMapStore>(options)),
          client(game, ticket, config_for(std::move(options)), SystemClock().now()),
          driver(client, std::make_unique<SystemNetwork>()) {
        driver.allow_websocket(may_use_websocket);
    }

    ClientConfig config_for(ClientOptions options) const {
        ClientConfig config(std::move(options));
        config.maps = maps;
        config.map_store = map_store;
        return config;
    }

    // Other clients may use the shared maps while this one is in the background, so it has a copy.
    void borrow_maps() const {
        if (shared_maps) {
            *maps = *shared_maps;
        }
    }
    void share_maps() const {
        if (shared_maps) {
            shared_maps->insert(maps->begin(), maps->end());
        }
    }

    const GameType& game;
    bool may_use_websocket;
    std::shared_ptr<MapCache> shared_maps;
    std::shared_ptr<MapCache> maps = std::make_shared<MapCache>();
    std::shared_ptr<FolderMapStore> map_store;
    std::string map_problem;
    Client client;

    std::optional<ClientStatus> background;  ///< While there is one, the client is the driver's.
    bool was_on_websocket = false;
    ClientDriver driver;
};

SocketClient::SocketClient(const GameType& game, std::string_view ticket, ClientOptions options)
    : parts_(std::make_unique<Parts>(game, ticket, std::move(options))) {}

SocketClient::~SocketClient() = default;

void SocketClient::set_input(const void* input) {
    if (!parts_->background) {
        parts_->client.set_input(input);
    }
}

void SocketClient::update() {
    if (parts_->background) {
        return;
    }
    const bool may_need_a_map = state() != ClientState::playing;
    if (may_need_a_map) {
        parts_->borrow_maps();
    }
    parts_->driver.update(SystemClock().now());
    if (may_need_a_map) {
        parts_->share_maps();
    }
}

void SocketClient::leave() {
    end_background();
    parts_->driver.leave(SystemClock().now());
}

bool SocketClient::begin_background() {
    if (!parts_->background) {
        parts_->borrow_maps();
        parts_->was_on_websocket = is_on_websocket();
        parts_->background.emplace(parts_->client);
        if (!parts_->driver.begin_background(parts_->game, SystemClock().now())) {
            parts_->background.reset();
        }
    }
    return parts_->background.has_value();
}

void SocketClient::end_background() {
    if (parts_->background) {
        parts_->driver.end_background();
        parts_->background.reset();
        parts_->share_maps();
    }
}

bool SocketClient::add_map(Bytes file) {
    if (parts_->background) {
        return false;
    }
    auto map = Map::load(parts_->game, file);
    parts_->map_problem = map ? "" : "cannot add the map: " + map.problem();
    if (map) {
        (*parts_->maps)[(*map)->hash()] = *map;
        parts_->share_maps();
    }
    return parts_->map_problem.empty();
}

void SocketClient::set_profiling(bool is_on) {
    if (!parts_->background) {
        parts_->client.set_profiling(is_on);
    }
}

NetcodeProfile SocketClient::profile() const {
    return parts_->background ? NetcodeProfile{} : parts_->client.profile();
}

SceneSource* SocketClient::scene() {
    return !parts_->background && parts_->client.has_scene() ? &parts_->client : nullptr;
}

std::optional<AnyEvent> SocketClient::poll_event() {
    return parts_->background ? std::nullopt : parts_->client.poll_event();
}

Spectator* SocketClient::spectator() {
    return parts_->background ? nullptr : parts_->client.spectator();
}

std::string SocketClient::ticket() const {
    return parts_->background ? parts_->background->ticket : parts_->client.ticket();
}

ClientState SocketClient::state() const {
    return parts_->background ? parts_->background->state : parts_->client.state();
}

DisconnectReason SocketClient::reason() const {
    return parts_->background ? parts_->background->reason : parts_->client.reason();
}

const ClientStats& SocketClient::stats() const {
    return parts_->background ? parts_->background->stats : parts_->client.stats();
}

bool SocketClient::is_on_websocket() const {
    return parts_->background ? parts_->was_on_websocket : parts_->driver.is_on_websocket();
}

std::string SocketClient::problem() const {
    if (!parts_->background && !parts_->driver.problem().empty()) {
        return parts_->driver.problem();
    }
    return parts_->map_problem.empty() && parts_->map_store ? parts_->map_store->problem()
                                                            : parts_->map_problem;
}

}  // namespace tactus::detail
