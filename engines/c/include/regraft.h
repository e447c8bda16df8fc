// Regraft's C API. This file is generated from the Rust source in engines/c.
//
// - A function that can fail gives a RegraftResult, and writes its answer through its last pointer.
// - Handles are checked. One that is zero, destroyed, or another runtime's gives REGRAFT_BAD_HANDLE.
// - Text is UTF-8 and ends in a zero. A pointer must be null or valid. Null is an error unless a comment allows it.
// - Text and lists that Regraft gives stay valid until the thread's next call that gives any. Copy what you keep.
// - Any thread may make any call. Calls on different agents run at once, and other calls wait their turn.
// - A callback can spawn, read keys and change agents. A change to an agent that is being ticked is made when that tick
//   ends, and one to the world or a group in the next regraft_update. If it fails then, that is logged.
// - A callback can't despawn, update, reload or destroy, nor tick or save its own agent. That gives REGRAFT_BUSY.
// - Structs never change. Later versions add functions, result codes and event kinds, so expect unknown ones.
// - Flags are int32_t, and true when they aren't zero. No callback may throw or jump out.

#pragma once

#include <stddef.h>
#include <stdint.h>

// Goes up with each release that adds to this header. A library with a lower one lacks some of it.
#define REGRAFT_API_VERSION 2

// REGRAFT_OK, or what went wrong. Later versions may add to these.
typedef int32_t RegraftResult;

// One level's trees, world keys and agents.
typedef struct RegraftRuntime {
  // Zero is no handle.
  uint64_t id;
} RegraftRuntime;

// One NPC of one runtime.
typedef struct RegraftAgent {
  // Zero is no handle.
  uint64_t id;
} RegraftAgent;

// What a node answers.
typedef int32_t RegraftStatus;

// Which field of a RegraftValue counts.
typedef int32_t RegraftType;

// The value of a key or a parameter.
typedef struct RegraftValue {
  RegraftType kind;
  float vector[3];
  int64_t integer;
  double number;
  uint64_t entity;
  const char *text;
  const struct RegraftValue *items;
  size_t count;
} RegraftValue;

// One call of a callback. It is valid on that thread until the callback returns.
typedef struct RegraftCall {
  // Zero is no handle.
  uint64_t id;
} RegraftCall;

// How a call stands.
typedef struct RegraftCallInfo {
  // Seconds of game time since the agent was spawned.
  double now;
  // The seconds that this call should account for. It is 0 if another action has used this tick.
  float dt;
  // Whether the node starts with this call.
  int32_t is_first;
  // Whether an interruption waits for this action to reach a safe point.
  int32_t yield_requested;
  // How many children a decorator or a composite has.
  int32_t child_count;
  // The index of the child that has just finished, or -1.
  int32_t finished_child;
  // That child's result.
  RegraftStatus child_status;
} RegraftCallInfo;

// Which field of a RegraftRecipient counts.
typedef int32_t RegraftRecipientKind;

// Whom an event is sent to.
typedef struct RegraftRecipient {
  RegraftRecipientKind kind;
  uint64_t entity;
  const char *group;
} RegraftRecipient;

// One of an event's values.
typedef struct RegraftNamedValue {
  // Its name in the project's declaration of the event.
  const char *name;
  // It is copied.
  struct RegraftValue value;
} RegraftNamedValue;

// One of the project's events, with its values. A value that is left out has its default.
typedef struct RegraftMessage {
  // The event's name.
  const char *event;
  // The detail that picks among the event's swaps, such as `sword`. It may be null.
  const char *detail;
  // Its values.
  const struct RegraftNamedValue *values;
  // How many there are.
  size_t count;
} RegraftMessage;

// What an event is about. Later versions may add to these, so ignore any that you don't know.
typedef int32_t RegraftEventKind;

// One thing that has happened. What its kind doesn't use is zero or empty. `agent_data` is null once the
// agent has been despawned.
typedef struct RegraftEvent {
  RegraftEventKind kind;
  struct RegraftAgent agent;
  void *agent_data;
  uint64_t task;
  const char *name;
  const char *text;
} RegraftEvent;

// The nodes that a game implements.
typedef struct RegraftNodes {
  // Zero is no handle.
  uint64_t id;
} RegraftNodes;

