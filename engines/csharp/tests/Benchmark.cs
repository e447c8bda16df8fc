using System;
using System.Diagnostics;
using System.Linq;
using Regraft;

namespace Game
{
    /// <summary>Times an action that reads `dt` and one argument.</summary>
    internal sealed class Benchmark : Suite
    {
        private const int Agents = 1000;
        private const int Frames = 200;

        public static void Run()
        {
            using var own = new Benchmark();
            own.WriteGuard("{'kind': 'walk_to', 'args': {'goal': 1e30}}");
            var agents = Enumerable.Range(0, Agents).Select(_ => own.Runtime.Spawn("guard", new Guard())).ToArray();
            Time("Runtime.Tick", () => own.Runtime.Tick(0.01f));
            Time("Agent.Tick", () => Array.ForEach(agents, agent => agent.Tick(0.01f)));
            Time("Agent.Set", () => Array.ForEach(agents, agent => agent.Set(Range, 1.5f)));
        }

        private static void Time(string title, Action frame)
        {
            var rounds = Enumerable.Range(0, 31).Select(_ =>
            {
                var watch = Stopwatch.StartNew();
                for (int index = 0; index < Frames; index++)
                {
                    frame();
                }
                return watch.Elapsed.TotalMilliseconds * 1e6 / Agents / Frames;
            });
            Console.WriteLine($"{title}: {rounds.OrderBy(time => time).ElementAt(15):0} ns an agent");
        }
    }
}
