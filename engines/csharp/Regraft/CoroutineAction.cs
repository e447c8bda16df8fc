using System.Collections.Generic;

namespace Regraft
{
    /// <summary>What a coroutine yields: a wait, or its result.</summary>
    public readonly struct Pause
    {
        /// <summary>A float can't hold a sixtieth exactly, and a wait mustn't take a tick more for that.</summary>
        internal const double Slack = 0.0001;

        internal readonly Status Result;
        /// <summary>How long the action must have been running for. With 0 it waits for the next tick.</summary>
        internal readonly double Due;

        internal Pause(Status result, double due)
        {
            Result = result;
            Due = due;
        }

        /// <summary>Running waits for the next tick. Anything else ends the action.</summary>
        public static implicit operator Pause(Status status) => new(status, 0);
    }

    /// <summary>
    /// An action that is written as an iterator, and succeeds at its end. After a saved game is loaded it starts from
    /// its top, with its saved fields and <see cref="ActionNode{TNpc}.Elapsed"/> as they were.
    /// </summary>
    public abstract unsafe class CoroutineAction<TNpc> : ActionNode<TNpc> where TNpc : class
    {
        private const int MostStepsInATick = 1000;

        private IEnumerator<Pause>? steps;
        private double due;

        /// <summary>Yield this to go on in the next tick.</summary>
        protected static Pause NextTick => Status.Running;

        /// <summary>This tick's seconds.</summary>
        protected float Dt => Call->info.dt;

        /// <summary>The whole action. An abort runs its `finally` blocks.</summary>
        protected abstract IEnumerator<Pause> Act();

        /// <summary>Yield this to let some of the agent's time pass.</summary>
        protected Pause Wait(double seconds) => seconds > 2 * Pause.Slack ? Until(Elapsed + seconds) : NextTick;

        /// <summary>Yield this to go on when the action has run for so long. After a load, only the rest is waited.</summary>
        protected static Pause Until(double elapsed) => new(Status.Running, elapsed - Pause.Slack);

        /// <inheritdoc/>
        protected sealed override Status Tick(float dt)
        {
            steps ??= Act();
            // A time that has passed already, as after a load, takes no tick. A loop of those mustn't hang the game.
            for (int left = MostStepsInATick; left > 0 && Elapsed >= due; left--)
            {
                if (!steps.MoveNext())
                {
                    return Status.Success;
                }
                var pause = steps.Current;
                due = pause.Due;
                if (pause.Result != Status.Running || due == 0)
                {
                    return pause.Result;
                }
            }
            return SleepUntil(due);
        }

        internal sealed override void End(bool isAborted)
        {
            var ended = steps;
            steps = null;
            due = 0;
            try
            {
                ended?.Dispose();
            }
            finally
            {
                base.End(isAborted);
            }
        }
    }
}