// A function's code. `arguments` are in the order of its parameters, and valid until it returns. It must change
// nothing in the game. Text or a list in its answer must outlive the call, and is then copied at once. An answer
// whose `kind` is 0 stands for the type's empty value.
typedef void (*RegraftFunction)(const struct RegraftValue *arguments,
                                size_t count,
                                void *user_data,
                                void *agent_data,
                                struct RegraftValue *answer);

// A key's name, ready for use. It suits every runtime and agent, outlasts reloads, and is never freed.
typedef struct RegraftKey {
  // Zero is no handle.
  uint64_t id;
} RegraftKey;

// Takes one line about a mistake of the game's. `message` is valid during the call.
typedef void (*RegraftLog)(void *user, const char *message);

// A node's code. `user_data` is its registration's, and `agent_data` its agent's. `state` is its memory: zeroed
// when it starts, aligned to 8, and saved with the agent, so keep no pointer in it.
typedef RegraftStatus (*RegraftCallback)(struct RegraftCall call, void *user_data, void *agent_data, void *state);

// One call of a RegraftDirectCallback. All of it is valid until that returns.
typedef struct RegraftCallData {
  // For the `regraft_call_` functions.
  struct RegraftCall call;
  // The agent that it is for.
  struct RegraftAgent agent;
  // As for a RegraftCallback.
  void *user_data;
  // As for a RegraftCallback.
  void *agent_data;
  // As for a RegraftCallback.
  void *state;
  // What regraft_call_info would give.
  struct RegraftCallInfo info;
  // What regraft_call_get would give for each parameter, in the order of the node's description. An output
  // that the tree has bound to no key has the `kind` 0.
  const struct RegraftValue *arguments;
  // The parameters' names.
  const char *const *names;
  // How many there are.
  size_t count;
  // It starts as 0. Setting it to a time on the clock `info.now` promises that calls would do nothing until then,
  // or until an argument changes. They may then be left out, so go by `now`, and don't add up `dt`.
  double sleep_until;
  // It starts as 1. Setting it to 0 is as regraft_call_set_safe with 0.
  int32_t is_safe;
} RegraftCallData;

// A node's code, which gets its time and its arguments with the call.
typedef RegraftStatus (*RegraftDirectCallback)(struct RegraftCallData *data);

// A project's file, in memory.
typedef struct RegraftFile {
  // Its path in the project, such as `combat/sword.tree.json`.
  const char *path;
  // Its bytes.
  const uint8_t *bytes;
  // How many there are.
  size_t size;
} RegraftFile;

// It worked.
#define REGRAFT_OK 0

// A handle is zero, destroyed, of another sort, or another runtime's.
#define REGRAFT_BAD_HANDLE 1

// A pointer is null, text isn't UTF-8, or a value makes no sense.
#define REGRAFT_BAD_ARGUMENT 2

// Nothing has that name.
#define REGRAFT_NOT_FOUND 3

// The value doesn't fit the key.
#define REGRAFT_WRONG_TYPE 4

// A tree has errors, or its contract isn't met.
#define REGRAFT_INVALID_TREE 5

// A folder can't be read or watched, or the link can't be opened.
#define REGRAFT_IO 6

// A callback can't do this, or another thread has been in a call on the agent for five seconds.
#define REGRAFT_BUSY 7

// The data comes from a newer version, or this build lacks the `live` feature.
#define REGRAFT_UNSUPPORTED 8

// There are 16 million handles of this sort already.
#define REGRAFT_LIMIT 9

// A bug in Regraft. The call stopped part of the way.
#define REGRAFT_INTERNAL 10

// The bytes aren't a bundle, or it is damaged, or an older version has packed it.
#define REGRAFT_INVALID_BUNDLE 11

// There are no more events.
#define REGRAFT_EVENT_NONE 0

// Start the action `name` as `task`, and answer with regraft_report. regraft_event_arg gives its arguments.
#define REGRAFT_EVENT_TASK_STARTED 1

// An interruption now waits for `task`.
#define REGRAFT_EVENT_TASK_YIELD 2

// No interruption waits for `task` any more.
#define REGRAFT_EVENT_TASK_GO_ON 3

