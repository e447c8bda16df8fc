using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Regraft
{
    /// <summary>One of the game's node classes: its parameters, and the instances that aren't in use.</summary>
    internal sealed unsafe class Kind
    {
        public static readonly Table<Kind> All = new();
        private static readonly ConcurrentDictionary<Type, Kind> ByType = new();

        public readonly int Number;
        public readonly string Name;
        public readonly string Role;
        /// <summary>Its entry of a `*.nodes.json` file.</summary>
        public readonly string Description;
        /// <summary>A function's.</summary>
        public readonly KeyType? Result;
        public readonly FieldInfo[] SavedFields;
        public readonly bool HasOutputs;
        private readonly Type type;
        private readonly Parameter[] parameters;
        private readonly Stack<Node> spares = new();
        /// <summary>What makes a used action as new. Null if that takes its constructor.</summary>
        private readonly (FieldInfo Field, object? Value)[]? resets;

        private Kind(Type type)
        {
            this.type = type.IsSubclassOf(typeof(Node)) ? type : throw new RegraftException("it isn't derived from one");
            var about = type.GetCustomAttribute<NodeAttribute>() ?? new NodeAttribute();
            Name = about.Name ?? Names.Snake(type.Name);
            var classes = Lineage(type).ToArray();
            Type? Base(Type generic) => classes.FirstOrDefault(one => one.IsGenericType && one.GetGenericTypeDefinition() == generic);
            Result = Base(typeof(FunctionNode<,>)) is { } function ? KeyType.Of(function.GenericTypeArguments[1]) : null;
            Role = Result != null ? "function"
                : Base(typeof(ConditionNode<>)) != null ? "condition"
                : Base(typeof(ServiceNode<>)) != null ? "service"
                : "action";

            var fields = classes.Where(one => !IsOurs(one)).SelectMany(OwnFields).ToArray();
            var sample = Make();
            var marked = fields.Where(field => field.IsDefined(typeof(ParameterAttribute)));
            parameters = marked.Select(field => new Parameter(field, field.GetCustomAttribute<ParameterAttribute>(), Make())).ToArray();
            HasOutputs = parameters.Any(parameter => parameter.About is OutputAttribute);
            SavedFields = fields.Where(field => field.IsDefined(typeof(SavedAttribute))).ToArray();
            Array.ForEach(SavedFields, field => KeyType.Of(field.FieldType));
            if (parameters.Select(one => one.Name).Distinct().Count() < parameters.Length)
            {
                throw new RegraftException("two of its parameters have one name");
            }
            Description = NodeJson.Describe(this, about, parameters, sample);

            var memory = fields.Where(field => !field.IsDefined(typeof(InputAttribute)));
            resets = Role == "action" ? memory.Select(field => (field, (object?)field.GetValue(sample))).ToArray() : Array.Empty<(FieldInfo, object?)>();
            // What an async method has left running may still refer to its instance.
            if (Base(typeof(AsyncAction<>)) != null || !resets.All(reset => CanBeShared(reset.Value)))
            {
                resets = null;
            }
            Number = All.Add(this);
        }

        public static Kind Of(Type type)
        {
            try
            {
                return ByType.GetOrAdd(type, type => new Kind(type));
            }
            catch (Exception cause) when (cause is RegraftException or MissingMethodException)
            {
                throw new RegraftException($"{type.Name} can't be a node: {cause.Message}");
            }
        }

        /// <summary>Its bases, and then itself.</summary>
        private static IEnumerable<Type> Lineage(Type? type) => type == null ? Type.EmptyTypes : Lineage(type.BaseType).Append(type);

        private static bool IsOurs(Type type) => type.Namespace == nameof(Regraft) && type.IsAbstract;

        private static IEnumerable<FieldInfo> OwnFields(Type type) =>
            type.GetFields(BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly)
                .OrderBy(field => field.MetadataToken);

        /// <summary>Whether two runs can start with this very value, and not affect each other through it.</summary>
        private static bool CanBeShared(object? value) =>
            value is null or string or Enum
            || value.GetType().IsPrimitive
            || (value is ValueType && OwnFields(value.GetType()).All(field => CanBeShared(field.GetValue(value))));

        private Node Make()
        {
            var node = (Node)Activator.CreateInstance(type, nonPublic: true);
            node.Kind = this;
            return node;
        }

        public Node Take(Agent agent)
        {
            Node? node;
            lock (spares)
            {
                spares.TryPop(out node);
            }
            node ??= Make();
            node.Meet(agent);
            return node;
        }

        public void PutBack(Node node)
        {
            node.Data = null;
            if (resets == null)
            {
                return;
            }
            node.Meet(null);
            node.Progress = default;
            foreach (var (field, value) in resets)
            {
                field.SetValue(node, value);
            }
            lock (spares)
            {
                spares.Push(node);
            }
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public void Fill(Node node, RegraftValue* arguments)
        {
            fixed (byte* anchor = &node.Anchor)
            {
                for (int index = 0; index < parameters.Length; index++)
                {
                    parameters[index].Fill(node, anchor, arguments + index);
                }
            }
        }

        public void GiveOutputs(Node node)
        {
            fixed (byte* anchor = &node.Anchor)
            {
                for (int index = 0; index < parameters.Length; index++)
                {
                    if (parameters[index].About is OutputAttribute)
                    {
                        parameters[index].Give(node, anchor, node.Data->arguments + index);
                    }
                }
            }
        }
    }
}
