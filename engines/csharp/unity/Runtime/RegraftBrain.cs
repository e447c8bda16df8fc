#nullable enable
using System;
using UnityEngine;

namespace Regraft.Unity
{
    /// <summary>Runs a behavior tree for its game object. A node can be for any of that one's components.</summary>
    [DisallowMultipleComponent]
    public sealed class RegraftBrain : MonoBehaviour, IHasParts
    {
        [Tooltip("A main tree or an archetype.")]
        public string Tree = "";

        [Tooltip("The group whose keys, tokens and events it shares. Left empty, it has its archetype's.")]
        public string Group = "";

        [Tooltip("What trees and saved games know it by. With 0 it gets a number that lasts for this run of the game.")]
        public int EntityNumber;

        private Agent? agent;

        /// <summary>Its keys, events and swaps. It is spawned when it is first needed.</summary>
        public Agent Agent => agent is { IsDisposed: false } ? agent : Adopt(RegraftGame.Runtime.Spawn(Tree, this, name));

        /// <summary>What a key holds to mean this NPC.</summary>
        public Entity Entity => new(EntityNumber != 0 ? (uint)EntityNumber : 1UL << 32 | (uint)GetInstanceID());

        /// <summary>Goes on from what <see cref="Agent.Save"/> gave.</summary>
        public void Load(string saved)
        {
            var restored = RegraftGame.Runtime.Restore(saved, this, name);
            agent?.Dispose();
            Adopt(restored);
        }

        object? IHasParts.FindPart(Type type) => type == typeof(GameObject) ? gameObject : TryGetComponent(type, out var part) ? part : null;

        private Agent Adopt(Agent adopted)
        {
            agent = adopted;
            agent.SetEntity(Entity);
            agent.Runtime.NameEntity(Entity, name);
            if (Group != "")
            {
                agent.SetGroup(Group);
            }
            return agent;
        }

        private void Update()
        {
            try
            {
                Agent.Tick(Time.deltaTime);
            }
            catch (RegraftException exception)
            {
                // It would say the same in every frame.
                enabled = false;
                Debug.LogException(exception, this);
            }
        }

        private void OnDisable()
        {
            if (agent is { IsDisposed: false })
            {
                agent.Abort();
            }
        }

        private void OnDestroy()
        {
            if (agent is { IsDisposed: false })
            {
                agent.Dispose();
                agent.Runtime.ForgetEntities(Entity);
            }
        }
    }
}