// Stop `task`.
#define REGRAFT_EVENT_TASK_ABORTED 4

// A new version of the file `name` was taken.
#define REGRAFT_EVENT_FILE_APPLIED 5

// A new version of the file `name` is held back, for the reasons in `text`.
#define REGRAFT_EVENT_FILE_HELD 6

// A swap of the slot `name` to the tree `text`, or with an empty `name` a reload of that tree, was asked for.
#define REGRAFT_EVENT_SWAP_REQUESTED 7

// It waits for a safe point.
#define REGRAFT_EVENT_SWAP_PENDING 8

// The new tree is in place.
#define REGRAFT_EVENT_SWAP_COMMITTED 9

// The agent runs a new version of the tree `text`, and has kept its place.
#define REGRAFT_EVENT_TUNED 10

// The old tree runs on in the slot `name`, for the reason in `text`.
#define REGRAFT_EVENT_SWAP_REJECTED 11

// An interruption has waited five seconds for the node with the id `text` in the tree `name`.
#define REGRAFT_EVENT_LONG_WAIT 12

// A `log` node of the tree `name` says `text`.
#define REGRAFT_EVENT_LOG 13

// Something made no sense and was ignored, as `text` says.
#define REGRAFT_EVENT_FAULT 14

// A restored agent can't go on with an action, for the reason in `text`.
#define REGRAFT_EVENT_RESTARTED 15

// A million events weren't polled, and later ones were dropped.
#define REGRAFT_EVENT_OVERFLOW 16

// A reload, a save or a restore couldn't carry over the key, tag, slot or node `name`, as `text` says.
#define REGRAFT_EVENT_LOST 17

// An agent has sent the event `name` to the game, with the detail `text`. regraft_event_arg gives its values.
#define REGRAFT_EVENT_SENT 18

// The agent that stands for `entity`.
#define REGRAFT_TO_ENTITY 1

// The members of `group`, apart from the sender.
#define REGRAFT_TO_GROUP 2

// From a callback: its own agent.
#define REGRAFT_TO_SELF 3

// From a callback: the other members of its agent's group.
#define REGRAFT_TO_OWN_GROUP 4

// From a callback: the game, which polls it as REGRAFT_EVENT_SENT.
#define REGRAFT_TO_GAME 5

// Not done yet.
#define REGRAFT_RUNNING 0

// Done, and it worked.
#define REGRAFT_SUCCESS 1

// Done, and it didn't work. Any number that is no status counts as this.
#define REGRAFT_FAILURE 2

// From a decorator or a composite: add a child's index to this, to run that child until it finishes.
#define REGRAFT_RUN_CHILD 256

// `integer`, as a flag.
#define REGRAFT_BOOL 1

// `integer`.
#define REGRAFT_INT 2

// `number`.
#define REGRAFT_FLOAT 3

// `text`. An enum's value is its name.
#define REGRAFT_STRING 4

// The first two of `vector`.
#define REGRAFT_VEC2 5

// `vector`.
#define REGRAFT_VEC3 6

// `entity`: any number of the game's own. UINT64_MAX is none.
#define REGRAFT_ENTITY 7

// `items` and `count`. No item is itself a list.
#define REGRAFT_LIST 8

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Makes an agent of a tree or an archetype. `name` is what the editor calls it, and may be null. Callbacks get
// `agent_data`. The same `seed` and inputs always give the same run.
RegraftResult regraft_spawn(struct RegraftRuntime runtime,
                            const char *tree,
                            const char *name,
                            uint64_t seed,
                            void *agent_data,
                            struct RegraftAgent *agent);

// Aborts what an agent is doing, and frees it. A callback can't: see regraft_discard_agent.
RegraftResult regraft_despawn(struct RegraftRuntime runtime, struct RegraftAgent agent);

// Frees an agent, and starts no more of its callbacks, not even `abort`. It never waits, and a callback can call it.
RegraftResult regraft_discard_agent(struct RegraftRuntime runtime, struct RegraftAgent agent);

// Aborts what an agent is doing, safe point or not. Its next tick starts from the root.
RegraftResult regraft_abort(struct RegraftRuntime runtime, struct RegraftAgent agent);

