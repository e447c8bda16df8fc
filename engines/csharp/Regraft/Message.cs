using System;
using System.Collections.Generic;
using static Regraft.Native;

namespace Regraft
{
    /// <summary>One of the project's events, with its values. It can be sent many times.</summary>
    public sealed unsafe class Message
    {
        private readonly string name;
        private readonly string? detail;
        private readonly Dictionary<string, (KeyType Type, object? Value)> values = new();

        /// <summary><paramref name="detail"/> picks among the swaps that the event stands for.</summary>
        public Message(string name, string? detail = null)
        {
            this.name = name;
            this.detail = detail;
        }

        /// <summary>Sets one of its values. One that is left out has its default.</summary>
        public Message Set<T>(string valueName, T value)
        {
            values[valueName] = (KeyType.Of(typeof(T)), value);
            return this;
        }

        internal RegraftMessage ToNative(Scratch scratch)
        {
            var named = (RegraftNamedValue*)scratch.Take(values.Count * sizeof(RegraftNamedValue));
            var next = named;
            foreach (var pair in values)
            {
                next->name = scratch.Text(pair.Key);
                pair.Value.Type.WriteObject(pair.Value.Value, &next->value, scratch);
                next++;
            }
            return new RegraftMessage { @event = scratch.Text(name), detail = scratch.Text(detail), values = named, count = (nuint)values.Count };
        }
    }

    /// <summary>Whom an event is sent to.</summary>
    public readonly unsafe struct Recipient
    {
        private readonly int kind;
        private readonly Entity entity;
        private readonly string? group;

        private Recipient(int kind, Entity entity = default, string? group = null)
        {
            this.kind = kind;
            this.entity = entity;
            this.group = group;
        }

        /// <summary>From a node: its own agent.</summary>
        public static Recipient Itself => new(REGRAFT_TO_SELF);

        /// <summary>From a node: the other members of its agent's group.</summary>
        public static Recipient OwnGroup => new(REGRAFT_TO_OWN_GROUP);

        /// <summary>From a node: the game, through <see cref="Agent.EventSent"/>.</summary>
        public static Recipient Game => new(REGRAFT_TO_GAME);

        /// <summary>The agent that stands for an entity.</summary>
        public static Recipient Entity(Entity entity) => new(REGRAFT_TO_ENTITY, entity);

        /// <summary>The members of a group, apart from the sender.</summary>
        public static Recipient Group(string group) => new(REGRAFT_TO_GROUP, group: group);

        internal RegraftRecipient ToNative(Scratch scratch) => new() { kind = kind, entity = entity.Id, group = scratch.Text(group) };
    }

    /// <summary>An event that a tree has sent to the game. Its values can be read until the handler returns.</summary>
    public readonly unsafe struct SentEvent
    {
        private readonly RegraftRuntime runtime;

        internal SentEvent(RegraftRuntime runtime, Agent? sender, string name, string detail)
        {
            this.runtime = runtime;
            Sender = sender;
            Name = name;
            Detail = detail;
        }

        /// <summary>Null if it has been disposed of since.</summary>
        public Agent? Sender { get; }

        /// <summary>The event's name.</summary>
        public string Name { get; }

        /// <summary>It is empty if there is none.</summary>
        public string Detail { get; }

        /// <summary>One of its values.</summary>
        public T Get<T>(string valueName)
        {
            using var scratch = Scratch.Open();
            RegraftValue value;
            Check(regraft_event_arg(runtime, scratch.Text(valueName), &value));
            return KeyType.Of(typeof(T)).Read<T>(&value);
        }
    }
}
