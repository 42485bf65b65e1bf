tactus_layer(games PORTABLE
    SOURCES arena/arena.cpp arena/bot.cpp realm/bot.cpp realm/hero.cpp realm/mob.cpp realm/realm.cpp
    USES sim)