// Moves an agent on by `dt` seconds. `status` may be null, and gets its root's.
RegraftResult regraft_tick(struct RegraftRuntime runtime, struct RegraftAgent agent, float dt, RegraftStatus *status);

// Ticks `count` agents in order, or none if a handle is bad. `statuses` is null, or has room for as many.
RegraftResult regraft_tick_many(struct RegraftRuntime runtime,
                                const struct RegraftAgent *agents,
                                size_t count,
                                float dt,
                                RegraftStatus *statuses);

// Ticks all of a runtime's agents, or one of several shares of them. With one thread, pass 0 and 1. With four, each
// passes its own `share`, from 0 to 3, and 4. An agent that a callback spawns may get its first tick in this frame.
RegraftResult regraft_tick_crowd(struct RegraftRuntime runtime, float dt, size_t share, size_t shares);

// Gives an agent one of the project's tags, or takes it away.
RegraftResult regraft_set_tag(struct RegraftRuntime runtime,
                              struct RegraftAgent agent,
                              const char *tag,
                              int32_t has_it);

// Fires one of the project's events at an agent. `detail`, such as `sword`, may be null.
RegraftResult regraft_fire(struct RegraftRuntime runtime,
                           struct RegraftAgent agent,
                           const char *event,
                           const char *detail);

// Asks for `tree` to be mounted in a slot at its next safe point. Null empties the slot.
RegraftResult regraft_swap(struct RegraftRuntime runtime,
                           struct RegraftAgent agent,
                           const char *slot,
                           const char *tree);

// Gives the name of the tree that is mounted in a slot now. It is empty if none is.
RegraftResult regraft_mounted(struct RegraftRuntime runtime,
                              struct RegraftAgent agent,
                              const char *slot,
                              const char **tree);

// Chooses whether an agent reports its swaps, reloads, losses, `log` nodes, long waits and faults. At first it doesn't.
RegraftResult regraft_listen(struct RegraftRuntime runtime, struct RegraftAgent agent, int32_t reports);

// Says whether the editor has paused an agent, so that the game can hold its body still too.
RegraftResult regraft_is_paused(struct RegraftRuntime runtime, struct RegraftAgent agent, int32_t *is_paused);

// Says how an action that runs elsewhere stands, for the next tick. A report for a task that has ended is ignored.
RegraftResult regraft_report(struct RegraftRuntime runtime,
                             struct RegraftAgent agent,
                             uint64_t task,
                             RegraftStatus status,
                             int32_t is_safe);

// Gives such an action's output a value, which the next tick writes to its key.
RegraftResult regraft_report_output(struct RegraftRuntime runtime,
                                    struct RegraftAgent agent,
                                    uint64_t task,
                                    const char *param,
                                    const struct RegraftValue *value);

// Tells "Why?" the reason for which a task fails. Call it before regraft_report.
RegraftResult regraft_report_reason(struct RegraftRuntime runtime,
                                    struct RegraftAgent agent,
                                    uint64_t task,
                                    const char *reason);

// Starts an agent from its root, once what it is doing has ended at a safe point. It keeps its actor keys, tags and
// mounts, and unless you call regraft_reset_limits next, its cooldowns and use limits.
RegraftResult regraft_restart(struct RegraftRuntime runtime, struct RegraftAgent agent);

// Makes all of an agent's cooldowns and use limits as new.
RegraftResult regraft_reset_limits(struct RegraftRuntime runtime, struct RegraftAgent agent);

// Why this thread's latest failed call failed. It is never null, and stays valid until the next one fails.
const char *regraft_last_error(void);

// Says how a call stands.
RegraftResult regraft_call_info(struct RegraftCall call, struct RegraftCallInfo *info);

// Gives a parameter's argument: its literal, or what its key holds now.
RegraftResult regraft_call_get(struct RegraftCall call, const char *param, struct RegraftValue *value);

// Writes to the key that the tree bound to an output. A value that doesn't fit is ignored, and after
// regraft_listen raises REGRAFT_EVENT_FAULT.
RegraftResult regraft_call_set(struct RegraftCall call, const char *param, const struct RegraftValue *value);

