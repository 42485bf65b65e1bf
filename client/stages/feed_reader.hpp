// The packets of a feed, for the two stages that get one in place of snapshots.
#pragma once

#include <tactus/net/protocol/feed.hpp>
#include <tactus/sim/replication/snapshot/format.hpp>

namespace tactus::detail {

class FeedReader {
public:
    /// `nearby` is any step within a day of the first packet's.
    explicit FeedReader(Step nearby) : header_{.step = nearby} {}

    // These two work as Stage::decode and Stage::apply do.
    bool decode(Bytes body) {
        ByteReader in(body);
        const SnapshotHeader header = SnapshotHeader::read(in, header_.step);
        piece_ = FeedPiece::read(in);
        if (!in.ok() || header.step < Step{} || header.step.number > max_step_number ||
            !items_.is_valid(piece_)) {
            return false;
        }
        header_ = header;
        return true;
    }

    void apply() { items_.take(piece_); }

    const SnapshotHeader& header() const { return header_; }
    FeedReceiver& items() { return items_; }

private:
    SnapshotHeader header_;
    FeedPiece piece_;
    FeedReceiver items_;
};

}  // namespace tactus::detail
