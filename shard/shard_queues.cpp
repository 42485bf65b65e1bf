#include <deque>
#include <mutex>

#include <concurrentqueue/concurrentqueue.h>

#include <tactus/core/assert.hpp>
#include <tactus/shard/match_table.hpp>
#include <tactus/shard/shard_queues.hpp>

namespace tactus::detail {
namespace {

constexpr std::size_t longest_queue = 4096;

/// With a smaller index, `try_enqueue` would fail long before the queue was full.
struct Traits : moodycamel::ConcurrentQueueDefaultTraits {
    // NOLINTNEXTLINE(readability-identifier-naming): the library's name
    static constexpr std::size_t EXPLICIT_INITIAL_INDEX_SIZE = 2 * longest_queue / BLOCK_SIZE;
};

/// For one producer thread at a time, whose order it keeps. All its memory is taken up front.
template <class T>
class BoundedQueue {
public:
    /// The extra block is for the one that is partly read.
    explicit BoundedQueue(std::size_t capacity) : queue_(capacity + Traits::BLOCK_SIZE) {}

    bool push(const T& item) { return queue_.try_enqueue(producer_, item); }
    bool pop(T& item) { return queue_.try_dequeue(item); }

private:
    moodycamel::ConcurrentQueue<T, Traits> queue_;
    moodycamel::ProducerToken producer_{queue_};
};

/// Copies only the bytes that it holds; an input packet is a twentieth of the room.
class CarriedPacket {
public:
    CarriedPacket() = default;
    explicit CarriedPacket(const Datagram& datagram) { assign(datagram.from, datagram.bytes); }
    CarriedPacket(const Address& from, Bytes bytes) { assign(from, bytes); }
    CarriedPacket(const CarriedPacket& other) noexcept { assign(other.from_, other.bytes()); }

    CarriedPacket& operator=(const CarriedPacket& other) noexcept {
        if (this != &other) {
            assign(other.from_, other.bytes());
        }
        return *this;
    }

    Datagram datagram() { return {from_, MutableBytes(bytes_).first(size_)}; }

private:
    Bytes bytes() const { return Bytes(bytes_).first(size_); }

    void assign(const Address& from, Bytes bytes) {
        from_ = from;
        size_ = bytes.size();
        std::ranges::copy(bytes, bytes_.begin());
    }

    Address from_;
    std::size_t size_ = 0;
    std::array<std::uint8_t, max_datagram_bytes> bytes_;
};

void visit_some(BoundedQueue<CarriedPacket>& queue, std::size_t most,
                FunctionRef<void(const Datagram&)> visit) {
    CarriedPacket packet;
    for (; most > 0 && queue.pop(packet); --most) {
        visit(packet.datagram());
    }
}

}  // namespace

struct TunnelQueues::BothWays {
    explicit BothWays(std::size_t packets) : length(packets), in(packets), out(packets) {}

    std::size_t length;
    BoundedQueue<CarriedPacket> in;
    BoundedQueue<CarriedPacket> out;
};

TunnelQueues::TunnelQueues(int shards, std::uint16_t first_number, std::size_t capacity)
    : first_number_(first_number), capacity_(capacity) {
    // A thread's browsers are spread over the shards, so with more shards each queue needs less.
    const std::size_t length = std::max<std::size_t>(longest_queue / shards, 512);
    for (int shard = 0; shard < shards; ++shard) {
        by_shard_.push_back(std::make_unique<BothWays>(length));
    }
}

TunnelQueues::~TunnelQueues() = default;

bool TunnelQueues::send_to_shard(const Address& from, Bytes datagram) {
    const std::size_t named = datagram.size() > steering_offset ? datagram[steering_offset] : 0;
    return by_shard_[named < by_shard_.size() ? named : 0]->in.push(CarriedPacket(from, datagram));
}

void TunnelQueues::each_from_shards(FunctionRef<void(std::size_t, const Datagram&)> visit) {
    for (const auto& queues : by_shard_) {
        visit_some(queues->out, queues->length, [&](const Datagram& datagram) {
            visit(datagram.from.tunnel - first_number_, datagram);
        });
    }
}

struct ShardQueues::Mailbox {
    explicit Mailbox(int shards)
        : packets_each(shards == 1 ? 0 : std::max<std::size_t>(longest_queue / shards, 64)) {
        for (int sender = 0; sender < shards; ++sender) {
            packets.emplace_back(packets_each);
        }
    }

    /// A queue for each sender. In a shared one a producer keeps for good all the room that it has
    /// ever used, so one burst would shut the others out.
    std::size_t packets_each;
    std::deque<BoundedQueue<CarriedPacket>> packets;

    BoundedQueue<Task*> tasks{256};
    BoundedQueue<Notice> notices{longest_queue};
    BoundedQueue<TravelRequest> travel_requests{256};
    BoundedQueue<HostedMatch*> retired{256};

    /// The control threads share one producer. No shard ever takes this.
    std::mutex posting;
};

ShardQueues::ShardQueues(int shards, bool has_tunnels) : has_tunnels_(has_tunnels) {
    for (int index = 0; index < shards; ++index) {
        mailboxes_.push_back(std::make_unique<Mailbox>(shards));
    }
}

ShardQueues::~ShardQueues() {
    while (next_retired()) {
    }
}

bool ShardQueues::hand_off(int from, int to, const Datagram& datagram) {
    return mailboxes_[to]->packets[from].push(CarriedPacket(datagram));
}

void ShardQueues::each_handed_off(int shard, FunctionRef<void(const Datagram&)> visit) {
    Mailbox& mailbox = *mailboxes_[shard];
    for (BoundedQueue<CarriedPacket>& queue : mailbox.packets) {
        visit_some(queue, mailbox.packets_each, visit);
    }
    for (const auto& thread : tunnel_queues()) {
        TunnelQueues::BothWays& queues = *thread->by_shard_[shard];
        visit_some(queues.in, queues.length, visit);
    }
}

std::span<const std::unique_ptr<TunnelQueues>> ShardQueues::tunnel_queues() const {
    return std::span(tunnel_queues_).first(open_tunnel_queues_.load(std::memory_order_acquire));
}

TunnelQueues& ShardQueues::add_tunnel_queues(std::size_t capacity) {
    const std::size_t index = open_tunnel_queues_;
    std::size_t first_number = 1;
    for (const auto& thread : tunnel_queues()) {
        first_number += thread->capacity();
    }
    require(has_tunnels_ && index < max_tunnel_threads && first_number + capacity <= 0x10000,
            "the config has room for its tunnels");
    tunnel_queues_[index] = std::make_unique<TunnelQueues>(
        shards(), static_cast<std::uint16_t>(first_number), capacity);
    open_tunnel_queues_ = index + 1;
    return *tunnel_queues_[index];
}

bool ShardQueues::tunnel_out(int shard, const Datagram& datagram) {
    for (const auto& thread : tunnel_queues()) {
        if (datagram.from.tunnel < thread->first_number_ + thread->capacity_) {
            return thread->by_shard_[shard]->out.push(CarriedPacket(datagram));
        }
    }
    return false;
}

bool ShardQueues::post_task(int shard, Task& task) {
    const std::scoped_lock lock(mailboxes_[shard]->posting);
    return mailboxes_[shard]->tasks.push(&task);
}

Task* ShardQueues::next_task(int shard) {
    Task* task = nullptr;
    return mailboxes_[shard]->tasks.pop(task) ? task : nullptr;
}

bool ShardQueues::post_notice(int shard, const Notice& notice) {
    return mailboxes_[shard]->notices.push(notice);
}

void ShardQueues::each_notice(FunctionRef<void(const Notice&)> visit) {
    Notice notice;
    for (const auto& mailbox : mailboxes_) {
        for (std::size_t count = 0; count < longest_queue && mailbox->notices.pop(notice);
             ++count) {
            visit(notice);
        }
    }
}

bool ShardQueues::post_travel_request(int shard, const TravelRequest& request) {
    return mailboxes_[shard]->travel_requests.push(request);
}

std::optional<TravelRequest> ShardQueues::next_travel_request() {
    for (const auto& mailbox : mailboxes_) {
        if (TravelRequest request; mailbox->travel_requests.pop(request)) {
            return request;
        }
    }
    return {};
}

bool ShardQueues::retire(int shard, HostedMatch* hosted) {
    return mailboxes_[shard]->retired.push(hosted);
}

std::unique_ptr<HostedMatch> ShardQueues::next_retired() {
    for (const auto& mailbox : mailboxes_) {
        if (HostedMatch* hosted = nullptr; mailbox->retired.pop(hosted)) {
            return std::unique_ptr<HostedMatch>(hosted);
        }
    }
    return nullptr;
}

}  // namespace tactus::detail
