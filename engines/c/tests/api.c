// The API from plain C: every call, and every way of getting one wrong.

#include <regraft.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void expect(int holds, const char* test, int line) {
    if (holds) return;
    fprintf(stderr, "line %d: %s\nlast error: %s\n", line, test, regraft_last_error());
    exit(1);
}

#define EXPECT(test) expect((test), #test, __LINE__)
#define OK(call) EXPECT((call) == REGRAFT_OK)

static RegraftRuntime runtime;
static RegraftCall stale_call;
static int aborts;

// Large enough to need the heap.
typedef struct {
    int64_t calls[4];
} Counter;

static RegraftStatus count(RegraftCall call, void* step, void* total, void* state) {
    Counter* counter = state;
    RegraftValue value;
    stale_call = call;
    EXPECT(regraft_update(runtime) == REGRAFT_BUSY && regraft_destroy(runtime) == REGRAFT_BUSY);
    EXPECT(regraft_call_get(call, "nothing", &value) == REGRAFT_NOT_FOUND);
    counter->calls[3] += *(int*)step;
    *(int64_t*)total = counter->calls[3];
    OK(regraft_call_set_safe(call, counter->calls[3] >= 30));
    return REGRAFT_RUNNING;
}

static RegraftStatus note_abort(RegraftCall call, void* step, void* total, void* state) {
    (void)call, (void)step, (void)total, (void)state;
    ++aborts;
    return REGRAFT_SUCCESS;
}

static RegraftStatus last_child(RegraftCall call, void* user_data, void* agent_data, void* state) {
    RegraftCallInfo info;
    (void)user_data, (void)agent_data, (void)state;
    OK(regraft_call_info(call, &info));
    return info.finished_child < 0 ? REGRAFT_RUN_CHILD + info.child_count - 1 : info.child_status;
}

static RegraftFile file(const char* path, const char* text) {
    return (RegraftFile){path, (const uint8_t*)text, strlen(text)};
}

static RegraftEvent next_event(RegraftEventKind kind) {
    RegraftEvent event;
    OK(regraft_poll(runtime, &event));
    EXPECT(event.kind == kind);
    return event;
}

static RegraftRuntime load(void) {
    static int step = 10;
    RegraftNodes nodes;
    RegraftRuntime loaded;
    const RegraftFile files[] = {
        file("regraft.json", "{\"format\":1, \"tags\":[\"t\"], \"events\":{\"e\":[]}, \"world\":{\"w\":{\"type\":\"vec3\"}}}"),
        file("main.tree.json", "{\"format\":1, \"actor\":{\"names\":{\"type\":\"list<string>\"}, \"n\":{\"type\":\"int\"}},"
                               "\"root\":{\"kind\":\"slot\", \"args\":{\"name\":\"S\", \"default\":\"counting\"}}}"),
        file("counting.tree.json", "{\"format\":1, \"root\":{\"kind\":\"last\", \"children\":[{\"kind\":\"fail\"}, {\"kind\":\"count\"}]}}"),
        file("errand.tree.json", "{\"format\":1, \"outputs\":{\"n\":\"int\"},"
                                 "\"root\":{\"kind\":\"fetch\", \"args\":{\"what\":\"\xE6\xB0\xB4\", \"got\":{\"key\":\"n\"}}}}"),
    };
    const char* fetch = "{\"role\":\"action\", \"params\":{\"what\":{\"type\":\"string\"}, \"got\":{\"type\":\"int\", \"direction\":\"out\"}}}";
    OK(regraft_nodes_create(&nodes));
    OK(regraft_nodes_add(nodes, "count", "{\"role\":\"action\"}", sizeof(Counter), count, note_abort, &step));
    OK(regraft_nodes_add(nodes, "last", "{\"role\":\"composite\"}", 0, last_child, NULL, NULL));
    OK(regraft_nodes_add(nodes, "fetch", fetch, 0, NULL, NULL, NULL));
    EXPECT(regraft_nodes_add(nodes, "x", "{\"role\":\"acton\"}", 0, count, NULL, NULL) == REGRAFT_BAD_ARGUMENT);
    EXPECT(regraft_nodes_add(nodes, "x", "{\"role\":\"condition\"}", 8, count, NULL, NULL) == REGRAFT_BAD_ARGUMENT);
    EXPECT(regraft_load(nodes, "no/such/folder", &loaded) == REGRAFT_IO);
    OK(regraft_load_files(nodes, files, 4, &loaded));
    OK(regraft_nodes_destroy(nodes));
    EXPECT(regraft_nodes_destroy(nodes) == REGRAFT_BAD_HANDLE);
    return loaded;
}

