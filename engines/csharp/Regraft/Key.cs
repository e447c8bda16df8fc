using System;

namespace Regraft
{
    /// <summary>
    /// A key's name and type. Keep it in a static field. The type is bool, int, long, float, double, string, an enum,
    /// <see cref="Entity"/>, any struct of two or three floats named x, y and z, or an array of one of those.
    /// </summary>
    public sealed unsafe class Key<T>
    {
        internal readonly RegraftKey Handle;
        internal readonly KeyType Type = KeyType.Of(typeof(T));

        /// <summary>The key that files call <paramref name="name"/>.</summary>
        public Key(string name)
        {
            using var scratch = Scratch.Open();
            RegraftKey handle;
            Native.Check(Native.regraft_key(scratch.Text(name), &handle));
            Handle = handle;
            Name = name;
        }

        /// <summary>What files call it.</summary>
        public string Name { get; }
    }

    /// <summary>Any number that the game has for a thing. The default is none.</summary>
    public readonly struct Entity : IEquatable<Entity>
    {
        /// <summary>Native code takes the largest number for none, so that is stored as 0.</summary>
        private readonly ulong next;

        /// <summary>The entity with this number.</summary>
        public Entity(ulong id) => next = unchecked(id + 1);

        /// <summary>No entity.</summary>
        public static Entity None => default;

        /// <summary>Its number.</summary>
        public ulong Id => unchecked(next - 1);

        /// <summary>Whether it isn't none.</summary>
        public bool IsSet => next != 0;

        /// <summary>Whether they are the same.</summary>
        public static bool operator ==(Entity left, Entity right) => left.Equals(right);

        /// <summary>Whether they differ.</summary>
        public static bool operator !=(Entity left, Entity right) => !left.Equals(right);

        /// <inheritdoc/>
        public bool Equals(Entity other) => next == other.next;

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is Entity other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode() => next.GetHashCode();

        /// <inheritdoc/>
        public override string ToString() => IsSet ? $"entity {Id}" : "none";
    }
}
