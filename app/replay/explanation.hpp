// A shot, put into words and into a picture.
#pragma once

#include <tactus/app/figures.hpp>
#include <tactus/replay/shot.hpp>

namespace tactus::detail {

/// A player's name, or else the entity's kind and slot. It may hold any bytes.
std::string name_of(const Shot::Body& body);
std::string shooter_of(const Shot& shot);

/// One sentence on why it hit or missed.
std::string reason_for(const Shot& shot);

/// Paragraphs, each with its heading: what the shooter saw, the rewind, and the result.
std::vector<std::pair<std::string, std::string>> explain(const Shot& shot, const GameType& game);

/// An SVG document: the shooter's view around the crosshair, and the place from above.
std::string draw(const Shot& shot, int number, const Level& level);

/// One of the game's events, as its name and its fields in JSON.
std::string text_of_event(const GameType& game, int type, const void* event);

}  // namespace tactus::detail