static void a_saved_agent_goes_on_and_its_swap_waits_for_the_safe_point(void) {
    int64_t totals[2] = {0};
    RegraftAgent agents[2];
    RegraftStatus statuses[2];
    RegraftValue value = {.kind = REGRAFT_INT, .integer = 7};
    const char* text;
    OK(regraft_spawn(runtime, "main", NULL, 1, &totals[0], &agents[0]));
    OK(regraft_tick(runtime, agents[0], 0.1f, NULL));
    OK(regraft_swap(runtime, agents[0], "S", "errand"));
    OK(regraft_save(runtime, agents[0], &text));
    OK(regraft_restore(runtime, text, "copy", &totals[1], &agents[1]));
    OK(regraft_listen(runtime, agents[1], 1));
    OK(regraft_record(runtime, agents[1], 60));
    for (int frame = 0; frame < 2; ++frame) OK(regraft_tick_many(runtime, agents, 2, 0.1f, statuses));
    EXPECT(regraft_recording(runtime, agents[0], &text) == REGRAFT_NOT_FOUND);
    OK(regraft_recording(runtime, agents[1], &text));
    EXPECT(strstr(text, "\"reply\":\"running\"") != NULL);
    EXPECT(totals[0] == 30 && totals[1] == 30 && aborts == 0 && statuses[1] == REGRAFT_RUNNING);
    EXPECT(next_event(REGRAFT_EVENT_SWAP_PENDING).agent_data == &totals[1]);

    OK(regraft_tick(runtime, agents[1], 0.1f, NULL));
    EXPECT(aborts == 1 && strcmp(next_event(REGRAFT_EVENT_SWAP_COMMITTED).text, "errand") == 0);
    const uint64_t task = next_event(REGRAFT_EVENT_TASK_STARTED).task;
    OK(regraft_report_output(runtime, agents[1], task, "got", &value));
    OK(regraft_event_arg(runtime, "what", &value));
    EXPECT(strcmp(value.text, "\xE6\xB0\xB4") == 0);
    OK(regraft_report(runtime, agents[1], task, REGRAFT_SUCCESS, 1));
    OK(regraft_tick(runtime, agents[1], 0.1f, statuses));
    OK(regraft_get(runtime, agents[1], "n", &value));
    EXPECT(statuses[0] == REGRAFT_SUCCESS && value.integer == 7);

    for (int index = 0; index < 2; ++index) OK(regraft_despawn(runtime, agents[index]));
    EXPECT(aborts == 2);
    next_event(REGRAFT_EVENT_NONE);
}

static void values_and_files_go_in_and_come_back(RegraftAgent agent) {
    const RegraftValue names[] = {{.kind = REGRAFT_STRING, .text = "a"}, {.kind = REGRAFT_STRING, .text = "b"}};
    RegraftValue value = {.kind = REGRAFT_LIST, .items = names, .count = 2};
    const RegraftFile broken = file("counting.tree.json", "{\"format\":1,\n\"root\":{\"kind\":\"cont\"}}");
    const char* text;
    OK(regraft_set(runtime, agent, "names", &value));
    EXPECT(regraft_set(runtime, agent, "n", &value) == REGRAFT_WRONG_TYPE);
    OK(regraft_get(runtime, agent, "names", &value));
    EXPECT(value.count == 2 && strcmp(value.items[1].text, "b") == 0);
    OK(regraft_set_tag(runtime, agent, "t", 1));
    OK(regraft_fire(runtime, agent, "e", NULL));

    OK(regraft_world_save(runtime, &text));
    OK(regraft_world_set(runtime, "w", &(RegraftValue){.kind = REGRAFT_VEC3, .vector = {1, 2, 3}}));
    OK(regraft_world_get(runtime, "w", &value));
    EXPECT(value.vector[2] == 3);
    OK(regraft_world_restore(runtime, text));
    OK(regraft_world_get(runtime, "w", &value));
    EXPECT(value.vector[2] == 0);

    OK(regraft_reload_files(runtime, &broken, 1));
    EXPECT(strstr(next_event(REGRAFT_EVENT_FILE_HELD).text, "counting.tree.json:2:9") != NULL);
}

