// A persistent world that makes a numbered coin at each step, and banks its coins when told to. A
// coin that is banked twice, or never, shows in the outbox. Version 2 is a patch that adds a field.
#pragma once

#include <filesystem>

#include <tactus/core/assert.hpp>
#include <tactus/game.hpp>

namespace tactus::mint {

struct Input {
    bool waves = false;

    static void describe(Fields<Input>& fields) { fields.add("waves", &Input::waves); }
};

template <int Version>
struct Vault {
    static constexpr EntityKind kind{.name = "vault", .capacity = 1};

    int made = 0;
    int banked = 0;

    static void describe(Fields<Vault>& fields) {
        fields.add("made", &Vault::made);
        fields.add("banked", &Vault::banked);
    }
};

template <>
struct Vault<2> {
    static constexpr EntityKind kind = Vault<1>::kind;

    int made = 0;
    int audits = 1;
    int banked = 0;

    static void describe(Fields<Vault>& fields) {
        fields.add("made", &Vault::made);
        fields.add("audits", &Vault::audits);
        fields.add("banked", &Vault::banked);
    }
};

struct Bank {
    static constexpr std::string_view name = "bank";

    int tag = 0;

    static void describe(Fields<Bank>& fields) { fields.add("tag", &Bank::tag); }
};

/// The coins from `from`, up to but not including `to`.
struct Banked {
    static constexpr std::string_view name = "banked";

    int tag = 0;
    int from = 0;
    int to = 0;

    static void describe(Fields<Banked>& fields) {
        fields.add("tag", &Banked::tag);
        fields.add("from", &Banked::from);
        fields.add("to", &Banked::to);
    }
};

template <int Version>
struct Mint {
    static constexpr std::string_view name = "mint";
    static constexpr int version = Version;

    using Input = mint::Input;
    using Entities = Types<Vault<Version>>;
    using Instructions = Types<Bank>;
    using Outbox = Types<Banked>;

    static void start(const Referee<Mint>& referee) { referee.spawn(Vault<Version>{}); }

    static void join(const Referee<Mint>& /*referee*/, Seat /*seat*/, const PlayerInfo& /*info*/) {}

    static void migrate(const Referee<Mint>& /*referee*/, const WorldBeforePatch& /*old*/) {
        detail::require(!std::filesystem::exists("bad-patch"), "the patch is sound");
    }

    static void instruct(const Referee<Mint>& referee, const Bank& bank) {
        for (const auto vault : referee.template each<Vault<Version>>()) {
            detail::require(referee.post(Banked{bank.tag, vault->banked, vault->made}),
                            "one message fits a step");
            vault->banked = vault->made;
        }
    }

    static void simulate(const Play<Mint>& /*play*/) {}

    static void decide(const Referee<Mint>& referee) {
        for (const auto vault : referee.template each<Vault<Version>>()) {
            ++vault->made;
        }
    }
};

}  // namespace tactus::mint
