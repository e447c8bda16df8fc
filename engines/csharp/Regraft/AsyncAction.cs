using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;

namespace Regraft
{
    /// <summary>
    /// An action that is written as an async method. Whatever it awaits, it goes on in one of its agent's ticks. After
    /// a saved game is loaded it starts from its top, with its saved fields and <see cref="ActionNode{TNpc}.Elapsed"/>
    /// as they were.
    /// </summary>
    public abstract class AsyncAction<TNpc> : ActionNode<TNpc> where TNpc : class
    {
        private TickContext? context;
        private Task<Status>? task;

        /// <summary>This tick's seconds.</summary>
        protected float Dt { get; private set; }

        /// <summary>Await this to go on in the next tick.</summary>
        protected TickAwaiter NextTick => new(context!, 0, false);

        /// <summary>The whole action. An abort cancels the token, and makes its own waits throw.</summary>
        protected abstract Task<Status> Act(CancellationToken ended);

        /// <summary>Await this to let some of the agent's time pass.</summary>
        protected TickAwaiter Wait(double seconds) => new(context!, Elapsed + seconds - Pause.Slack, false);

        /// <summary>Await this to go on when the action has run for so long. After a load, only the rest is waited.</summary>
        protected TickAwaiter Until(double elapsed) => new(context!, elapsed - Pause.Slack, Elapsed >= elapsed - Pause.Slack);

        /// <inheritdoc/>
        protected sealed override Status Tick(float dt)
        {
            Dt = dt;
            if (task == null)
            {
                context = new TickContext();
                using var entered = context.Enter();
                task = Act(context.Ended);
            }
            else
            {
                context!.Resume(Elapsed);
            }
            if (!task.IsCompleted)
            {
                return Status.Running;
            }
            var finished = task;
            task = null;
            var result = finished.GetAwaiter().GetResult();
            return result != Status.Running ? result : throw new RegraftException("`Act` can't end with Running");
        }

        internal sealed override void End(bool isAborted)
        {
            var unfinished = task;
            task = null;
            try
            {
                context?.End();
                if (unfinished is { IsFaulted: true })
                {
                    unfinished.GetAwaiter().GetResult();
                }
            }
            finally
            {
                base.End(isAborted);
            }
        }
    }

    /// <summary>A wait in an agent's time.</summary>
    public readonly struct TickAwaiter : ICriticalNotifyCompletion
    {
        private readonly TickContext context;
        private readonly double due;
        private readonly bool isOver;

        internal TickAwaiter(TickContext context, double due, bool isOver)
        {
            this.context = context;
            this.due = due;
            this.isOver = isOver;
        }

        /// <summary>For the compiler.</summary>
        public bool IsCompleted => isOver || context.Ended.IsCancellationRequested;

        /// <summary>For the compiler.</summary>
        public TickAwaiter GetAwaiter() => this;

        /// <summary>For the compiler.</summary>
        public void GetResult() => context.Ended.ThrowIfCancellationRequested();

        /// <inheritdoc/>
        public void OnCompleted(Action continuation) => context.At(due, continuation);

        /// <inheritdoc/>
        public void UnsafeOnCompleted(Action continuation) => context.At(due, continuation);
    }

#pragma warning disable CA1001 // A token source that has no timer needs no disposing.
    /// <summary>Keeps what one run of an action is to go on with, until its next tick.</summary>
    internal sealed class TickContext : SynchronizationContext
#pragma warning restore CA1001
    {
        private readonly CancellationTokenSource ended = new();
        private readonly ConcurrentQueue<(SendOrPostCallback Callback, object? State)> posted = new();
        private readonly List<(double Due, Action GoOn)> waits = new();

        public CancellationToken Ended => ended.Token;

        public override void Post(SendOrPostCallback d, object? state) => posted.Enqueue((d, state));

        public override SynchronizationContext CreateCopy() => this;

        public void At(double due, Action goOn) => waits.Add((due, goOn));

        public Entered Enter() => new(this);

        public void Resume(double elapsed)
        {
            // What is added meanwhile waits for the next tick.
            int postedCount = posted.IsEmpty ? 0 : posted.Count;
            for (int index = 0, left = waits.Count; left > 0; left--)
            {
                var (due, goOn) = waits[index];
                if (due > elapsed)
                {
                    index++;
                    continue;
                }
                waits.RemoveAt(index);
                using var entered = Enter();
                goOn();
            }
            while (postedCount-- > 0 && posted.TryDequeue(out var work))
            {
                using var entered = Enter();
                work.Callback(work.State);
            }
        }

        public void End()
        {
            using var entered = Enter();
            ended.Cancel();
            Resume(double.PositiveInfinity);
        }

        public readonly struct Entered : IDisposable
        {
            private readonly SynchronizationContext? outer;

            public Entered(TickContext context)
            {
                outer = Current;
                SetSynchronizationContext(context);
            }

            public void Dispose() => SetSynchronizationContext(outer);
        }
    }
}