static void wrong_handles_and_pointers_are_errors(RegraftAgent agent, const int64_t* total) {
    const RegraftRuntime other = load();
    RegraftAgent gone, stranger, reused;
    RegraftValue value = {.kind = 99};
    OK(regraft_spawn(other, "main", NULL, 1, NULL, &stranger));
    OK(regraft_spawn(runtime, "main", NULL, 1, NULL, &gone));
    OK(regraft_despawn(runtime, gone));
    OK(regraft_spawn(runtime, "main", NULL, 1, NULL, &reused));
    const RegraftAgent wrong[] = {{0}, gone, stranger, {runtime.id}, {stale_call.id}, {UINT64_MAX}};
    for (int index = 0; index < 6; ++index) {
        const RegraftAgent both[] = {agent, wrong[index]};
        EXPECT(regraft_tick_many(runtime, both, 2, 0.1f, NULL) == REGRAFT_BAD_HANDLE && *total == 0);
    }
    EXPECT(regraft_update((RegraftRuntime){agent.id}) == REGRAFT_BAD_HANDLE);
    EXPECT(regraft_call_set_safe(stale_call, 1) == REGRAFT_BAD_HANDLE);
    EXPECT(regraft_call_set_safe((RegraftCall){0}, 1) == REGRAFT_BAD_HANDLE);
    EXPECT(regraft_get(runtime, agent, NULL, &value) == REGRAFT_BAD_ARGUMENT);
    EXPECT(regraft_get(runtime, agent, "n", NULL) == REGRAFT_BAD_ARGUMENT);
    EXPECT(regraft_get(runtime, agent, "\xFF", &value) == REGRAFT_BAD_ARGUMENT);
    EXPECT(regraft_set(runtime, agent, "n", &value) == REGRAFT_BAD_ARGUMENT);
    EXPECT(regraft_tick_many(runtime, NULL, 1, 0.1f, NULL) == REGRAFT_BAD_ARGUMENT);
    EXPECT(regraft_restore(runtime, "{", NULL, NULL, &gone) == REGRAFT_BAD_ARGUMENT);
    EXPECT(regraft_spawn(runtime, "mian", NULL, 1, NULL, &gone) == REGRAFT_NOT_FOUND);
    EXPECT(strcmp(regraft_last_error(), "there is no tree `mian`: did you mean `main`?") == 0);
    OK(regraft_destroy(other));
    EXPECT(regraft_tick(other, stranger, 0.1f, NULL) == REGRAFT_BAD_HANDLE);
}

static void a_restored_task_starts_again_and_a_despawned_agent_has_no_data(void) {
    const RegraftRuntime before = runtime;
    int data = 0;
    RegraftAgent agent;
    const char* saved;
    runtime = load();
    OK(regraft_spawn(runtime, "main", NULL, 1, &data, &agent));
    OK(regraft_swap(runtime, agent, "S", "errand"));
    OK(regraft_tick(runtime, agent, 0.1f, NULL));
    next_event(REGRAFT_EVENT_TASK_STARTED);
    OK(regraft_save(runtime, agent, &saved));
    OK(regraft_restore(runtime, saved, NULL, &data, &agent));
    OK(regraft_restart_tasks(runtime, agent));
    EXPECT(next_event(REGRAFT_EVENT_TASK_STARTED).agent_data == &data);
    OK(regraft_despawn(runtime, agent));
    EXPECT(next_event(REGRAFT_EVENT_TASK_ABORTED).agent_data == NULL);
    OK(regraft_destroy(runtime));
    runtime = before;
}

