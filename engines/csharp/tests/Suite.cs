using System;
using System.Collections;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Numerics;
using System.Threading;
using Regraft;

namespace Game
{
    /// <summary>A project in a folder of its own. A test that can't run on this platform gives false.</summary>
    internal abstract class Suite : IDisposable
    {
        public static readonly Key<int> Count = new("count");
        public static readonly Key<float> Range = new("range");
        public static readonly Key<bool> IsScared = new("is_scared");
        public static readonly Key<string> Word = new("word");
        public static readonly Key<Vector2> Spot = new("spot");
        public static readonly Key<Entity[]> Route = new("route");

        protected readonly string Folder = Path.Combine(Path.GetTempPath(), "守卫 " + Path.GetRandomFileName());
        protected readonly Nodes Nodes = new Nodes().AddAll(typeof(Suite).Assembly);
        protected readonly Guard Guard = new();
        private readonly List<string> log = new();
        private Runtime? runtime;

        protected Suite()
        {
            Log.Handler = (level, text, exception) =>
            {
                lock (log)
                {
                    log.Add($"{level}: {text} {exception?.Message}");
                }
            };
            Project.Declare(Folder, Nodes);
            Write("regraft.json", @"{'format': 1, 'world': {'day': {'type': 'int'}}, 'group_keys': {'squad': {'morale': {'type': 'int'}}},
                'enums': {'mood': ['calm', 'very_angry']}, 'events': {'cry': {'values': {'loudness': {'type': 'int'}}}}}");
        }

        protected Runtime Runtime => runtime ??= Runtime.Load(Folder, Nodes);

        protected void Write(string file, string json) => File.WriteAllText(Path.Combine(Folder, file), json.Replace('\'', '"'));

        /// <summary>The tree `guard` does this job until it is scared.</summary>
        protected void WriteGuard(string job) => Write("guard.tree.json", @"{'format': 1, 'actor': {'count': {'type': 'int'},
            'range': {'type': 'float'}, 'is_scared': {'type': 'bool'}, 'word': {'type': 'string'}, 'spot': {'type': 'vec2'},
            'route': {'type': 'list<entity>'}, 'mood': {'type': 'mood'}},
            'root': {'id': 'top', 'kind': 'priority_list', 'args': {'retry': 0}, 'children': [
                {'id': 'fear', 'kind': 'guard', 'args': {'when': 'is_scared'}, 'children': [{'kind': 'say', 'args': {'text': 'flee'}}]},
                " + job + "]}}");

        protected Agent Spawn(string job)
        {
            WriteGuard(job);
            return Runtime.Spawn("guard", Guard, "Ann");
        }

        /// <summary>Loads the project anew, as a game that is started again does.</summary>
        protected void Restart()
        {
            Runtime.DiscardAll();
            runtime = null;
            Guard.Journal.Clear();
        }

        /// <summary>Ticks are a quarter of a second.</summary>
        protected static Status Tick(Agent agent, int count = 1)
        {
            var status = Status.Running;
            for (int frame = 0; frame < count; frame++)
            {
                agent.Runtime.Update();
                status = agent.Tick(0.25f);
            }
            return status;
        }

        protected static void Until(Func<bool> isDone) => Expect(SpinWait.SpinUntil(isDone, TimeSpan.FromSeconds(60)), true);

        protected static void Expect<T>(T actual, T expected)
        {
            static string Show(object? value) => value is IList items ? string.Join(" | ", items.Cast<object>()) : $"{value}";
            if (Show(actual) != Show(expected))
            {
                throw new InvalidOperationException($"expected {Show(expected)}, got {Show(actual)}");
            }
        }

        protected static void ExpectRefusal(string part, Action call)
        {
            try
            {
                call();
            }
            catch (RegraftException refusal) when (refusal.Message.Contains(part))
            {
                return;
            }
            throw new InvalidOperationException($"nothing was refused with `{part}`");
        }

        /// <summary>Checks what the guard has done since the last such check.</summary>
        protected void ExpectJournal(params string[] expected)
        {
            Expect(Guard.Journal.ToArray(), expected);
            Guard.Journal.Clear();
        }

        protected bool HasLogged(string part) => log.RemoveAll(line => line.Contains(part)) > 0;

        /// <summary>Each of the log's lines must have one of these parts, and each part must be there.</summary>
        public void ExpectLog(params string[] parts)
        {
            Expect(parts.Where(part => !HasLogged(part)).Concat(log).ToArray(), Array.Empty<string>());
        }

        public void Dispose()
        {
            runtime?.Dispose();
            Directory.Delete(Folder, recursive: true);
        }
    }
}
