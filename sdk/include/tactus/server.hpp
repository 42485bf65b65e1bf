// `tactus::run`, which is a server's whole `main`.
#pragma once

#include <tactus/app/run.hpp>
#include <tactus/game.hpp>