static void a_saved_agent_is_read_changed_and_loaded_after_a_patch(void) {
    const RegraftRuntime before = runtime;
    const int aborts_before = aborts;
    const RegraftFile patch = file("counting.tree.json", "{\"format\":1, \"root\":{\"kind\":\"run_forever\"}}");
    RegraftValue value = {.kind = REGRAFT_INT, .integer = 9};
    int64_t total = 0;
    RegraftAgent agent;
    const char* text;
    char saved[8192];
    runtime = load();
    OK(regraft_spawn(runtime, "main", NULL, 1, &total, &agent));
    for (int frame = 0; frame < 3; ++frame) OK(regraft_tick(runtime, agent, 0.1f, NULL));
    OK(regraft_restart(runtime, agent));
    OK(regraft_reset_limits(runtime, agent));
    OK(regraft_tick(runtime, agent, 0.1f, NULL));
    EXPECT(total == 10 && aborts == aborts_before + 1);

    OK(regraft_save(runtime, agent, &text));
    OK(regraft_saved_set(text, "n", &value, &text));
    EXPECT(snprintf(saved, sizeof saved, "%s", text) < (int)sizeof saved);
    OK(regraft_saved_get(saved, "n", &value));
    EXPECT(value.integer == 9 && regraft_saved_get(saved, "m", &value) == REGRAFT_NOT_FOUND);
    OK(regraft_saved_running(saved, &text));
    EXPECT(strncmp(text, "count", 5) == 0);

    OK(regraft_reload_files(runtime, &patch, 1));
    next_event(REGRAFT_EVENT_FILE_APPLIED);
    OK(regraft_remove_file(runtime, "errand.tree.json"));
    next_event(REGRAFT_EVENT_FILE_APPLIED);
    EXPECT(regraft_swap(runtime, agent, "S", "errand") == REGRAFT_INVALID_TREE);
    OK(regraft_restore(runtime, saved, NULL, &total, &agent));
    next_event(REGRAFT_EVENT_RESTARTED);
    EXPECT(strstr(next_event(REGRAFT_EVENT_LOST).text, "count") != NULL);
    OK(regraft_get(runtime, agent, "n", &value));
    EXPECT(value.integer == 9);
    OK(regraft_destroy(runtime));
    runtime = before;
}

static void keep_line(void* line, const char* message) { snprintf(line, 200, "%s", message); }

static void a_fault_is_logged_with_nobody_listening(RegraftAgent agent) {
    char line[200] = "";
    OK(regraft_set_log(keep_line, line));
    OK(regraft_tick(runtime, agent, -7.0f, NULL));
    OK(regraft_set_log(NULL, NULL));
    EXPECT(strcmp(line, "a dt of -7 was taken as 0") == 0);
}

static void a_discarded_runtime_or_agent_calls_nothing_back(void) {
    const RegraftRuntime before = runtime;
    const int aborts_before = aborts;
    int64_t total = 0;
    RegraftAgent agents[2];
    runtime = load();
    for (int index = 0; index < 2; ++index) OK(regraft_spawn(runtime, "main", NULL, 1, &total, &agents[index]));
    EXPECT(regraft_tick_crowd(runtime, 0.1f, 1, 1) == REGRAFT_BAD_ARGUMENT);
    OK(regraft_tick_crowd(runtime, 0.1f, 0, 1));
    OK(regraft_discard_agent(runtime, agents[0]));
    EXPECT(regraft_discard_agent(runtime, agents[0]) == REGRAFT_BAD_HANDLE);
    OK(regraft_discard(runtime));
    EXPECT(total == 10 && aborts == aborts_before && regraft_discard(runtime) == REGRAFT_BAD_HANDLE);
    runtime = before;
}

static void a_key_has_a_handle(RegraftAgent agent) {
    const int32_t numbers[] = {1, 6};
    const RegraftAgent agents[] = {{0}, agent};
    RegraftValue value = {.kind = REGRAFT_FLOAT, .number = 0.5};
    RegraftKey key, same;
    OK(regraft_key("n", &key));
    OK(regraft_key("n", &same));
    EXPECT(key.id == same.id && regraft_key_set(runtime, agent, key, &value) == REGRAFT_WRONG_TYPE);
    EXPECT(regraft_key_get(runtime, agent, (RegraftKey){agent.id}, &value) == REGRAFT_BAD_HANDLE);
    EXPECT(regraft_key_set_many(runtime, agents, 2, key, REGRAFT_INT, numbers) == REGRAFT_BAD_HANDLE);
    OK(regraft_key_get(runtime, agent, key, &value));
    EXPECT(value.integer == 6);
}

int main(void) {
    EXPECT(regraft_api_version() == REGRAFT_API_VERSION && strchr(regraft_version(), '.'));
    int64_t total = 0;
    RegraftAgent agent;
    runtime = load();
    a_saved_agent_goes_on_and_its_swap_waits_for_the_safe_point();
    OK(regraft_spawn(runtime, "main", NULL, 1, &total, &agent));
    values_and_files_go_in_and_come_back(agent);
    a_key_has_a_handle(agent);
    a_discarded_runtime_or_agent_calls_nothing_back();
    wrong_handles_and_pointers_are_errors(agent, &total);
    a_restored_task_starts_again_and_a_despawned_agent_has_no_data();
    a_fault_is_logged_with_nobody_listening(agent);
    OK(regraft_destroy(runtime));
    EXPECT(aborts == 3);
    a_saved_agent_is_read_changed_and_loaded_after_a_patch();
    puts("all well");
}
