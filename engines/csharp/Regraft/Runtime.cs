using System;
using System.Collections.Concurrent;
using System.IO;
using System.Linq;
using System.Threading;
using static Regraft.Native;

namespace Regraft
{
    /// <summary>One level's trees, world keys and agents.</summary>
    public sealed unsafe partial class Runtime : IDisposable
    {
        private static readonly ConcurrentDictionary<Runtime, bool> Live = new();

        internal readonly RegraftRuntime Handle;
        private readonly Nodes nodes;
        /// <summary>Null for a bundle.</summary>
        private readonly string? folder;
        private readonly ConcurrentDictionary<Agent, bool> agents = new();
        /// <summary>The agents that nodes have disposed of.</summary>
        private readonly ConcurrentQueue<Agent> doomed = new();
        private volatile bool hasDoomed;
        private long lastSeed;
        private bool isWatching;

        static Runtime()
        {
            // Native threads and the editor's link would outlive the code that they call.
            AppDomain.CurrentDomain.DomainUnload += (_, _) => DiscardAll();
            AppDomain.CurrentDomain.ProcessExit += (_, _) => DiscardAll();
        }

        private Runtime(RegraftRuntime handle, Nodes nodes, string? folder)
        {
            Handle = handle;
            this.nodes = nodes;
            this.folder = folder;
            Live[this] = true;
            Log.TakeNativeFaults(true);
        }

        /// <summary>Is raised by <see cref="Update"/> for each event that a tree has sent to the game.</summary>
        public event Action<SentEvent>? EventSent;

        /// <summary>Everything that is wrong with the files, as text for a log. It is empty if nothing is.</summary>
        public string Problems
        {
            get
            {
                byte* report;
                Check(regraft_problems(Handle, &report));
                return Text(report);
            }
        }

        /// <summary>Loads the project in a folder. A tree with errors doesn't stop the others: see <see cref="Problems"/>.</summary>
        public static Runtime Load(string folder, Nodes nodes) => nodes.With(handle =>
        {
            using var scratch = Scratch.Open();
            RegraftRuntime runtime;
            Check(regraft_load(handle, scratch.Text(folder), &runtime));
            return new Runtime(runtime, nodes, Path.GetFullPath(folder));
        });

        /// <summary>Loads what <see cref="Project.Pack"/> or `regraft pack` has made.</summary>
        public static Runtime FromBundle(byte[] bundle, Nodes nodes) => nodes.With(handle =>
        {
            RegraftRuntime runtime;
            fixed (byte* bytes = bundle)
            {
                Check(regraft_load_bundle(handle, bytes, (nuint)bundle.Length, &runtime));
            }
            return new Runtime(runtime, nodes, null);
        });

        /// <summary>Frees every runtime, and calls no node. It is done by itself when the domain or the process ends.</summary>
        public static void DiscardAll()
        {
            foreach (var runtime in Live.Keys.Where(runtime => regraft_discard(runtime.Handle) == REGRAFT_OK))
            {
                runtime.Forget();
            }
        }

        private string Folder => folder ?? throw new RegraftException("this game runs a bundle, which has no files");

        /// <summary>Reloads files when they are saved. Agents that are spawned from now on log their `log` nodes.</summary>
        public void Watch()
        {
            using var scratch = Scratch.Open();
            Check(regraft_watch(Handle, scratch.Text(Folder)));
            isWatching = true;
        }

        /// <summary>Shows the game to an editor on this machine that has the project open.</summary>
        public void OpenLink(string game)
        {
            using var scratch = Scratch.Open();
            Check(regraft_open_link(Handle, scratch.Text(game), scratch.Text(Folder), null, null));
        }

        /// <summary>Makes an agent of a tree or an archetype. With no seed, agents are numbered as they are spawned.</summary>
        public Agent Spawn(string tree, object npc, string? name = null, ulong? seed = null)
        {
            using var scratch = Scratch.Open();
            var agent = new Agent(this, npc, name ?? tree);
            ulong dice = seed ?? (ulong)Interlocked.Increment(ref lastSeed);
            RegraftAgent handle;
            int result = regraft_spawn(Handle, scratch.Text(tree), scratch.Text(name), dice, (void*)agent.Number, &handle);
            return Adopt(agent, result, handle);
        }

