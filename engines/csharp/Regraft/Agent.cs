using System;
using System.Threading;
using static Regraft.Native;

namespace Regraft
{
    /// <summary>One NPC's running tree. Any thread can call it, and so can a node.</summary>
    public sealed unsafe class Agent : IDisposable
    {
        internal static readonly Table<Agent> All = new();
        /// <summary>The actor key under which a save has its actions' fields. No tree can have this name.</summary>
        internal const string SavedRunsKey = "C# actions";

        /// <summary>What native code knows it by.</summary>
        internal readonly int Number;
        internal RegraftAgent Handle;
        internal Runs Runs;
        private int isDisposed;

        internal Agent(Runtime runtime, object npc, string name)
        {
            Runtime = runtime;
            Npc = npc ?? throw new ArgumentNullException(nameof(npc));
            Name = name;
            Number = All.Add(this);
        }

        /// <summary>Is raised by <see cref="Runtime.Update"/> for each event that it has sent to the game.</summary>
        public event Action<SentEvent>? EventSent;

        /// <summary>The runtime that has spawned it.</summary>
        public Runtime Runtime { get; }

        /// <summary>What its nodes are handed.</summary>
        public object Npc { get; }

        /// <summary>What the editor and the log call it.</summary>
        public string Name { get; }

        /// <summary>Whether it or its runtime has been disposed of.</summary>
        public bool IsDisposed => isDisposed != 0;

        /// <summary>Whether the editor has paused it, so that the game can hold its body still too.</summary>
        public bool IsPaused
        {
            get
            {
                int isPaused;
                Check(regraft_is_paused(Runtime.Handle, Handle, &isPaused));
                return isPaused != 0;
            }
        }

        /// <summary>Moves it on by so many seconds, and gives its root's status.</summary>
        public Status Tick(float dt)
        {
            int status;
            Check(regraft_tick(Runtime.Handle, Handle, dt, &status));
            Runtime.DespawnDoomed();
            return (Status)status;
        }

        /// <summary>An actor key's value.</summary>
        public T Get<T>(Key<T> key)
        {
            RegraftValue value;
            Check(regraft_key_get(Runtime.Handle, Handle, key.Handle, &value));
            return key.Type.Read<T>(&value);
        }

        /// <summary>Sets an actor key. Guards that read it look again in the next tick.</summary>
        public void Set<T>(Key<T> key, T to)
        {
            RegraftValue value;
            if (key.Type.Size > 0)
            {
                key.Type.Write(to, &value, default);
                Check(regraft_key_set(Runtime.Handle, Handle, key.Handle, &value));
                return;
            }
            using var scratch = Scratch.Open();
            key.Type.Write(to, &value, scratch);
            Check(regraft_key_set(Runtime.Handle, Handle, key.Handle, &value));
        }

        /// <summary>Fires one of the project's events at it.</summary>
        public void Fire(string name, string? detail = null)
        {
            using var scratch = Scratch.Open();
            Check(regraft_fire(Runtime.Handle, Handle, scratch.Text(name), scratch.Text(detail)));
        }

        /// <summary>Fires an event that has values.</summary>
        public void Fire(Message message)
        {
            using var scratch = Scratch.Open();
            var native = message.ToNative(scratch);
            Check(regraft_fire_message(Runtime.Handle, Handle, &native));
        }

        /// <summary>Puts a tree into a slot at the next safe point. Null empties the slot.</summary>
        public void Swap(string slot, string? tree)
        {
            using var scratch = Scratch.Open();
            Check(regraft_swap(Runtime.Handle, Handle, scratch.Text(slot), scratch.Text(tree)));
        }

        /// <summary>The tree that is in a slot now, or null.</summary>
        public string? Mounted(string slot)
        {
            using var scratch = Scratch.Open();
            byte* tree;
            Check(regraft_mounted(Runtime.Handle, Handle, scratch.Text(slot), &tree));
            return *tree == 0 ? null : Text(tree);
        }

        /// <summary>Gives it one of the project's tags, or takes that away.</summary>
        public void SetTag(string tag, bool hasIt = true)
        {
            using var scratch = Scratch.Open();
            Check(regraft_set_tag(Runtime.Handle, Handle, scratch.Text(tag), hasIt ? 1 : 0));
        }

        /// <summary>Puts it into the group of this name, or with null, takes it out of its group.</summary>
        public void SetGroup(string? group)
        {
            using var scratch = Scratch.Open();
            Check(regraft_set_group(Runtime.Handle, Handle, scratch.Text(group)));
        }

        /// <summary>Says which entity it stands for. Events can then be sent to that, and `me()` gives it.</summary>
        public void SetEntity(Entity entity) => Check(regraft_set_entity(Runtime.Handle, Handle, entity.Id));

        /// <summary>Ends its running actions, safe or not. Its next tick starts from the root.</summary>
        public void Abort() => Check(regraft_abort(Runtime.Handle, Handle));

        /// <summary>Starts it from the root at the next safe point. It keeps its keys.</summary>
        public void Restart() => Check(regraft_restart(Runtime.Handle, Handle));

        /// <summary>Makes its cooldowns and use limits as new.</summary>
        public void ResetLimits() => Check(regraft_reset_limits(Runtime.Handle, Handle));

        /// <summary>Keeps its last <paramref name="seconds"/> from now on, in 8 MB at most. With 0 it stops.</summary>
        public void Record(double seconds = 60) => Check(regraft_record(Runtime.Handle, Handle, seconds));

        /// <summary>What it has kept, as the text of a `*.recording.json` file that the editor can replay.</summary>
        public string Recording()
        {
            byte* text;
            Check(regraft_recording(Runtime.Handle, Handle, &text));
            return Text(text);
        }

        /// <summary>All of it as text, for <see cref="Runtime.Restore"/>. Call it between its ticks.</summary>
        public string Save()
        {
            using var scratch = Scratch.Open();
            byte* saved;
            Check(regraft_save(Runtime.Handle, Handle, &saved));
            var runs = new RegraftValue { kind = REGRAFT_STRING, text = scratch.Text(Runs.Save()) };
            if (*runs.text != 0)
            {
                Check(regraft_saved_set(saved, scratch.Text(SavedRunsKey), &runs, &saved));
            }
            return Text(saved);
        }

        /// <summary>Aborts what it is doing, and frees it. If a node calls this, the abort comes after the tick.</summary>
        public void Dispose()
        {
            if (MarkDisposed())
            {
                Runtime.Despawn(this);
            }
        }

        /// <summary>Says whether it hadn't been already.</summary>
        internal bool MarkDisposed() => Interlocked.Exchange(ref isDisposed, 1) == 0;

        internal void Raise(SentEvent sent) => EventSent?.Invoke(sent);
    }
}
