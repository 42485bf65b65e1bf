// A client's options, with those that only the simulator and the tests set.
#pragma once

#include <tactus/client/options.hpp>
#include <tactus/sim/replication/snapshot/received_world.hpp>

namespace tactus::detail {

/// Sees inside a client. The simulator and the tests use it.
class ClientObserver {
public:
    virtual ~ClientObserver() = default;

    virtual void snapshot(const ReceivedWorld& /*received*/) {}

    /// Under lockstep and rollback: after each step that was run on the server's own step input.
    virtual void confirmed(const World& /*world*/) {}

    /// After each predicted step, first runs and replays alike.
    virtual void predicted(const World& /*world*/) {}

    /// A press has been set, and the scene is still what the player saw.
    virtual void pressed() {}

    /// The first time that the shared rules cast this ray.
    virtual void shot(Step /*step*/, const Ray& /*ray*/) {}

    /// The same for a shot that they judged themselves, and what they found it to hit.
    virtual void reported_shot(Step /*step*/, EntityId /*target*/) {}
};

/// Compiled maps that outlast the process: those shipped with the game, and those downloaded
/// before.
class MapStore {
public:
    virtual ~MapStore() = default;

    /// Empty if it has none. The client checks the bytes, and downloads the map if they are wrong.
    virtual std::vector<std::uint8_t> load(std::uint64_t hash) = 0;

    /// After a download.
    virtual void save(std::uint64_t hash, Bytes compiled) = 0;
};

struct ClientConfig : ClientOptions {
    ClientConfig(ClientOptions options = {}, ClientObserver* watcher = nullptr)
        : ClientOptions(std::move(options)), observer(watcher) {}

    ClientObserver* observer;
    std::shared_ptr<MapStore> map_store;

    /// The server must use the same.
    std::uint64_t first_packet_number = 0;
};

}  // namespace tactus::detail
