using System;

namespace Regraft.Linking
{
    /// <summary>Unity's linker knows this by its name, and keeps what has it or an attribute derived from it.</summary>
    [AttributeUsage(AttributeTargets.Class | AttributeTargets.Field)]
    public abstract class PreserveAttribute : Attribute
    {
    }
}

namespace Regraft
{
    /// <summary>Makes a class one of the game's nodes, which <see cref="Nodes.AddAll"/> finds.</summary>
    [AttributeUsage(AttributeTargets.Class, Inherited = false)]
    public sealed class NodeAttribute : Linking.PreserveAttribute
    {
        /// <summary>What files call it. Without this, the class `WalkTo` is `walk_to`.</summary>
        public string? Name { get; set; }

        /// <summary>Tells designers what it does.</summary>
        public string Help { get; set; } = "";

        /// <summary>What follows its title on the canvas, with `{param}` for an argument.</summary>
        public string Label { get; set; } = "";

        /// <summary>The name of a Phosphor icon.</summary>
        public string Icon { get; set; } = "";
    }

    /// <summary>Makes a field one of a node's parameters. It is filled before each call.</summary>
    [AttributeUsage(AttributeTargets.Field)]
    public abstract class ParameterAttribute : Linking.PreserveAttribute
    {
        /// <summary>What files call it. Without this, the field `MaxSpeed` is `max_speed`.</summary>
        public string? Name { get; set; }

        /// <summary>Tells designers what it is for.</summary>
        public string Help { get; set; } = "";

        /// <summary>For an enum: the project's enum that has the same values. Without this it is a string.</summary>
        public string? Enum { get; set; }
    }

    /// <summary>A parameter that the node reads. What the field starts with is its default.</summary>
    [AttributeUsage(AttributeTargets.Field)]
    public sealed class InputAttribute : ParameterAttribute
    {
        /// <summary>Whether every use must give it.</summary>
        public bool Required { get; set; }
    }

    /// <summary>A parameter that the node writes. After each call, a changed field is written to its key.</summary>
    [AttributeUsage(AttributeTargets.Field)]
    public sealed class OutputAttribute : ParameterAttribute
    {
        /// <summary>Whether the node needs the key's value too, so that every use must bind it.</summary>
        public bool Reads { get; set; }
    }

    /// <summary>Puts an action's field into saved games, by its name. It can have any type that a key can.</summary>
    [AttributeUsage(AttributeTargets.Field)]
    public sealed class SavedAttribute : Linking.PreserveAttribute
    {
    }
}
