/// savestone for C++23: RAII, std::expected, and one line to describe a class.
///
///     class Player {
///       public:
///         std::string name;
///         std::vector<Stack> bag;
///       private:
///         int gold = 50;                       // what saves from before this member get
///         SVS_CLASS(Player, name, bag, gold);
///     };
///
///     auto store = svs::store::open({.game = "Ember Road"}).value();
///     auto slot = store.open_slot("slot 1").value();
///     auto player = slot.get_or<Player>("player").value();
///     slot.put("player", player).and_then([&] { return slot.save(); }).value();
///
/// Nothing here throws but std::expected::value() and std::bad_alloc. Every wrapper has a handle(),
/// and svs::as() makes an svs_value, so the whole C API stays within reach.
#ifndef SAVESTONE_SAVESTONE_HPP
#define SAVESTONE_SAVESTONE_HPP

#include <savestone/savestone.h>

#include <savestone/cpp/scene.hpp>
#include <savestone/cpp/store.hpp>
#include <savestone/cpp/tables.hpp>

#endif
