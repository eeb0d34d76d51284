// Scenes and their objects. <savestone/scene.h> says how they behave.
#ifndef SAVESTONE_CPP_SCENE_HPP
#define SAVESTONE_CPP_SCENE_HPP

#include <savestone/cpp/slot.hpp>
#include <savestone/scene.h>

namespace svs {

/// An object's member that is restored when the object registers, and read at each save.
struct component : svs_component {
    template <class T> component(const char *its_name, T &state) : svs_component{} {
        static_assert(!std::is_const_v<T>);
        name = its_name;
        value = as(state);
    }
};

namespace detail {

inline svs_status close_scene(svs_scene *scene) { return svs_scene_close(scene, nullptr); }

struct open_scene {
    slot its_slot;
    owner<svs_scene, close_scene> owned{};
};

} // namespace detail

/// Keeps an object registered. Make it the object's last member, so that it is the first to go: it
/// then keeps the state that the components have at that moment.
class registration {
public:
    registration() = default;
    registration(std::shared_ptr<detail::open_scene> scene, svs_registration made)
        : in(std::move(scene)), found(made) {}
    registration(registration &&) noexcept = default;
    registration &operator=(registration &&other) noexcept {
        static_cast<void>(unregister());
        in = std::move(other.in);
        found = other.found;
        return *this;
    }
    ~registration() { static_cast<void>(unregister()); }

    svs_id id() const { return found.id; }
    svs_origin origin() const { return found.origin; }

    result<> unregister() {
        result<> done = end(svs_object_unregister);
        in.reset();
        return done;
    }
    /// The object stays gone.
    result<> destroy() { return end(svs_object_destroy); }
    result<> move_to(text scene, const char *prefab = nullptr) {
        return end(svs_object_move, scene, prefab);
    }

private:
    std::shared_ptr<detail::open_scene> in;
    svs_registration found{};

    result<> end(auto function, auto... arguments) {
        if (!in || !in->owned || !found.object) return {};
        return detail::call(function, in->owned.get(), found.object, arguments...).transform([&] {
            in.reset();
        });
    }
};

/// An open scene. It closes with close(), or else once it and all its registrations are gone.
class scene {
public:
    using components = std::initializer_list<component>;

    static result<scene> open(const slot &in, text name) {
        return detail::call(svs_scene_open, in.handle(), name, nullptr)
            .transform([&](svs_scene *opened) { return scene(in, opened); });
    }

    svs_scene *handle() const { return state->owned.get(); }
    result<> close() { return detail::call(svs_scene_close, state->owned.release()); }
    bool stale() const { return !handle() || svs_scene_is_stale(handle()); }

    /// An object that the level places. `owner` is what find() gives for it.
    result<registration> place(text path, components parts, void *owner = nullptr) {
        return add(path, nullptr, 0, parts, owner);
    }
    /// A new object, to be re-created from `prefab` on the next visit.
    result<registration> spawn(text prefab, components parts, void *owner = nullptr) {
        return add(nullptr, prefab, 0, parts, owner);
    }
    /// The object that next_spawn() asked for.
    result<registration> respawn(const svs_spawn &saved, components parts, void *owner = nullptr) {
        return add(nullptr, nullptr, saved.id, parts, owner);
    }

    /// Each saved spawned object, once. References can be resolved with find() after the last.
    std::optional<svs_spawn> next_spawn() {
        svs_spawn next;
        return svs_scene_next_spawn(handle(), &next) ? std::optional(next) : std::nullopt;
    }

    template <class T> T *find(svs_id id) const {
        return static_cast<T *>(svs_scene_find(handle(), id));
    }

private:
    std::shared_ptr<detail::open_scene> state;

    scene(const slot &in, svs_scene *opened) : state(std::make_shared<detail::open_scene>(in)) {
        state->owned.reset(opened);
    }

    result<registration> add(const char *path, const char *prefab, svs_id id, components parts,
                             void *owner) {
        static_assert(sizeof(component) == sizeof(svs_component));
        svs_object_options options{};
        options.path = path;
        options.prefab = prefab;
        options.id = id;
        options.components = parts.begin();
        options.component_count = parts.size();
        options.owner = owner;
        svs_registration made{};
        return detail::call(svs_scene_register, handle(), &options, &made).transform([&] {
            return registration(state, made);
        });
    }
};

} // namespace svs

#endif
