tactus_layer(games PORTABLE
    SOURCES arena/arena.cpp arena/bot.cpp duel/bot.cpp duel/duel.cpp
            realm/bot.cpp realm/hero.cpp realm/meteor.cpp realm/mob.cpp realm/realm.cpp
    USES sim)