// Says whether the action may be interrupted before its next call. It may, unless it says otherwise in each call.
RegraftResult regraft_call_set_safe(struct RegraftCall call, int32_t is_safe);

// Gives a number from 0 up to 1, from the agent's own dice, which are saved with it.
RegraftResult regraft_call_random(struct RegraftCall call, double *number);

// Tells "Why?" the reason for which this call is about to answer REGRAFT_FAILURE.
RegraftResult regraft_call_fail_because(struct RegraftCall call, const char *reason);

// Sends an event, as a `send` node does. A condition can't.
RegraftResult regraft_call_send(struct RegraftCall call,
                                struct RegraftRecipient to,
                                const struct RegraftMessage *message);

// Takes the oldest event. Its kind is REGRAFT_EVENT_NONE once there are no more.
RegraftResult regraft_poll(struct RegraftRuntime runtime, struct RegraftEvent *event);

// Gives an argument of a task or a value of an event, right after the poll that gave REGRAFT_EVENT_TASK_STARTED or
// REGRAFT_EVENT_SENT.
RegraftResult regraft_event_arg(struct RegraftRuntime runtime, const char *param, struct RegraftValue *value);

// Adds a function that expressions can call, such as `can_see(target)`. `description` is its entry of a
// `*.nodes.json` file: `{"role": "function", "params": {"target": {"type": "entity"}}, "returns": "bool"}`.
RegraftResult regraft_nodes_add_function(struct RegraftNodes nodes,
                                         const char *name,
                                         const char *description,
                                         RegraftFunction function,
                                         void *user_data);

// Says which entity an agent stands for. Events can then be sent to it, and `me()` gives it.
RegraftResult regraft_set_entity(struct RegraftRuntime runtime, struct RegraftAgent agent, uint64_t entity);

// Gives an entity the name that the editor shows for it.
RegraftResult regraft_name_entity(struct RegraftRuntime runtime, uint64_t entity, const char *name);

// Says that `count` entities are gone. Each key that holds one becomes none, and each list loses them. It visits every
// agent, so pass a frame's worth at once.
RegraftResult regraft_forget_entities(struct RegraftRuntime runtime, const uint64_t *entities, size_t count);

// Puts an agent in the group of this name, or with a null `group`, takes it out of its group. Members' writes,
// events and tokens pass between them in regraft_update.
RegraftResult regraft_set_group(struct RegraftRuntime runtime, struct RegraftAgent agent, const char *group);

// Gives the value of one of a group's keys.
RegraftResult regraft_group_key_get(struct RegraftRuntime runtime,
                                    const char *group,
                                    const char *key,
                                    struct RegraftValue *value);

// Sets one of a group's keys. Its members see that in their next tick.
RegraftResult regraft_group_key_set(struct RegraftRuntime runtime,
                                    const char *group,
                                    const char *key,
                                    const struct RegraftValue *value);

// Puts a group's keys back to their defaults, and frees its memory. A group outlives its members until then.
RegraftResult regraft_group_clear(struct RegraftRuntime runtime, const char *group);

// Gives the world's keys, the groups', and the events that are on their way, as text for a saved game.
RegraftResult regraft_shared_save(struct RegraftRuntime runtime, const char **saved);

// Puts back what regraft_shared_save gave. Do it before agents. A value that a patch has left no key for is logged.
RegraftResult regraft_shared_restore(struct RegraftRuntime runtime, const char *saved);

// Gives an actor key's value.
RegraftResult regraft_get(struct RegraftRuntime runtime,
                          struct RegraftAgent agent,
                          const char *key,
                          struct RegraftValue *value);

// Sets an actor key. Guards that read it look again on the next tick.
RegraftResult regraft_set(struct RegraftRuntime runtime,
                          struct RegraftAgent agent,
                          const char *key,
                          const struct RegraftValue *value);

// Gives the handle for a key's name. The same name always gives the same one.
RegraftResult regraft_key(const char *name, struct RegraftKey *key);

// As regraft_get.
RegraftResult regraft_key_get(struct RegraftRuntime runtime,
                              struct RegraftAgent agent,
                              struct RegraftKey key,
                              struct RegraftValue *value);

