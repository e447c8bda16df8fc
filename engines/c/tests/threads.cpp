// Threads that tick at once, and callbacks that reach other agents meanwhile.
#include <atomic>
#include <iostream>
#include <regraft.hpp>
#include <thread>

using regraft::Call;
using regraft::Status;

#define EXPECT(test) ((test) ? void() : (std::cerr << "line " << __LINE__ << ": " #test "\n", std::exit(1)))

static void on_two_threads(std::function<void(size_t)> work) {
    std::thread other(work, 1);
    work(0);
    other.join();
}

struct Npc {
    regraft::Agent agent;
    std::function<Status(Npc&, Call)> act;
    int calls = 0;
};

using Runtime = regraft::Runtime<Npc>;
static const regraft::Key<int32_t> score("score");

static std::unique_ptr<Runtime> load() {
    static const std::string project = R"({"format": 1, "events": {"alarm": []}, "world": {"day": {"type": "int"}}})";
    static const std::string tree = R"({"format": 1, "actor": {"score": {"type": "int"}}, "root":
        {"kind": "priority_list", "children": [
            {"kind": "stimulus", "args": {"event": "alarm"}, "children": [{"kind": "run_forever"}]},
            {"kind": "act", "args": {"score": {"key": "score"}}}]}})";
    auto file = [](const char* path, const std::string& text) {
        return RegraftFile{path, reinterpret_cast<const uint8_t*>(text.data()), text.size()};
    };
    regraft::Nodes<Npc> nodes;
    nodes.add("act", R"({"role": "action", "params": {"score": {"type": "int"}}})", [](Npc& npc, Call call) {
        ++npc.calls;
        return npc.act ? npc.act(npc, call) : Status::running;
    });
    return std::make_unique<Runtime>(nodes, std::vector{file("regraft.json", project), file("a.tree.json", tree)});
}

static void no_call_is_refused_and_each_agent_gets_one_tick_a_frame() {
    const auto runtime = load();
    std::vector<Npc> npcs(200);
    for (Npc& npc : npcs) npc.agent = runtime->spawn("a", nullptr, 1, npc);
    on_two_threads([&](size_t thread) {
        for (int frame = 0; frame < 20; ++frame) {
            for (size_t index = thread; index < npcs.size(); index += 2) {
                npcs[index].agent.set(score, frame);
                runtime->tick(npcs[index].agent, 0.1f);
            }
            runtime->set_world("day", frame);
            runtime->update();
        }
    });
    on_two_threads([&](size_t thread) { runtime->tick_crowd(0.1f, thread, 2); });
    for (Npc& npc : npcs) EXPECT(npc.calls == 21 && npc.agent.get(score) == 19);
}

static void two_callbacks_read_and_write_each_others_agents() {
    const auto runtime = load();
    Npc npcs[2];
    std::atomic<int> arrived{0};
    auto meet = [&](int count) {
        for (++arrived; arrived < count;) std::this_thread::yield();
    };
    int seen[2] = {};
    for (int own = 0; own < 2; ++own) {
        npcs[own].agent = runtime->spawn("a", nullptr, 1, npcs[own]);
        npcs[own].agent.set(score, 10 + own);
        npcs[own].act = [&, own](Npc&, Call) {
            meet(2);
            seen[own] = npcs[1 - own].agent.get(score);
            npcs[1 - own].agent.set(score, 20 + own);
            npcs[1 - own].agent.fire("alarm");
            return Status::running;
        };
    }
    on_two_threads([&](size_t own) { runtime->tick(npcs[own].agent, 0.1f); });
    EXPECT(seen[0] == 11 && seen[1] == 10);
    runtime->tick_crowd(0.1f);
    EXPECT(npcs[0].agent.get(score) == 21 && npcs[1].agent.get(score) == 20);
    EXPECT(npcs[0].calls == 1 && npcs[1].calls == 1);
}

static void a_callback_changes_its_own_agent_and_the_world_and_spawns() {
    const auto runtime = load();
    Npc mother;
    std::vector<Npc> children(100);
    mother.agent = runtime->spawn("a", nullptr, 1, mother);
    mother.act = [&](Npc& own, Call) {
        EXPECT(own.agent.get(score) == 0);
        own.agent.set(score, 5);
        runtime->set_world("day", 3);
        EXPECT(own.agent.get<int>("score") == 5 && runtime->world<int>("day") == 3);
        EXPECT(regraft_tick(runtime->handle, own.agent.handle(), 1, nullptr) == REGRAFT_BUSY);
        own.agent.set("scroe", 1);
        own.agent.fire("alarm");
        for (Npc& child : children) {
            child.agent = runtime->spawn("a", nullptr, 2, child);
            child.agent.set(score, 7);
        }
        return Status::running;
    };
    std::string logged;
    regraft_set_log([](void* into, const char* line) { *static_cast<std::string*>(into) = line; }, &logged);
    runtime->tick_crowd(0.1f);
    regraft_set_log(nullptr, nullptr);
    EXPECT(logged.find("no actor key `scroe`") != std::string::npos);
    runtime->update();
    runtime->tick_crowd(0.1f);
    EXPECT(mother.calls == 1 && mother.agent.get(score) == 5 && runtime->world<int>("day") == 3);
    EXPECT(children[99].calls == 1 && children[99].agent.get(score) == 7);
}

static void a_sleeper_is_left_alone_until_its_time_or_its_argument_changes() {
    const auto runtime = load();
    Npc npcs[2];
    for (Npc& npc : npcs) {
        npc.agent = runtime->spawn("a", nullptr, 1, npc);
        npc.act = [](Npc&, Call call) { return call.sleep_until(2); };
    }
    const RegraftAgent agents[] = {npcs[0].agent.handle(), npcs[1].agent.handle()};
    const int32_t scores[] = {0, 4};
    for (int frame = 0; frame < 7; ++frame) {
        if (frame == 3) runtime->set_many(agents, 2, score, scores);
        runtime->tick_crowd(0.25f);
    }
    EXPECT(npcs[0].calls == 1 && npcs[1].calls == 2);
    runtime->tick_crowd(0.25f);
    EXPECT(npcs[0].calls == 2);
}

static void a_callback_destroys_its_own_npc() {
    const auto runtime = load();
    auto npc = std::make_unique<Npc>();
    npc->agent = runtime->spawn("a", nullptr, 1, *npc);
    const RegraftAgent handle = npc->agent.handle();
    npc->act = [](Npc& own, Call) { return own.agent = {}, Status::success; };
    runtime->tick_crowd(0.1f);
    EXPECT(npc->calls == 1 && regraft_abort(runtime->handle, handle) == REGRAFT_BAD_HANDLE);
}

int main() {
    no_call_is_refused_and_each_agent_gets_one_tick_a_frame();
    two_callbacks_read_and_write_each_others_agents();
    a_callback_changes_its_own_agent_and_the_world_and_spawns();
    a_sleeper_is_left_alone_until_its_time_or_its_argument_changes();
    a_callback_destroys_its_own_npc();
    std::cout << "all well\n";
}
