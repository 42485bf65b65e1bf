#include <tactus/replay/replayer.hpp>
#include <tactus/sim/world/saved_world.hpp>

namespace tactus::detail {
namespace {

std::shared_ptr<const Map> map_of(const Recording& recording, const GameType& game) {
    auto map = Map::load(game, bytes_of(recording.title().compiled_map));
    if (!map) {
        recording.fail("has a map that does not load: " + map.problem());
    }
    return *map;
}

}  // namespace

std::string Replayer::Mismatch::text() const {
    return "it agrees at step " + std::to_string(agreed_at.number) + ", and by step " +
           std::to_string(found_at.number) + " " + what +
           (difference
                ? "; at the next checkpoint, recorded against replayed: " + difference->text()
                : "");
}

Replayer::Replayer(const Recording& recording, const GameType& game)
    : recording_(recording),
      map_(map_of(recording, game)),
      simulation_(*map_, {}),
      codec_(*map_),
      step_input_(*map_),
      names_(map_->seats()) {
    seek(recording.first_step());
}

void Replayer::seek(Step step) {
    next_block_ = recording_.checkpoint_before(step);
    const Recording::Block& block = recording_.blocks()[next_block_++];
    const Recording::Unpacked unpacked = recording_.unpack(block);
    restore(block, unpacked.checkpoint);
    for (int index = 0; index < map_->seats(); ++index) {
        names_[index] = unpacked.checkpoint.name_at(seat_at(index));
    }
    chain_ = {unpacked.checkpoint.link()};
    codec_.reset();
    run_ = {};
    agreed_at_ = block.step;
    while (world().step() < step && advance()) {
    }
}

void Replayer::restore(const Recording::Block& block, const RecordedCheckpoint& checkpoint) {
    if (checkpoint.restore(simulation_) || world().step() != block.step) {
        recording_.fail("is damaged: the checkpoint of step " + std::to_string(block.step.number) +
                        " does not fit its map");
    }
}

bool Replayer::advance() {
    const std::span<const Recording::Block> blocks = recording_.blocks();
    if (run_.count == 0) {
        while (next_block_ < blocks.size() && blocks[next_block_].is_checkpoint) {
            check_checkpoint(blocks[next_block_++]);
        }
        if (next_block_ == blocks.size()) {
            return false;
        }
        run_ = *RecordedSteps::read(blocks[next_block_++].body);
        step_inputs_ = ByteReader(run_.steps);
        landmarks_.clear();
    }
    run_step();
    if (--run_.count == 0) {
        finish_run();
        if (next_block_ < blocks.size() && blocks[next_block_].is_checkpoint) {
            check_checkpoint(blocks[next_block_++]);
        }
    }
    return true;
}

void Replayer::run_step() {
    codec_.decode(step_inputs_, world(), step_input_);
    if (!step_inputs_.ok() || (run_.count == 1 && !step_inputs_.at_end())) {
        recording_.fail("is damaged: the input of step " +
                        std::to_string(step_input_.step().number) + " is malformed");
    }
    const bool is_fated =
        map_->game().fate != nullptr && Chain::is_due(world().step(), map_->rate());
    const bool has_its_fate = is_fated ? step_input_.fate() == chain_.fate() : !step_input_.fate();
    for (const SeatChange& change : step_input_.seat_changes()) {
        if (change.brings_player()) {
            names_[change.seat.index] = change.player.name.view();
        }
    }
    simulation_.advance(step_input_, *this);
    if (!has_its_fate) {
        note_mismatch("the game was given a seed that is not the chain's");
    }
}

void Replayer::finish_run() {
    ++hashes_checked_;
    if (world().hash() != run_.world_hash) {
        note_mismatch("the world's hash differs");
    } else if (landmarks_ != text_of(run_.landmarks)) {
        note_mismatch("the landmarks differ");
    } else {
        agreed_at_ = world().step();
    }
}

void Replayer::check_checkpoint(const Recording::Block& block) {
    const Recording::Unpacked unpacked = recording_.unpack(block);
    const RecordedCheckpoint& recorded = unpacked.checkpoint;
    std::vector<std::uint8_t> room(saved_world_room(*map_));
    ByteWriter replayed(room);
    save_world(world(), replayed);
    ++hashes_checked_;
    if (!std::ranges::equal(replayed.written(), recorded.world)) {
        note_mismatch("the checkpoint differs");
        const World ours = world();
        restore(block, recorded);
        if (!mismatch_->difference) {
            mismatch_->difference = first_difference(world(), ours);
        }
    } else if (recorded.before != chain_) {
        note_mismatch("the chain differs");
    }
    for (const auto& [seat, name] : recorded.names) {
        if (name_at(seat) != name) {
            note_mismatch("a player's name differs");
        }
    }
    chain_ = {recorded.link()};
    codec_.reset();
}

void Replayer::note_mismatch(std::string what) {
    if (!mismatch_) {
        mismatch_ = {agreed_at_, world().step(), std::move(what)};
    }
}

void Replayer::landmark(int type, const void* event) {
    Landmark::Buffer buffer;
    ByteWriter entry(buffer);
    Landmark::write(world().step(), map_->game(), type, event, entry);
    chain_.add_landmark(entry.written());
    landmarks_ += text_of(entry.written());
}

void Replayer::shot(Seat seat, const Ray& ray, const Impact& impact) {
    if (observer_ != nullptr) {
        observer_->shot(seat, ray, impact);
    }
}

void Replayer::record(int type, const void* event, const About& about) {
    if (observer_ != nullptr) {
        observer_->record(type, event, about);
    }
}

}  // namespace tactus::detail
