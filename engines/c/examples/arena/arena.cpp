// A knight fights a practice dummy. Open the project in the editor to watch, and save `combat` to change the fight.
//
//   arena PROJECT          runs at 30 frames a second, until it is stopped
//   arena PROJECT --step   runs one frame for each line of input, which is that frame's seconds

#include <chrono>
#include <iostream>
#include <regraft.hpp>
#include <thread>

using regraft::Call;
using regraft::Status;

struct Knight {
    std::string name;
    float distance = 0;
    regraft::Agent agent;

    void say(const std::string& words) const { std::cout << name << ": " << words << std::endl; }
};

// The blow can't be called off between its wind-up and its landing. The recovery after it can.
struct Attack {
    float elapsed;
    bool has_landed;

    Status tick(Knight& knight, Call call) {
        if (call.info().is_first) knight.say("winds up");
        elapsed += call.dt();
        if (!has_landed && elapsed >= call.get<float>("wind_up")) {
            has_landed = true;
            knight.distance = 2;
            call.set("hits", call.get<int>("hits") + 1);
            knight.say("lands hit " + std::to_string(call.get<int>("hits")));
        }
        call.set_safe(has_landed);
        return elapsed < call.get<float>("wind_up") + 1 ? Status::running : Status::success;
    }

    void abort(Knight& knight, Call) { knight.say(has_landed ? "cuts his recovery short" : "drops his sword"); }
};

static void add_nodes(regraft::Nodes<Knight>& nodes) {
    nodes.add<Attack>("attack", R"({"role": "action", "icon": "sword", "params": {
        "wind_up": {"type": "float", "default": 1.5}, "hits": {"type": "int", "direction": "inout"}}})");

    const char* approach = R"({"role": "action", "params": {"speed": {"type": "float", "default": 2}}})";
    nodes.add("approach", approach, [](Knight& knight, Call call) {
        knight.distance -= call.get<float>("speed") * call.dt();
        return knight.distance > 0 ? Status::running : Status::success;
    });

    const char* shout = R"({"role": "action", "params": {"words": {"type": "string"}}})";
    nodes.add("shout", shout, [](Knight& knight, Call call) {
        knight.say(call.get<std::string>("words"));
        return Status::success;
    });
}

static void show(const RegraftEvent& event) {
    const auto* knight = static_cast<const Knight*>(event.agent_data);
    switch (event.kind) {
        case REGRAFT_EVENT_FILE_APPLIED: std::cout << "reloaded " << event.name << std::endl; break;
        case REGRAFT_EVENT_FILE_HELD: std::cout << event.text << std::endl; break;
        case REGRAFT_EVENT_SWAP_PENDING: knight->say(std::string("waits to take up ") + event.text); break;
        case REGRAFT_EVENT_SWAP_COMMITTED: knight->say(std::string("has taken up ") + event.text); break;
        case REGRAFT_EVENT_LOG:
        case REGRAFT_EVENT_FAULT: knight->say(event.text); break;
        default: break;
    }
}

static void play(const char* project, bool is_stepped) {
    regraft::Nodes<Knight> nodes;
    add_nodes(nodes);
    regraft::Runtime<Knight> runtime(nodes, project);
    std::cerr << runtime.problems();
    runtime.watch(project);
    runtime.open_link("Arena", project);

    Knight knight{"Galahad", 0, {}};
    knight.agent = runtime.spawn("knight", knight.name.c_str(), 1, knight);
    knight.agent.listen();

    for (float dt = 1.0f / 30; !is_stepped || std::cin >> dt;) {
        runtime.update();
        runtime.tick(knight.agent, dt);
        while (const auto event = runtime.poll()) show(*event);
        if (is_stepped) std::cout << "frame" << std::endl;
        else std::this_thread::sleep_for(std::chrono::duration<float>(dt));
    }
}

int main(int count, char** arguments) {
    if (count < 2) {
        std::cerr << "usage: arena PROJECT [--step]\n";
        return 2;
    }
    try {
        play(arguments[1], count > 2 && arguments[2] == std::string("--step"));
    } catch (const regraft::Error& error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
