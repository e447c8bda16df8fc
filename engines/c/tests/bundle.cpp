// Loads the bundle that its argument names, and swaps a slot.
#include <fstream>
#include <iostream>
#include <iterator>
#include <string>

#include "regraft.hpp"

int main(int, char** arguments) {
    std::ifstream file(arguments[1], std::ios::binary);
    const std::string bytes(std::istreambuf_iterator<char>(file), {});
    regraft::Nodes<int> nodes;
    try {
        regraft::Runtime<int> cut_short(nodes, regraft::Bundle(bytes.data(), bytes.size() - 1));
    } catch (const regraft::Error& error) {
        std::cout << (error.result == REGRAFT_INVALID_BUNDLE) << "\n";
    }
    regraft::Runtime<int> runtime(nodes, regraft::Bundle(bytes.data(), bytes.size()));
    int npc = 0;
    auto agent = runtime.spawn("main", "Ann", 1, npc);
    std::cout << (runtime.tick(agent, 0.1f) == regraft::Status::success) << "\n";
    agent.swap("Job", "rest");
    std::cout << (runtime.tick(agent, 0.1f) == regraft::Status::running) << "\n";
}
