// An action that destroys another NPC, and an abort that throws in a destructor.
#include <iostream>
#include <regraft.hpp>

struct Npc {
    std::string name;
    std::unique_ptr<Npc> victim;
    regraft::Agent agent;
};

struct Fight {
    regraft::Status tick(Npc& npc, regraft::Call call) {
        std::cout << npc.name << " fights\n";
        if (!call.info().is_first) npc.victim.reset();
        return regraft::Status::running;
    }

    void abort(Npc& npc, regraft::Call) {
        std::cout << npc.name << " stops\n";
        throw std::runtime_error("nobody hears this");
    }
};

int main() {
    regraft::Nodes<Npc> nodes;
    nodes.add<Fight>("fight", R"({"role": "action"})");
    const std::string tree = R"({"format": 1, "root": {"kind": "fight"}})";
    regraft::Runtime<Npc> runtime(nodes, {RegraftFile{"a.tree.json", reinterpret_cast<const uint8_t*>(tree.data()), tree.size()}});

    Npc ogre{"ogre", std::make_unique<Npc>(Npc{"imp", {}, {}}), {}};
    ogre.agent = runtime.spawn("a", nullptr, 1, ogre);
    ogre.victim->agent = runtime.spawn("a", nullptr, 2, *ogre.victim);
    const std::vector<RegraftAgent> both{ogre.agent.handle(), ogre.victim->agent.handle()};
    runtime.tick(both, 1);
    runtime.tick(both, 1);
    if (regraft_abort(runtime.handle, both[1]) == REGRAFT_BAD_HANDLE) std::cout << "imp is gone\n";
    ogre.agent = runtime.spawn("a", nullptr, 3, ogre);
    runtime.tick(ogre.agent, 1);
}
