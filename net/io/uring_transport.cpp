#include <tactus/net/io/uring_transport.hpp>

namespace tactus::detail {
namespace {

constexpr unsigned request_capacity = SendBatch::capacity;

/// Completions are consumed after every system call, so one call's worth is enough. Should the
/// queue overflow all the same, the kernel keeps the rest and the receive is started again.
constexpr unsigned completion_capacity = 1024;
static_assert(completion_capacity >
              request_capacity + ReceiveBuffers::count + ZeroCopyBuffers::count);

/// `receive` stops collecting at this many, which leaves buffers for the system call that
/// overshoots this number.
constexpr std::size_t batch_target = ReceiveBuffers::count / 2;

/// System calls in one `receive`. An empty datagram ends the receive request, so under a flood of
/// them it takes one call each to fill a batch.
constexpr int max_collections = batch_target;

// From Linux 6.1.2. liburing 2.3 has no names for them.
constexpr unsigned report_zero_copy_usage = 1U << 3;
constexpr unsigned kernel_copied = 1U << 31;

/// What a request was for. A zero-copy send carries its buffer's index instead.
enum Purpose : std::uint64_t { receiving = ZeroCopyBuffers::count, copied_send, cancelling };

bool has_flag(const io_uring_cqe& completion, unsigned flag) {
    return (completion.flags & flag) != 0;
}

void address_send(io_uring_sqe& request, const SocketAddress& to) {
    io_uring_prep_send_set_addr(&request, to.data(), static_cast<std::uint16_t>(to.size()));
}

}  // namespace

UringTransport::UringTransport(int descriptor, TransportCounters& counters,
                               LocalAddresses* local_addresses)
    : counters_(counters),
      ring_(descriptor, request_capacity, completion_capacity),
      local_addresses_(local_addresses),
      messages_(local_addresses != nullptr ? ZeroCopyBuffers::count + SendBatch::capacity : 0),
      receive_buffers_(ring_, local_addresses) {
    arrived_.reserve(ReceiveBuffers::count);
    lent_.reserve(ReceiveBuffers::count);
}

UringTransport::~UringTransport() {
    flush();
    stop_receiving();
}

void UringTransport::start_zero_copy(ZeroCopy mode) {
    if (mode != ZeroCopy::off) {
        zero_copy_buffers_.emplace(ring_);
    }
    zero_copy_ = mode;
}

std::span<const Datagram> UringTransport::receive() {
    for (const Datagram& datagram : lent_) {
        receive_buffers_.give_back(datagram);
    }
    lent_.clear();

    for (int calls = 0; calls < max_collections && !drained_ && arrived_.size() < batch_target;
         ++calls) {
        collect();
    }
    if (arrived_.empty()) {
        drained_ = false;
    }
    lent_.swap(arrived_);
    return lent_;
}

void UringTransport::collect() {
    if (!receiving_) {
        start_receiving();
    }
    ring_.run();
    const bool made_progress = ring_.completed() > 0;
    const bool saw_sends = handle_completions() > 0;

    // The kernel does only so much in one call. It may have paused the receive, or not have reached
    // it behind the notifications of zero-copy sends.
    const bool may_have_more = saw_sends || ring_.hints_at_work();
    drained_ = !made_progress || (receiving_ && !may_have_more);
}

void UringTransport::start_receiving() {
    io_uring_sqe* const request = ring_.next_request();
    if (request == nullptr) {
        return;
    }
    io_uring_prep_recvmsg_multishot(request, Uring::socket_index, &receive_layout_, 0);
    request->flags = IOSQE_FIXED_FILE | IOSQE_BUFFER_SELECT;
    request->buf_group = ReceiveBuffers::group;
    request->user_data = Purpose::receiving;
    receiving_ = true;
}

/// The request holds the socket open, and may write to the buffers, until its last completion.
void UringTransport::stop_receiving() {
    constexpr int max_attempts = 100;
    for (int attempt = 0; receiving_ && attempt < max_attempts; ++attempt) {
        if (io_uring_sqe* const request = ring_.next_request()) {
            io_uring_prep_cancel64(request, Purpose::receiving, 0);
            request->flags = IOSQE_CQE_SKIP_SUCCESS;
            request->user_data = Purpose::cancelling;
        }
        ring_.run_and_wait(10ms);
        handle_completions();
    }
}

MutableBytes UringTransport::prepare() {
    prepared_zero_copy_ = zero_copy_ != ZeroCopy::off && !zero_copy_buffers_->exhausted();
    if (prepared_zero_copy_) {
        ZeroCopyBuffers& buffers = *zero_copy_buffers_;
        return buffers[buffers.next()].payload;
    }
    return batch_.next_buffer();
}

void UringTransport::send(const Address& to, std::size_t size) {
    // There is room unless the kernel, short of memory, left the last batch in the queue.
    io_uring_sqe* const request = batch_.full() ? nullptr : ring_.next_request();
    if (request == nullptr) {
        counters_.send_failures.add();
        flush();
        return;
    }
    if (prepared_zero_copy_) {
        queue_zero_copy(*request, to, size);
    } else {
        queue_copied(*request, to, size);
    }
    if (batch_.full() || ring_.queued() == request_capacity) {
        flush();
    }
}

/// With MSG_DONTWAIT the kernel copies or refuses the datagram as it takes the request, and never
/// tries again. So the memory is free after `flush`, and only a failure needs a completion.
void UringTransport::queue_copied(io_uring_sqe& request, const Address& to, std::size_t size) {
    const std::size_t index = ZeroCopyBuffers::count + batch_.size();
    SendBatch::Entry& entry = batch_.add(to, size);
    if (to.local == 0) {
        io_uring_prep_send(&request, Uring::socket_index, entry.bytes.data(), size, MSG_DONTWAIT);
        address_send(request, entry.to);
    } else {
        io_uring_prep_sendmsg(&request, Uring::socket_index,
                              make_message(index, entry.to, to.local, entry.bytes), MSG_DONTWAIT);
    }
    request.flags = IOSQE_FIXED_FILE | IOSQE_CQE_SKIP_SUCCESS;
    request.user_data = Purpose::copied_send;
}

void UringTransport::queue_zero_copy(io_uring_sqe& request, const Address& to, std::size_t size) {
    require(size <= max_datagram_bytes, "a datagram fits its buffer");
    ZeroCopyBuffers& buffers = *zero_copy_buffers_;
    const unsigned index = buffers.next();
    buffers.take_next();
    ZeroCopyBuffers::Buffer& buffer = buffers[index];
    buffer.to = SocketAddress{to};

    const unsigned options = zero_copy_ == ZeroCopy::automatic ? report_zero_copy_usage : 0;
    if (to.local == 0) {
        io_uring_prep_send_zc_fixed(&request, Uring::socket_index, buffer.payload.data(), size,
                                    MSG_DONTWAIT, options, 0);
        address_send(request, buffer.to);
    } else {
        const MutableBytes bytes(buffer.payload.data(), size);
        io_uring_prep_sendmsg_zc(&request, Uring::socket_index,
                                 make_message(index, buffer.to, to.local, bytes), MSG_DONTWAIT);
        request.ioprio = static_cast<std::uint16_t>(options);
    }
    request.flags = IOSQE_FIXED_FILE;
    request.user_data = index;
}

const msghdr* UringTransport::make_message(std::size_t index, SocketAddress& to,
                                           std::uint16_t local, MutableBytes bytes) {
    SourcedMessage& message = messages_[index];
    message.part = {bytes.data(), bytes.size()};
    message.header = {
        .msg_name = to.data(), .msg_namelen = to.size(), .msg_iov = &message.part, .msg_iovlen = 1};
    local_addresses_->set_source(local, message.header, message.info);
    return &message.header;
}

void UringTransport::flush() {
    drained_ = false;
    if (ring_.queued() > 0) {
        ring_.submit();
        handle_completions();
    }
    if (ring_.queued() == 0) {
        batch_.clear();
    }
}

/// Returns how many of them belonged to zero-copy sends.
int UringTransport::handle_completions() {
    int zero_copy_count = 0;
    ring_.consume_completions([&](const io_uring_cqe& completion) {
        switch (completion.user_data) {
            case Purpose::receiving: handle_receive(completion); break;
            case Purpose::copied_send: counters_.send_failures.add(); break;
            case Purpose::cancelling: break;
            default: handle_zero_copy(completion); ++zero_copy_count;
        }
    });
    return zero_copy_count;
}

void UringTransport::handle_receive(const io_uring_cqe& completion) {
    // The request ends on an empty datagram, or for want of buffers or of room for completions.
    receiving_ = has_flag(completion, IORING_CQE_F_MORE);
    if (!has_flag(completion, IORING_CQE_F_BUFFER)) {
        return;
    }
    const unsigned index = completion.flags >> IORING_CQE_BUFFER_SHIFT;
    if (completion.res < 0) {
        receive_buffers_.give_back(index);
    } else if (const std::optional<Datagram> datagram = receive_buffers_.read(index)) {
        arrived_.push_back(*datagram);
    } else {
        counters_.oversized.add();
        receive_buffers_.give_back(index);
    }
}

/// A send completes twice: with its result, then with a notification that its buffer is free.
void UringTransport::handle_zero_copy(const io_uring_cqe& completion) {
    ZeroCopyBuffers& buffers = *zero_copy_buffers_;
    const auto index = static_cast<unsigned>(completion.user_data);
    const bool is_last = !has_flag(completion, IORING_CQE_F_MORE);
    bool& sent = buffers[index].sent;

    if (has_flag(completion, IORING_CQE_F_NOTIF)) {
        // A refused send is reported as copied too, which says nothing about the network card.
        if (sent && (completion.res & kernel_copied) != 0) {
            give_up_zero_copy_if_automatic();
        }
    } else {
        sent = completion.res >= 0;
        (sent ? counters_.zero_copy_sends : counters_.send_failures).add();
        // A kernel that cannot do what was asked refuses before it promises a notification.
        // A send that names its source cannot use the registration, and may meet the limit on
        // locked memory.
        if (completion.res == -EOPNOTSUPP || completion.res == -ENOMEM ||
            (completion.res == -EINVAL && is_last)) {
            give_up_zero_copy_if_automatic();
        }
    }
    if (is_last) {
        buffers.give_back(index);
    }
}

void UringTransport::give_up_zero_copy_if_automatic() {
    if (zero_copy_ == ZeroCopy::automatic) {
        zero_copy_ = ZeroCopy::off;
    }
}

}  // namespace tactus::detail
