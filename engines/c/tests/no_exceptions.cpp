// The C++ header as an engine includes it: without exceptions, and after macros that have common names.
#include <iostream>

#if __has_include(<X11/Xlib.h>)
#include <X11/Xlib.h>
#endif
#define check(test) ((test) ? void() : std::abort())

#include <regraft.hpp>

struct Npc {};

int main() {
    regraft::on_error = [](const regraft::Error& error) { std::cout << error.what() << '\n'; };
    regraft::Nodes<Npc> nodes;
    nodes.add("idle", R"({"role": "action"})", [](Npc&, regraft::Call) { return regraft::Status::running; });
    const std::string tree = R"({"format": 1, "actor": {"n": {"type": "int", "default": 4}}, "root": {"kind": "idle"}})";
    const RegraftFile file{"a.tree.json", reinterpret_cast<const uint8_t*>(tree.data()), tree.size()};
    regraft::Runtime<Npc> runtime(nodes, {file});
    check(runtime && (regraft::check)(regraft_update(runtime.handle)));

    Npc npc;
    regraft::Agent agent = runtime.spawn("nobody", nullptr, 1, npc);
    std::cout << "spawned: " << bool(agent) << '\n';
    agent = runtime.spawn("a", nullptr, 1, npc);
    check(runtime.tick(agent, 1) == regraft::Status::running);
    const int nothing = agent.get<int>("nothing");
    std::cout << nothing << '\n';
    check(agent.get<std::string>("n").empty());
    std::cout << agent.get<int>("n") << '\n';

#ifdef _X11_XLIB_H_
    const Status for_xlib = Success;
    return for_xlib;
#endif
}