        /// <summary>Makes an agent from what <see cref="Agent.Save"/> gave. What a patch has cost is logged.</summary>
        public Agent Restore(string saved, object npc, string? name = null)
        {
            using var scratch = Scratch.Open();
            byte* text = scratch.Text(saved);
            byte* key = scratch.Text(Agent.SavedRunsKey);
            RegraftValue value;
            string runs = "";
            if (regraft_saved_get(text, key, &value) == REGRAFT_OK)
            {
                runs = Text(value.text);
                Check(regraft_saved_set(text, key, null, &text));
                // A node's constructor may make calls that take that text's place.
                text = scratch.Text(Text(text));
            }
            var agent = new Agent(this, npc, name ?? "a restored agent");
            try
            {
                agent.Runs.Load(runs, agent, nodes);
            }
            catch (Exception cause)
            {
                Agent.All.Remove(agent.Number);
                throw new RegraftException($"the saved agent's actions can't be loaded: {cause.Message}");
            }
            RegraftAgent handle;
            int result = regraft_restore(Handle, text, scratch.Text(name), (void*)agent.Number, &handle);
            return Adopt(agent, result, handle);
        }

        private Agent Adopt(Agent agent, int result, RegraftAgent handle)
        {
            if (result != REGRAFT_OK)
            {
                Agent.All.Remove(agent.Number);
            }
            Check(result);
            agent.Handle = handle;
            agents[agent] = true;
            if (isWatching)
            {
                Check(regraft_listen(Handle, handle, 1));
            }
            return agent;
        }

        /// <summary>Ticks all its agents. Or each of several threads passes its own share, from 0, and how many there are.</summary>
        public void Tick(float dt, int share = 0, int shares = 1)
        {
            Check(regraft_tick_crowd(Handle, dt, checked((nuint)share), checked((nuint)shares)));
            DespawnDoomed();
        }

        /// <summary>Passes on events and group writes, takes in saved files, and answers the editor. Call it once a frame.</summary>
        public void Update()
        {
            Check(regraft_update(Handle));
            DespawnDoomed();
            RegraftEvent next;
            while (Live.ContainsKey(this) && regraft_poll(Handle, &next) == REGRAFT_OK && next.kind != REGRAFT_EVENT_NONE)
            {
                PassOn(next.kind, Agent.All.Items[(int)next.agent_data], Text(next.name), Text(next.text));
            }
        }

        private void PassOn(int kind, Agent? agent, string name, string text)
        {
            switch (kind)
            {
                case REGRAFT_EVENT_SENT:
                    var sent = new SentEvent(Handle, agent, name, text);
                    agent?.Raise(sent);
                    EventSent?.Invoke(sent);
                    break;
                case REGRAFT_EVENT_FILE_APPLIED: Log.Write(LogLevel.Information, $"reloaded {name}"); break;
                case REGRAFT_EVENT_FILE_HELD: Log.Write(LogLevel.Error, $"{name} is held back:\n{text}"); break;
                case REGRAFT_EVENT_LOG: Log.Write(LogLevel.Information, $"{agent?.Name}: {text}"); break;
                case REGRAFT_EVENT_LOST: Log.Write(LogLevel.Warning, agent == null ? text : $"{agent.Name}: {text}"); break;
                case REGRAFT_EVENT_SWAP_REJECTED: Log.Write(LogLevel.Error, $"{agent?.Name}: the slot `{name}` has refused a tree: {text}"); break;
            }
        }

        /// <summary>Aborts what its agents are doing, and frees it with them. When this returns, its threads have ended.</summary>
        public void Dispose()
        {
            if (Live.ContainsKey(this))
            {
                Check(regraft_destroy(Handle));
                Forget();
            }
        }

        private void Forget()
        {
            Live.TryRemove(this, out _);
            foreach (var agent in agents.Keys)
            {
                agent.MarkDisposed();
                Forget(agent);
            }
            if (Live.IsEmpty)
            {
                Log.TakeNativeFaults(false);
            }
        }

        private void Forget(Agent agent)
        {
            if (agents.TryRemove(agent, out _))
            {
                Agent.All.Remove(agent.Number);
            }
        }

        internal void Despawn(Agent agent)
        {
            if (regraft_despawn(Handle, agent.Handle) == REGRAFT_BUSY)
            {
                doomed.Enqueue(agent);
                hasDoomed = true;
            }
            else
            {
                Forget(agent);
            }
        }

        internal void DespawnDoomed()
        {
            if (!hasDoomed)
            {
                return;
            }
            hasDoomed = false;
            for (int left = doomed.Count; left > 0 && doomed.TryDequeue(out var agent); left--)
            {
                Despawn(agent);
            }
        }
    }
}
