using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using static Regraft.Native;

namespace Regraft
{
    /// <summary>The nodes that a game implements.</summary>
    public sealed unsafe class Nodes
    {
        private readonly SortedDictionary<string, Kind> kinds = new(StringComparer.Ordinal);

        /// <summary>Adds one class.</summary>
        public Nodes Add<T>() where T : Node, new() => Add(typeof(T));

        /// <summary>Adds one class. Two can't have the same name.</summary>
        public Nodes Add(Type type)
        {
            var kind = Kind.Of(type);
            if (kinds.TryGetValue(kind.Name, out var other) && other != kind)
            {
                throw new RegraftException($"{type.FullName} is a second node with the name `{kind.Name}`");
            }
            kinds[kind.Name] = kind;
            return this;
        }

        /// <summary>Adds each class that has a <see cref="NodeAttribute"/>.</summary>
        public Nodes AddAll(Assembly assembly)
        {
            foreach (var type in assembly.GetTypes().Where(type => type.IsDefined(typeof(NodeAttribute))))
            {
                Add(type);
            }
            return this;
        }

        /// <summary>The text of a `*.nodes.json` file that declares them to the editor.</summary>
        public string Export() => With(nodes =>
        {
            byte* json;
            Check(regraft_nodes_export(nodes, &json));
            return Text(json);
        });

        internal Kind? FindAction(string name) => kinds.TryGetValue(name, out var kind) && kind.Role == "action" ? kind : null;

        internal T With<T>(Func<RegraftNodes, T> use)
        {
            CheckVersion();
            RegraftNodes nodes;
            Check(regraft_nodes_create(&nodes));
            try
            {
                foreach (var kind in kinds.Values)
                {
                    Callbacks.Register(nodes, kind);
                }
                return use(nodes);
            }
            finally
            {
                Check(regraft_nodes_destroy(nodes));
            }
        }
    }
}
