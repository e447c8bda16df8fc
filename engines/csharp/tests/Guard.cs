using System;
using System.Collections.Generic;
using System.Numerics;
using System.Threading;
using System.Threading.Tasks;
using Regraft;

namespace Game
{
    internal sealed class Guard
    {
        public readonly List<string> Journal = new();
        public readonly TaskCompletionSource<string> Door = new();
        public Func<Agent, Status> Code = _ => Status.Running;
        public float X;
    }

    internal enum Mood { Calm, VeryAngry }

    [Node(Help = "Walks \"along\" a line.", Label = "{goal}")]
    internal sealed class WalkTo : ActionNode<Guard>
    {
        [Input] public float Goal = 2.5f;

        protected override Status Tick(float dt)
        {
            Npc.X += dt;
            return Npc.X < Goal ? Status.Running : Status.Success;
        }
    }

    [Node]
    internal sealed class Say : ActionNode<Guard>
    {
        [Input] public string Text = "";

        protected override Status Tick(float dt)
        {
            Npc.Journal.Add(Text);
            return Status.Success;
        }
    }

    [Node]
    internal sealed class RunCode : ActionNode<Guard>
    {
        protected override Status Tick(float dt) => Npc.Code(Agent);

        protected override void Abort() => Npc.Journal.Add("abort");
    }

    /// <summary>It has a parameter of each sort, and takes three ticks.</summary>
    [Node]
    internal sealed class Survey : ActionNode<Guard>
    {
        [Input] public bool IsLoud = true;
        [Input] public Vector3 Place = new(1, 2, 3);
        [Input] public string Text = "水";
        [Input] public Entity[] Route = Array.Empty<Entity>();
        [Input(Enum = "mood")] public Mood Mood = Mood.VeryAngry;
        [Output] public Vector2 Spot;
        [Output] public string Word = "";
        [Output(Reads = true)] public int Count;
        [Output] public long Ticks;

        protected override Status Tick(float dt)
        {
            Spot = new Vector2(Place.Z, Route.Length);
            Word = IsLoud && Mood == Mood.VeryAngry ? Text : "hush";
            Count++;
            return ++Ticks < 3 ? Status.Running : Status.Success;
        }
    }

    [Node]
    internal sealed class Swing : CoroutineAction<Guard>
    {
        [Output] public int Damage;
        [Saved] private string[] victims = Array.Empty<string>();

        protected override IEnumerator<Pause> Act()
        {
            Npc.Journal.Add(IsResumed ? $"resume at {victims[0]}" : "start");
            try
            {
                if (victims.Length == 0)
                {
                    Safe = false;
                    yield return Until(0.5);
                    Npc.Journal.Add("hit");
                    victims = new[] { "Bo" };
                    Safe = true;
                }
                yield return Until(1);
                Damage = 7;
            }
            finally
            {
                Npc.Journal.Add("lower");
            }
        }
    }

    [Node]
    internal sealed class Knock : AsyncAction<Guard>
    {
        protected override async Task<Status> Act(CancellationToken ended)
        {
            try
            {
                await Wait(0.5);
                Npc.Journal.Add("knock");
                string answer = await Npc.Door.Task;
                Npc.Journal.Add($"{answer} at {Elapsed:0.00}".Replace(',', '.'));
                return answer == "come in" ? Status.Success : Fail("nobody is home");
            }
            finally
            {
                Npc.Journal.Add("leave");
            }
        }
    }

    [Node]
    internal sealed class Pace : CoroutineAction<Guard>
    {
        protected override IEnumerator<Pause> Act()
        {
            while (true)
            {
                Npc.X += Dt;
                yield return NextTick;
                yield return Wait(0.5);
            }
        }
    }

    [Node]
    internal sealed class Sway : AsyncAction<Guard>
    {
        protected override async Task<Status> Act(CancellationToken ended)
        {
            await Wait(1e9);
            return Status.Success;
        }
    }

    [Node]
    internal sealed class IsPast : ConditionNode<Guard>
    {
        [Input(Required = true)] public double Mark = 0;

        protected override bool Test() => Mark >= 0 ? Npc.X > Mark : throw new ArgumentException("no such mark");
    }

    [Node]
    internal sealed class Locate : ServiceNode<Guard>
    {
        [Output] public float Place;

        protected override void Tick() => Place = Npc.X;
    }

    [Node]
    internal sealed class Ahead : FunctionNode<Guard, float>
    {
        [Input] public float Steps = 1;

        protected override float Value() => Npc.X + Steps;
    }

    [Node]
    internal sealed class Greeting : FunctionNode<Guard, string>
    {
        protected override string Value() => $"hail {Agent.Name}";
    }
}