// As regraft_set, and quicker.
RegraftResult regraft_key_set(struct RegraftRuntime runtime,
                              struct RegraftAgent agent,
                              struct RegraftKey key,
                              const struct RegraftValue *value);

// Sets one key of `count` agents, each to its item of `values`. By `kind`, an item is a uint8_t flag, an int32_t, a
// float, two or three floats, or an entity's uint64_t. It gives the first failure, and sets all the others.
RegraftResult regraft_key_set_many(struct RegraftRuntime runtime,
                                   const struct RegraftAgent *agents,
                                   size_t count,
                                   struct RegraftKey key,
                                   RegraftType kind,
                                   const void *values);

// Chooses where the whole process's faults go, such as a callback reading a parameter that it didn't declare. At first,
// and with a null `callback`, they go to standard error. Each is reported the first time, the tenth, the hundredth and
// so on, on the thread that made the mistake.
RegraftResult regraft_set_log(RegraftLog callback, void *user);

// As regraft_fire, for an event that has values.
RegraftResult regraft_fire_message(struct RegraftRuntime runtime,
                                   struct RegraftAgent agent,
                                   const struct RegraftMessage *message);

// Sends an event to an entity or a group, from any thread or callback. It never waits. The event arrives
// in their first tick after the next regraft_update, and a mistake in it is a fault then.
RegraftResult regraft_send(struct RegraftRuntime runtime,
                           struct RegraftRecipient to,
                           const struct RegraftMessage *message);

// Makes an empty set of nodes.
RegraftResult regraft_nodes_create(struct RegraftNodes *nodes);

// Frees a set of nodes. Runtimes that were loaded with it go on.
RegraftResult regraft_nodes_destroy(struct RegraftNodes nodes);

// Adds a node. `description` is its entry of a `*.nodes.json` file, such as
// `{"role": "action", "params": {"speed": {"type": "float"}}}`.
//
// `abort` is called if the node is interrupted, and may be null. Its answer is ignored, as a service's is. An action
// with a null `tick` runs elsewhere, and gets no callbacks: see REGRAFT_EVENT_TASK_STARTED.
//
// Conditions and services have no state, and others up to 65,536 bytes, of which 16 need no allocation.
RegraftResult regraft_nodes_add(struct RegraftNodes nodes,
                                const char *name,
                                const char *description,
                                size_t state_size,
                                RegraftCallback tick,
                                RegraftCallback abort,
                                void *user_data);

// As regraft_nodes_add, for callbacks that get their time and their arguments with the call. That is quicker, above
// all from another language.
RegraftResult regraft_nodes_add_direct(struct RegraftNodes nodes,
                                       const char *name,
                                       const char *description,
                                       size_t state_size,
                                       RegraftDirectCallback tick,
                                       RegraftDirectCallback abort,
                                       void *user_data);

// Gives the text of a `*.nodes.json` file that declares these nodes to the editor.
RegraftResult regraft_nodes_export(struct RegraftNodes nodes, const char **json);

// Loads the project in `folder`. A tree with errors doesn't stop the others: see regraft_problems.
RegraftResult regraft_load(struct RegraftNodes nodes, const char *folder, struct RegraftRuntime *runtime);

// Loads a project from memory. The files are copied.
RegraftResult regraft_load_files(struct RegraftNodes nodes,
                                 const struct RegraftFile *files,
                                 size_t count,
                                 struct RegraftRuntime *runtime);

// Loads a project that `regraft pack` has made into a bundle. The bytes aren't needed afterwards. A tree that has a
// node which this game lacks doesn't stop the others: see regraft_problems.
RegraftResult regraft_load_bundle(struct RegraftNodes nodes,
                                  const uint8_t *bytes,
                                  size_t size,
                                  struct RegraftRuntime *runtime);

// Checks the project in `folder`, and gives it as a bundle, as `regraft pack` does. The answer's `path` is null.
RegraftResult regraft_pack(const char *folder, struct RegraftFile *bundle);

// Aborts what its agents are doing, and frees it with them. When this returns, its threads have ended. Windows lets
// none end during `DllMain`, so call it before that.
RegraftResult regraft_destroy(struct RegraftRuntime runtime);

// As regraft_destroy, but it calls nothing back. That is for a host whose own code or objects are gone.
RegraftResult regraft_discard(struct RegraftRuntime runtime);

