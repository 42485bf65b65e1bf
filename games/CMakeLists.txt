tactus_layer(games PORTABLE
    SOURCES arena/arena.cpp arena/bot.cpp
    USES sim)
