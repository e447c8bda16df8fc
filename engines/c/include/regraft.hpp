// A thin C++17 layer over regraft.h. Objects free their handles, and a failed call throws regraft::Error.
// Without exceptions, a failed call goes to regraft::on_error instead, and gives an empty value.
#pragma once

// Xlib's macro would take the place of regraft::Status. As a type's name, it serves Xlib's users just the same.
#if defined(_X11_XLIB_H_) && defined(Status)
#undef Status
typedef int Status;
#endif

// Unreal has a macro of this name. Beside it, call ours as `(regraft::check)(result)`.
#pragma push_macro("check")
#undef check

#include <array>
#include <cstdio>
#include <cstring>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "regraft.h"

#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
#define REGRAFT_THROWS 1
#else
#define REGRAFT_THROWS 0
#endif

namespace regraft {
#if !REGRAFT_THROWS
// So that the linker keeps the two sorts of code apart, in a program that has both.
inline namespace without_exceptions {
#endif

enum class Status : RegraftStatus { running = REGRAFT_RUNNING, success = REGRAFT_SUCCESS, failure = REGRAFT_FAILURE };

struct Entity {
    uint64_t id = UINT64_MAX;
};

using Vec2 = std::array<float, 2>;
using Vec3 = std::array<float, 3>;

struct Error : std::runtime_error {
    RegraftResult result;
    Error(RegraftResult why, const char* message) : std::runtime_error(message), result(why) {}
};

#if !REGRAFT_THROWS
// Hears of each failed call, on the thread that made it. Replace it to use the game's own log.
inline void (*on_error)(const Error&) = [](const Error& error) { std::fprintf(stderr, "regraft: %s\n", error.what()); };
#endif

namespace detail {

inline void fail(RegraftResult result, const char* message) {
#if REGRAFT_THROWS
    throw Error(result, message);
#else
    on_error(Error(result, message));
#endif
}

}  // namespace detail

// Says whether a call of regraft.h has worked, if it doesn't throw.
inline bool check(RegraftResult result) {
    if (result != REGRAFT_OK) detail::fail(result, regraft_last_error());
    return result == REGRAFT_OK;
}

namespace detail {

// Calls a C function whose last parameter is the place for its answer.
template <class Answer, class Function, class... Arguments>
Answer ask(Function function, Arguments... arguments) {
    Answer answer{};
    check(function(arguments..., &answer));
    return answer;
}

// As `ask`, for an answer that is text.
template <class Function, class... Arguments>
std::string ask_text(Function function, Arguments... arguments) {
    const char* text = ask<const char*>(function, arguments...);
    return text ? text : "";
}

// Makes a RegraftValue, which points into `from` if that is text. A RegraftValue, such as a list, passes as it is.
template <class T>
RegraftValue wrap(const T& from) {
    RegraftValue value{};
    if constexpr (std::is_same_v<T, RegraftValue>) {
        value = from;
    } else if constexpr (std::is_same_v<T, bool>) {
        value.kind = REGRAFT_BOOL;
        value.integer = from;
    } else if constexpr (std::is_integral_v<T>) {
        value.kind = REGRAFT_INT;
        value.integer = static_cast<int64_t>(from);
    } else if constexpr (std::is_floating_point_v<T>) {
        value.kind = REGRAFT_FLOAT;
        value.number = from;
    } else if constexpr (std::is_same_v<T, Entity>) {
        value.kind = REGRAFT_ENTITY;
        value.entity = from.id;
    } else if constexpr (std::is_same_v<T, std::string>) {
        value.kind = REGRAFT_STRING;
        value.text = from.c_str();
    } else if constexpr (std::is_convertible_v<T, const char*>) {
        value.kind = REGRAFT_STRING;
        value.text = from;
    } else {
        static_assert(std::is_same_v<T, Vec2> || std::is_same_v<T, Vec3>, "no key has this type");
        value.kind = from.size() == 2 ? REGRAFT_VEC2 : REGRAFT_VEC3;
        for (size_t index = 0; index < from.size(); ++index) value.vector[index] = from[index];
    }
    return value;
}

// Reads a RegraftValue as a `T`, and fails if it holds another type.
template <class T>
T unwrap(const RegraftValue& value) {
    if (!std::is_same_v<T, RegraftValue> && value.kind != wrap(T{}).kind) {
        // With no kind, it is the answer of a call that has failed already.
        if (value.kind != 0 || REGRAFT_THROWS) fail(REGRAFT_WRONG_TYPE, "the value has another type");
        if constexpr (std::is_same_v<T, const char*>) return "";
        else return T{};
    }
    if constexpr (std::is_same_v<T, RegraftValue>) return value;
    else if constexpr (std::is_integral_v<T>) return static_cast<T>(value.integer);
    else if constexpr (std::is_floating_point_v<T>) return static_cast<T>(value.number);
    else if constexpr (std::is_same_v<T, Entity>) return {value.entity};
    else if constexpr (std::is_same_v<T, Vec2>) return {value.vector[0], value.vector[1]};
    else if constexpr (std::is_same_v<T, Vec3>) return {value.vector[0], value.vector[1], value.vector[2]};
    else return value.text;
}

template <class T, class... Others>
constexpr bool is_one_of = (std::is_same_v<T, Others> || ...);

#if REGRAFT_THROWS
// An exception can't cross Regraft, so it waits here for the call that ran the callback to throw it again.
inline thread_local std::exception_ptr thrown;
#endif

// Runs the game's part of a callback.
template <class Work>
void catching(Work work) noexcept {
#if REGRAFT_THROWS
    try {
        work();
    } catch (...) {
        if (!thrown) thrown = std::current_exception();
    }
#else
    work();
#endif
}

// Runs a destructor's call. A destructor can't throw, so an exception from a callback is dropped.
template <class Work>
void quietly(Work work) noexcept {
#if REGRAFT_THROWS
    const auto earlier = thrown;
    work();
    thrown = earlier;
#else
    work();
#endif
}

// One node's callbacks, or a function's.
struct Code {
    std::function<Status(RegraftCallData&)> tick;
    std::function<Status(RegraftCallData&)> abort;
    std::function<RegraftValue(const RegraftValue* arguments, size_t count, void* agent_data)> function;

    // The C callback for `tick`, or if `aborts`, for `abort`.
    template <bool aborts>
    static RegraftStatus run(RegraftCallData* data) noexcept {
        auto& code = *static_cast<Code*>(data->user_data);
        Status status = Status::failure;
        catching([&] { status = (aborts ? code.abort : code.tick)(*data); });
        return static_cast<RegraftStatus>(status);
    }

    // The C callback for `function`.
    static void answer(const RegraftValue* arguments, size_t count, void* self, void* npc, RegraftValue* out) noexcept {
        catching([&] { *out = static_cast<Code*>(self)->function(arguments, count, npc); });
    }
};

}  // namespace detail

inline RegraftRecipient to_entity(Entity entity) { return {REGRAFT_TO_ENTITY, entity.id, nullptr}; }
inline RegraftRecipient to_group(const char* group) { return {REGRAFT_TO_GROUP, 0, group}; }
inline RegraftRecipient to_self() { return {REGRAFT_TO_SELF, 0, nullptr}; }
inline RegraftRecipient to_own_group() { return {REGRAFT_TO_OWN_GROUP, 0, nullptr}; }
inline RegraftRecipient to_game() { return {REGRAFT_TO_GAME, 0, nullptr}; }

// One of the project's events, with its values. It keeps copies of the text that it is given.
class Message {
public:
    explicit Message(const char* name, const char* event_detail = nullptr)
        : event(keep(name)), with(keep(event_detail)) {}

    template <class T>
    Message& set(const char* name, const T& to) {
        RegraftValue value = detail::wrap(to);
        if (value.kind == REGRAFT_STRING) value.text = keep(value.text);
        values.push_back({keep(name), value});
        return *this;
    }

    // It is valid until this message changes.
    RegraftMessage view() const { return {event, with, values.data(), values.size()}; }

private:
    const char* keep(const char* text) {
        return text ? texts.emplace_back(std::make_shared<const std::string>(text))->c_str() : nullptr;
    }

    // Shared, so that a copy's pointers stay valid.
    std::vector<std::shared_ptr<const std::string>> texts;
    const char* event;
    const char* with;
    std::vector<RegraftNamedValue> values;
};

// What a function is called with, in the order of its parameters.
struct Arguments {
    const RegraftValue* values;
    size_t count;

    template <class T>
    T get(size_t index) const {
        if (index >= count) detail::fail(REGRAFT_NOT_FOUND, "the function has no such parameter");
        return detail::unwrap<T>(index < count ? values[index] : RegraftValue{});
    }
};

// One call of a node's code.
class Call {
public:
    explicit Call(RegraftCall call) : handle(call) {}
    explicit Call(RegraftCallData& given) : handle(given.call), data(&given) {}
    RegraftCallInfo info() const { return data ? data->info : detail::ask<RegraftCallInfo>(regraft_call_info, handle); }
    float dt() const { return info().dt; }
    double random() const { return detail::ask<double>(regraft_call_random, handle); }
    void set_safe(bool is_safe) const { check(regraft_call_set_safe(handle, is_safe)); }

    // Answer with this to promise that calls would do nothing until `info().now` is `time`, or an argument changes.
    Status sleep_until(double time) const {
        if (data) data->sleep_until = time;
        return Status::running;
    }

    Status fail_because(const char* reason) const {
        check(regraft_call_fail_because(handle, reason));
        return Status::failure;
    }

    void send(RegraftRecipient to, const Message& message) const {
        const RegraftMessage view = message.view();
        check(regraft_call_send(handle, to, &view));
    }

    template <class T>
    T get(const char* param) const {
        for (size_t index = 0; data && param && index < data->count; ++index) {
            const RegraftValue& given = data->arguments[index];
            if (given.kind != 0 && std::strcmp(data->names[index], param) == 0) return detail::unwrap<T>(given);
        }
        return detail::unwrap<T>(detail::ask<RegraftValue>(regraft_call_get, handle, param));
    }

    template <class T>
    void set(const char* param, const T& to) const {
        const RegraftValue value = detail::wrap(to);
        check(regraft_call_set(handle, param, &value));
        // The arguments that came with the call may be out of date now.
        if (data) data->count = 0;
    }

    const RegraftCall handle;

private:
    RegraftCallData* data = nullptr;
};

// The nodes that a game implements. `Npc` is what each agent's code is handed.
template <class Npc>
class Nodes {
public:
    Nodes() : handle(detail::ask<RegraftNodes>(regraft_nodes_create)) {}
    Nodes(const Nodes&) = delete;
    ~Nodes() { regraft_nodes_destroy(handle); }

    // A node with no memory. `description` is as for regraft_nodes_add.
    void add(const char* name, const char* description, std::function<Status(Npc&, Call)> tick) {
        auto run = [tick](RegraftCallData& data) { return tick(*static_cast<Npc*>(data.agent_data), Call(data)); };
        add(name, description, 0, {run, nullptr, nullptr});
    }

    // An action whose memory is an `Action`, with `Status tick(Npc&, Call)` and `void abort(Npc&, Call)`.
    // It starts as zeros, and is saved as its bytes.
    template <class Action>
    void add(const char* name, const char* description) {
        static_assert(std::is_trivial_v<Action> && alignof(Action) <= 8, "an action's memory must be plain data");
        auto tick = [](RegraftCallData& data) {
            return static_cast<Action*>(data.state)->tick(*static_cast<Npc*>(data.agent_data), Call(data));
        };
        auto abort = [](RegraftCallData& data) {
            static_cast<Action*>(data.state)->abort(*static_cast<Npc*>(data.agent_data), Call(data));
            return Status::failure;  // An abort's answer is ignored.
        };
        add(name, description, sizeof(Action), {tick, abort, nullptr});
    }

    // A function for expressions: `body` takes `(Npc&, Arguments)`, and returns a value of any type that a key has.
    template <class Body>
    void add_function(const char* name, const char* description, Body body) {
        auto function = [body](const RegraftValue* arguments, size_t count, void* npc) {
            // Text in the answer has to outlive this call.
            static thread_local std::invoke_result_t<Body, Npc&, Arguments> answer;
            answer = body(*static_cast<Npc*>(npc), Arguments{arguments, count});
            return detail::wrap(answer);
        };
        auto* code = codes.emplace_back(std::make_shared<detail::Code>(detail::Code{nullptr, nullptr, function})).get();
        check(regraft_nodes_add_function(handle, name, description, &detail::Code::answer, code));
    }

    std::string export_json() const { return detail::ask_text(regraft_nodes_export, handle); }

    const RegraftNodes handle;

private:
    template <class>
    friend class Runtime;

    void add(const char* name, const char* description, size_t state_size, detail::Code own) {
        auto* code = codes.emplace_back(std::make_shared<detail::Code>(std::move(own))).get();
        const RegraftDirectCallback abort = code->abort ? &detail::Code::run<true> : nullptr;
        check(regraft_nodes_add_direct(handle, name, description, state_size, &detail::Code::run<false>, abort, code));
    }

    std::vector<std::shared_ptr<detail::Code>> codes;
};

// A key's name and type. Making one is slow, and using one is quick.
template <class T>
struct Key {
    using Type = T;
    explicit Key(const char* name) : handle(detail::ask<RegraftKey>(regraft_key, name)) {}
    RegraftKey handle;
};

// One NPC's running tree. Destroying it aborts its actions, so declare it after all that they use.
// A callback may destroy one too, and then none of its callbacks runs again, not even `abort`.
class Agent {
public:
    Agent() = default;
    Agent(RegraftRuntime of, RegraftAgent agent) : runtime(of), own(agent) {}
    Agent(Agent&& other) noexcept { *this = std::move(other); }
    ~Agent() {
        detail::quietly([this] {
            if (own.id == 0) return;
            if (regraft_despawn(runtime, own) == REGRAFT_BUSY) regraft_discard_agent(runtime, own);
        });
    }

    Agent& operator=(Agent&& other) noexcept {
        std::swap(runtime, other.runtime);
        std::swap(own, other.own);
        return *this;
    }

    template <class T>
    T get(const char* key) const {
        return detail::unwrap<T>(detail::ask<RegraftValue>(regraft_get, runtime, own, key));
    }

    template <class T>
    void set(const char* key, const T& to) {
        const RegraftValue value = detail::wrap(to);
        check(regraft_set(runtime, own, key, &value));
    }

    template <class T>
    T get(Key<T> key) const {
        return detail::unwrap<T>(detail::ask<RegraftValue>(regraft_key_get, runtime, own, key.handle));
    }

    template <class T>
    void set(Key<T> key, const typename Key<T>::Type& to) {
        const RegraftValue value = detail::wrap(to);
        check(regraft_key_set(runtime, own, key.handle, &value));
    }

    void fire(const Message& message) {
        const RegraftMessage view = message.view();
        check(regraft_fire_message(runtime, own, &view));
    }

    void set_entity(Entity entity) { check(regraft_set_entity(runtime, own, entity.id)); }
    void set_group(const char* group) { check(regraft_set_group(runtime, own, group)); }
    void set_tag(const char* tag, bool has_it) { check(regraft_set_tag(runtime, own, tag, has_it)); }
    void fire(const char* event, const char* detail = nullptr) { check(regraft_fire(runtime, own, event, detail)); }
    void swap(const char* slot, const char* tree) { check(regraft_swap(runtime, own, slot, tree)); }
    void listen(bool reports = true) { check(regraft_listen(runtime, own, reports)); }
    void restart() { check(regraft_restart(runtime, own)); }
    void reset_limits() { check(regraft_reset_limits(runtime, own)); }
    void restart_tasks() { check(regraft_restart_tasks(runtime, own)); }
    bool is_paused() const { return detail::ask<int32_t>(regraft_is_paused, runtime, own) != 0; }
    std::string mounted(const char* slot) const { return detail::ask_text(regraft_mounted, runtime, own, slot); }
    std::string save() const { return detail::ask_text(regraft_save, runtime, own); }
    void record(double seconds = 60) { check(regraft_record(runtime, own, seconds)); }
    std::string recording() const { return detail::ask_text(regraft_recording, runtime, own); }
    RegraftAgent handle() const { return own; }
    explicit operator bool() const { return own.id != 0; }

private:
    RegraftRuntime runtime{};
    RegraftAgent own{};
};

// What Agent::save gave, to look into or change before it is restored.
struct Saved {
    std::string text;

    template <class T>
    T get(const char* key) const {
        return detail::unwrap<T>(detail::ask<RegraftValue>(regraft_saved_get, text.c_str(), key));
    }

    template <class T>
    void set(const char* key, const T& to) {
        const RegraftValue value = detail::wrap(to);
        const char* changed = nullptr;
        if (check(regraft_saved_set(text.c_str(), key, &value, &changed))) text = changed;
    }

    std::string running() const { return detail::ask_text(regraft_saved_running, text.c_str()); }
};

// What `regraft pack` has written, in memory. It is only needed while a runtime is being made from it.
struct Bundle {
    explicit Bundle(const void* first, size_t count) : bytes(first), size(count) {}
    const void* bytes;
    size_t size;
};

// One level's trees and world keys. An `Npc` must stay where it is for as long as its agent lives.
template <class Npc>
class Runtime {
public:
    Runtime(const Nodes<Npc>& nodes, const char* folder)
        : Runtime(nodes, detail::ask<RegraftRuntime>(regraft_load, nodes.handle, folder)) {}
    Runtime(const Nodes<Npc>& nodes, const std::vector<RegraftFile>& files)
        : Runtime(nodes, detail::ask<RegraftRuntime>(regraft_load_files, nodes.handle, files.data(), files.size())) {}
    Runtime(const Nodes<Npc>& nodes, Bundle bundle)
        : Runtime(nodes, detail::ask<RegraftRuntime>(regraft_load_bundle, nodes.handle,
                                                     static_cast<const uint8_t*>(bundle.bytes), bundle.size)) {}
    Runtime(const Runtime&) = delete;
    ~Runtime() {
        detail::quietly([this] { regraft_destroy(handle); });
    }

    // Whether it has been loaded. Only a game without exceptions needs to ask.
    explicit operator bool() const { return handle.id != 0; }

    // Frees it now, with its agents, and calls nothing back.
    void discard() { check(regraft_discard(handle)); }

    Agent spawn(const char* tree, const char* name, uint64_t seed, Npc& npc) {
        void* data = &npc;
        return {handle, detail::ask<RegraftAgent>(regraft_spawn, handle, tree, name, seed, data)};
    }

    Agent restore(const std::string& saved, const char* name, Npc& npc) {
        void* data = &npc;
        return {handle, detail::ask<RegraftAgent>(regraft_restore, handle, saved.c_str(), name, data)};
    }

    Status tick(const Agent& agent, float dt) {
        RegraftStatus status = REGRAFT_FAILURE;
        finish(regraft_tick(handle, agent.handle(), dt, &status));
        return static_cast<Status>(status);
    }

    void tick(const std::vector<RegraftAgent>& agents, float dt) {
        finish(regraft_tick_many(handle, agents.data(), agents.size(), dt, nullptr));
    }

    // Ticks all its agents, or this thread's share of them.
    void tick_crowd(float dt, size_t share = 0, size_t shares = 1) {
        finish(regraft_tick_crowd(handle, dt, share, shares));
    }

    // Sets a key of `count` agents, each to its item of `values`.
    template <class T>
    void set_many(const RegraftAgent* agents, size_t count, Key<T> key, const T* values) {
        static_assert(detail::is_one_of<T, bool, int32_t, float, Vec2, Vec3, Entity>, "set these one at a time");
        check(regraft_key_set_many(handle, agents, count, key.handle, detail::wrap(T{}).kind, values));
    }

    std::optional<RegraftEvent> poll() {
        const auto event = detail::ask<RegraftEvent>(regraft_poll, handle);
        return event.kind == REGRAFT_EVENT_NONE ? std::nullopt : std::optional(event);
    }

    template <class T>
    T world(const char* key) const {
        return detail::unwrap<T>(detail::ask<RegraftValue>(regraft_world_get, handle, key));
    }

    template <class T>
    void set_world(const char* key, const T& to) {
        const RegraftValue value = detail::wrap(to);
        check(regraft_world_set(handle, key, &value));
    }

    // A value of the event, or an argument of the task, that `poll` has just given.
    template <class T>
    T event_arg(const char* name) const {
        return detail::unwrap<T>(detail::ask<RegraftValue>(regraft_event_arg, handle, name));
    }

    template <class T>
    T group_key(const char* name, const char* key) const {
        return detail::unwrap<T>(detail::ask<RegraftValue>(regraft_group_key_get, handle, name, key));
    }

    template <class T>
    void set_group_key(const char* name, const char* key, const T& to) {
        const RegraftValue value = detail::wrap(to);
        check(regraft_group_key_set(handle, name, key, &value));
    }

    // From any thread, and from callbacks.
    void send(RegraftRecipient to, const Message& message) const {
        const RegraftMessage view = message.view();
        check(regraft_send(handle, to, &view));
    }

    void clear_group(const char* name) { check(regraft_group_clear(handle, name)); }
    std::string save_shared() const { return detail::ask_text(regraft_shared_save, handle); }
    void restore_shared(const std::string& saved) { check(regraft_shared_restore(handle, saved.c_str())); }
    void name_entity(Entity entity, const char* name) { check(regraft_name_entity(handle, entity.id, name)); }
    void forget_entities(const std::vector<Entity>& entities) {
        std::vector<uint64_t> ids;
        for (const Entity& entity : entities) ids.push_back(entity.id);
        check(regraft_forget_entities(handle, ids.data(), ids.size()));
    }
    void abort(const Agent& agent) { finish(regraft_abort(handle, agent.handle())); }
    void watch(const char* folder) { check(regraft_watch(handle, folder)); }
    void open_link(const char* game, const char* project) { check(regraft_open_link(handle, game, project, nullptr, nullptr)); }
    void remove_file(const char* path) { check(regraft_remove_file(handle, path)); }
    void update() { check(regraft_update(handle)); }
    std::string problems() const { return detail::ask_text(regraft_problems, handle); }

    const RegraftRuntime handle;

private:
    Runtime(const Nodes<Npc>& nodes, RegraftRuntime loaded) : handle(loaded), codes(nodes.codes) {}

    // Ends a call that may have run callbacks: it throws what they threw.
    void finish(RegraftResult result) {
#if REGRAFT_THROWS
        if (detail::thrown) std::rethrow_exception(std::exchange(detail::thrown, nullptr));
#endif
        check(result);
    }

    // Keeps the callbacks alive after their Nodes are gone.
    std::vector<std::shared_ptr<detail::Code>> codes;
};

#if !REGRAFT_THROWS
}  // namespace without_exceptions
#endif
}  // namespace regraft

#pragma pop_macro("check")
