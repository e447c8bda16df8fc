// Two guards share a key and a token, call to each other and to the game, and ask the game what they can see.
#include <iostream>
#include <regraft.hpp>
#include <thread>

using regraft::Entity;
using regraft::Status;

struct Guard {
    std::string name;
    bool is_looking;
};

const std::string project = R"({
    "format": 1,
    "group_keys": {"squad": {"target": { "type": "entity" }}},
    "tokens": {"attack": 1},
    "events": {"spotted": {"values": {"who": { "type": "entity" }}}, "cheer": {"values": {"loudness": { "type": "int" }}}}
})";

const std::string tree = R"tree({"format": 1, "uses": ["squad"], "actor": {"seen": { "type": "entity" }}, "root": {
    "kind": "priority_list", "children": [
        {"kind": "guard", "args": {"when": "is_set(target)"}, "children": [
            {"kind": "claim", "args": {"token": "attack", "wait": true}, "children": [{"kind": "strike"}]}]},
        {"kind": "stimulus", "args": {"event": "spotted"}, "values": {"who": "seen"}, "children": [
            {"kind": "guard", "args": {"when": "can_see(seen)"}, "children": [
                {"kind": "set", "args": {"key": "target", "value": "seen"}}]}]},
        {"kind": "wait", "args": {"seconds": 100}}]}})tree";

RegraftFile file(const char* path, const std::string& text) {
    return {path, reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}

int main() {
    regraft::Nodes<Guard> nodes;
    const char* signature = R"({"role": "function", "params": {"who": {"type": "entity"}}, "returns": "bool"})";
    nodes.add_function("can_see", signature, [](Guard& guard, regraft::Arguments arguments) {
        return guard.is_looking && arguments.get<Entity>(0).id == 7;
    });
    nodes.add("strike", R"({"role": "action"})", [](Guard& guard, regraft::Call call) {
        std::cout << guard.name << " strikes\n";
        call.send(regraft::to_game(), regraft::Message("cheer").set("loudness", 3));
        return call.fail_because("missed");
    });
    const std::vector<RegraftFile> files{file("regraft.json", project), file("guard.tree.json", tree)};
    regraft::Runtime<Guard> runtime(nodes, files);
    std::cout << runtime.problems();

    Guard guards[] = {{"Ann", false}, {"Bo", true}};
    std::vector<regraft::Agent> agents;
    for (Guard& guard : guards) {
        auto& agent = agents.emplace_back(runtime.spawn("guard", nullptr, 1, guard));
        agent.set_entity({agents.size()});
        agent.set_group("north");
    }
    runtime.name_entity({7}, "The thief");
    const auto frame = [&] {
        runtime.update();
        for (const auto& agent : agents) runtime.tick(agent, 0.1f);
        while (const auto event = runtime.poll()) {
            if (event->kind != REGRAFT_EVENT_SENT) continue;
            const std::string name = event->name;
            std::cout << name << " of loudness " << runtime.event_arg<int>("loudness") << "\n";
        }
    };

    const auto spotted = regraft::Message("spotted").set("who", Entity{7});
    agents[0].fire(spotted);
    frame();
    std::cout << "Ann has a target: " << (agents[0].get<Entity>("target").id == 7) << "\n";
    std::thread([&] { runtime.send(regraft::to_group("north"), spotted); }).join();
    frame();
    frame();
    std::cout << "Ann has a target: " << (agents[0].get<Entity>("target").id == 7) << "\n";
    const std::string saved = runtime.save_shared();
    frame();
    frame();

    runtime.forget_entities({Entity{7}});
    std::cout << "the group has a target: " << (runtime.group_key<Entity>("north", "target").id == 7) << "\n";
    runtime.restore_shared(saved);
    std::cout << "the group has a target: " << (runtime.group_key<Entity>("north", "target").id == 7) << "\n";
    runtime.clear_group("north");
    try {
        runtime.set_group_key("north", "target", 1.5);
    } catch (const regraft::Error& error) {
        std::cout << error.what() << "\n";
    }
}
