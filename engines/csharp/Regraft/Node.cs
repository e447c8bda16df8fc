using System;
using static Regraft.Native;

namespace Regraft
{
    /// <summary>What a node answers.</summary>
    public enum Status
    {
        /// <summary>Not done yet.</summary>
        Running = REGRAFT_RUNNING,
        /// <summary>Done, and it worked.</summary>
        Success = REGRAFT_SUCCESS,
        /// <summary>Done, and it didn't work.</summary>
        Failure = REGRAFT_FAILURE,
    }

    /// <summary>An NPC that is made of parts, such as Unity's components. A node can then be for any of those.</summary>
    public interface IHasParts
    {
        /// <summary>Its part of this type, or null.</summary>
        object? FindPart(Type type);
    }

    /// <summary>What all the game's nodes have in common.</summary>
    public abstract unsafe class Node
    {
        /// <summary>The fields of a derived class are found by how far from this they lie.</summary>
        internal byte Anchor;
        /// <summary>Null between calls.</summary>
        internal RegraftCallData* Data;
        internal Kind Kind = null!;

        internal Node() { }

        /// <summary>The agent that it is called for.</summary>
        public Agent Agent { get; private protected set; } = null!;

        /// <summary>Seconds of game time since the agent was spawned.</summary>
        protected double Now => Call->info.now;

        private protected RegraftCallData* Call =>
            Data != null ? Data : throw new InvalidOperationException("this needs a node that a tree is calling");

        /// <summary>A number from 0 up to 1, from the agent's own dice, which are saved with it.</summary>
        protected double Roll()
        {
            double number;
            Check(regraft_call_random(Call->call, &number));
            return number;
        }

        /// <summary>Gives <see cref="Status.Failure"/>, and tells "Why?" the reason.</summary>
        protected Status Fail(string reason)
        {
            using var scratch = Scratch.Open();
            Check(regraft_call_fail_because(Call->call, scratch.Text(reason)));
            return Status.Failure;
        }

        /// <summary>Sends an event, as a `send` node does. A condition can't.</summary>
        protected void Send(Recipient to, Message message)
        {
            using var scratch = Scratch.Open();
            var native = message.ToNative(scratch);
            Check(regraft_call_send(Call->call, to.ToNative(scratch), &native));
        }

        /// <summary>Makes it ready for this agent. Null lets go of the last one.</summary>
        internal abstract void Meet(Agent? agent);

        /// <summary>One call of an action, a condition or a service.</summary>
        internal virtual Status Run(float dt) => Status.Failure;

        /// <summary>One call of a function.</summary>
        internal virtual void Answer(RegraftValue* answer) { }

        /// <summary>The last call of an action.</summary>
        internal virtual void End(bool isAborted) { }

        /// <summary>What an action keeps besides its own fields.</summary>
        internal Progress Progress;
    }

    internal struct Progress
    {
        /// <summary>The agent's time when the action began.</summary>
        public double Start;
        public bool IsUnsafe;
        public bool IsResumed;
    }

    /// <summary>A node for NPCs of one type.</summary>
    public abstract class Node<TNpc> : Node where TNpc : class
    {
        internal Node() { }

        /// <summary>What the agent was spawned for, or its part of this type.</summary>
        protected TNpc Npc { get; private set; } = null!;

        internal sealed override void Meet(Agent? agent)
        {
            Agent = agent!;
            Npc = agent == null ? null! : agent.Npc as TNpc ?? PartOf(agent.Npc);
        }

        private static TNpc PartOf(object npc) =>
            (npc as IHasParts)?.FindPart(typeof(TNpc)) as TNpc
            ?? throw new RegraftException($"the NPC is no {typeof(TNpc).Name}, and has none");
    }

    /// <summary>Something that an NPC does. Each run starts with its fields as the constructor leaves them.</summary>
    public abstract unsafe class ActionNode<TNpc> : Node<TNpc> where TNpc : class
    {
        /// <summary>While this is false, no guard, swap or reload interrupts the action.</summary>
        protected bool Safe
        {
            get => !Progress.IsUnsafe;
            set => Progress.IsUnsafe = !value;
        }

        /// <summary>Whether the action starts with this call.</summary>
        protected bool IsFirst => Call->info.is_first != 0;

        /// <summary>Whether it comes from a saved game.</summary>
        protected bool IsResumed => Progress.IsResumed;

        /// <summary>Whether an interruption is waiting for it to become safe.</summary>
        protected bool IsAskedToYield => Call->info.yield_requested != 0;

        /// <summary>Seconds of the agent's time since it started.</summary>
        protected double Elapsed => Now - Progress.Start;

        /// <summary>Does one tick of it. <paramref name="dt"/> is 0 if another action has used this tick.</summary>
        protected abstract Status Tick(float dt);

        /// <summary>Is called if it is interrupted, or has thrown an exception.</summary>
        protected virtual void Abort() { }

        /// <summary>
        /// Gives <see cref="Status.Running"/>, and promises that ticks would do nothing until <see cref="Elapsed"/> is
        /// <paramref name="elapsed"/> or an input changes. They may then be left out.
        /// </summary>
        protected Status SleepUntil(double elapsed)
        {
            Call->sleep_until = Progress.Start + elapsed;
            return Status.Running;
        }

        internal sealed override Status Run(float dt) => Tick(dt);

        internal override void End(bool isAborted)
        {
            if (isAborted)
            {
                Abort();
            }
        }
    }

    /// <summary>A question about the game. It may be asked at any time, and must change nothing.</summary>
    public abstract class ConditionNode<TNpc> : Node<TNpc> where TNpc : class
    {
        /// <summary>The answer.</summary>
        protected abstract bool Test();

        internal sealed override Status Run(float dt) => Test() ? Status.Success : Status.Failure;
    }

    /// <summary>Work that is done when a branch starts, and then at an interval. It keeps nothing in between.</summary>
    public abstract class ServiceNode<TNpc> : Node<TNpc> where TNpc : class
    {
        /// <summary>Does the work, and sets its outputs.</summary>
        protected abstract void Tick();

        internal sealed override Status Run(float dt)
        {
            Tick();
            return Status.Success;
        }
    }

    /// <summary>A function for expressions. Its inputs are the arguments, in order. It must change nothing.</summary>
    public abstract unsafe class FunctionNode<TNpc, TResult> : Node<TNpc> where TNpc : class
    {
        /// <summary>The result.</summary>
        protected abstract TResult Value();

        internal sealed override void Answer(RegraftValue* answer)
        {
            var value = Value();
            Kind.Result!.Write(value, answer, Scratch.ForAnswer());
        }
    }
}
