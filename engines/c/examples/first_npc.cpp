#include <iostream>
#include <regraft.hpp>

struct Npc {
    float x = 0;
};

int main() {
    regraft::Nodes<Npc> nodes;
    const char* walk_to = R"({"role": "action", "params": {"goal": {"type": "float"}}})";
    nodes.add("walk_to", walk_to, [](Npc& npc, regraft::Call call) {
        npc.x += 2 * call.dt();
        return npc.x < call.get<float>("goal") ? regraft::Status::running : regraft::Status::success;
    });

    // Or, from a folder: regraft::Runtime<Npc> runtime(nodes, "assets/ai");
    const std::string tree = R"({"format": 1, "root": {"kind": "walk_to", "args": {"goal": 3}}})";
    const RegraftFile file{"guard.tree.json", reinterpret_cast<const uint8_t*>(tree.data()), tree.size()};
    regraft::Runtime<Npc> runtime(nodes, {file});

    Npc npc;
    regraft::Agent agent = runtime.spawn("guard", "Gate guard", 7, npc);
    while (runtime.tick(agent, 0.25f) == regraft::Status::running) {}
    std::cout << npc.x << '\n';
}