// Gives everything that is wrong with the loaded files, as text for a log. It is empty if nothing is.
RegraftResult regraft_problems(struct RegraftRuntime runtime, const char **report);

// Takes new versions of some files. Agents move to them in their next tick. Events say what became of each.
RegraftResult regraft_reload_files(struct RegraftRuntime runtime, const struct RegraftFile *files, size_t count);

// Takes a file out of the project. An agent that runs its tree goes on with it. An event says what became of it.
RegraftResult regraft_remove_file(struct RegraftRuntime runtime, const char *path);

// Reloads the files in `folder` whenever they are saved. regraft_update takes them in.
RegraftResult regraft_watch(struct RegraftRuntime runtime, const char *folder);

// Shows the game, under the name `game`, to an editor that has the `project` folder open.
//
// A game on another device passes null for `project`, and an `address` such as `0.0.0.0:7000` instead of null. The
// link isn't encrypted. `how_to_connect` may be null, and gets the address and the token, with a space between.
RegraftResult regraft_open_link(struct RegraftRuntime runtime,
                                const char *game,
                                const char *project,
                                const char *address,
                                const char **how_to_connect);

// Passes on what agents have sent and written to their groups, takes in saved files, and answers the editor. Call it
// once a frame. It waits only for the ticks that other threads are in.
RegraftResult regraft_update(struct RegraftRuntime runtime);

// Gives a world key's value.
RegraftResult regraft_world_get(struct RegraftRuntime runtime, const char *key, struct RegraftValue *value);

// Sets a world key. Guards that read it look again on each agent's next tick.
RegraftResult regraft_world_set(struct RegraftRuntime runtime, const char *key, const struct RegraftValue *value);

// Gives all the world's keys as text, for a saved game.
RegraftResult regraft_world_save(struct RegraftRuntime runtime, const char **saved);

// Sets the world's keys as they were saved, leaving out those that the project no longer has. Do it before agents.
RegraftResult regraft_world_restore(struct RegraftRuntime runtime, const char *saved);

// Gives an agent as text, for a saved game. It holds even a half-finished action, and a pending swap.
RegraftResult regraft_save(struct RegraftRuntime runtime, struct RegraftAgent agent, const char **saved);

// Keeps an agent's last `seconds` from now on, for regraft_recording. That takes 8 MB at most. With 0 it stops.
RegraftResult regraft_record(struct RegraftRuntime runtime, struct RegraftAgent agent, double seconds);

// Gives what an agent has kept, as the text of a `*.recording.json` file that the editor can replay.
// REGRAFT_NOT_FOUND if it hasn't been ticked since regraft_record.
RegraftResult regraft_recording(struct RegraftRuntime runtime, struct RegraftAgent agent, const char **text);

// Raises REGRAFT_EVENT_TASK_STARTED again for each task that an agent waits for. Call it after regraft_restore,
// unless the game has restored its own side of those tasks.
RegraftResult regraft_restart_tasks(struct RegraftRuntime runtime, struct RegraftAgent agent);

// Makes an agent from what regraft_save gave. REGRAFT_EVENT_LOST names each thing that it can't take to the trees as
// they are now, and if an action is among them, REGRAFT_EVENT_RESTARTED comes first. `name` and `agent_data` are as
// for regraft_spawn.
RegraftResult regraft_restore(struct RegraftRuntime runtime,
                              const char *saved,
                              const char *name,
                              void *agent_data,
                              struct RegraftAgent *agent);

// Gives an actor key's value in a saved agent.
RegraftResult regraft_saved_get(const char *saved, const char *key, struct RegraftValue *value);

// Gives a saved agent again, with an actor key set or added. With a null `value`, the key is taken out.
RegraftResult regraft_saved_set(const char *saved,
                                const char *key,
                                const struct RegraftValue *value,
                                const char **changed);

// Gives the kinds of the actions and waits that a saved agent was running, a line each.
RegraftResult regraft_saved_running(const char *saved, const char **kinds);

// Gives the REGRAFT_API_VERSION that the library was built with.
int32_t regraft_api_version(void);

// Gives the library's release, such as `1.2.0`.
const char *regraft_version(void);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus
