#include <deque>
#include <mutex>

#include <concurrentqueue/concurrentqueue.h>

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

struct ShardQueues::Mailbox {
    Mailbox(int shards, bool has_tunnels)
        : packets_each(shards == 1 ? 0 : std::max<std::size_t>(longest_queue / shards, 64)),
          from_tunnels(has_tunnels ? longest_queue : 0),
          to_tunnels(has_tunnels ? longest_queue : 0) {
        for (int sender = 0; sender < shards; ++sender) {
            packets.emplace_back(packets_each);
        }
    }

    /// A queue for each sender. In a shared one a producer keeps for good all the room that it has
    /// ever used, so one burst would shut the others out.
    std::size_t packets_each;
    std::deque<BoundedQueue<CarriedPacket>> packets;

    BoundedQueue<CarriedPacket> from_tunnels;
    BoundedQueue<CarriedPacket> to_tunnels;
    BoundedQueue<Task*> tasks{256};
    BoundedQueue<Notice> notices{longest_queue};
    BoundedQueue<TravelRequest> travel_requests{256};
    BoundedQueue<HostedMatch*> retired{256};

    /// The control threads share one producer. No shard ever takes this.
    std::mutex posting;
};

ShardQueues::ShardQueues(int shards, bool has_tunnels) : has_tunnels_(has_tunnels) {
    for (int index = 0; index < shards; ++index) {
        mailboxes_.push_back(std::make_unique<Mailbox>(shards, has_tunnels));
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
    visit_some(mailbox.from_tunnels, has_tunnels_ ? longest_queue : 0, visit);
}

bool ShardQueues::tunnel_in(const Datagram& datagram) {
    const int named = datagram.bytes.size() > steering_offset ? datagram.bytes[steering_offset] : 0;
    return mailboxes_[named < shards() ? named : 0]->from_tunnels.push(CarriedPacket(datagram));
}

bool ShardQueues::tunnel_out(int shard, const Datagram& datagram) {
    return mailboxes_[shard]->to_tunnels.push(CarriedPacket(datagram));
}

void ShardQueues::each_tunnelled_out(FunctionRef<void(const Datagram&)> visit) {
    for (const auto& mailbox : mailboxes_) {
        visit_some(mailbox->to_tunnels, longest_queue, visit);
    }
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
