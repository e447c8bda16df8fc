using System;
using System.Collections.Generic;
using System.IO;
using System.Runtime.CompilerServices;
using static Regraft.Native;

namespace Regraft
{
    /// <summary>An agent's running actions, by numbers that start at 1.</summary>
    internal unsafe struct Runs
    {
        /// <summary>The first has a field of its own, since most agents run one at a time.</summary>
        private Node? first;
        private List<Node?>? others;

        private readonly int Count => 1 + (others?.Count ?? 0);

        private Node? this[int number]
        {
            readonly get => number == 1 ? first : number > 1 && number <= Count ? others![number - 2] : null;
            set
            {
                if (number == 1)
                {
                    first = value;
                    return;
                }
                others ??= new List<Node?>();
                while (Count < number)
                {
                    others.Add(null);
                }
                others[number - 2] = value;
            }
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public readonly Node? Find(int number, Kind kind) => (number == 1 ? first : this[number]) is { } node && node.Kind == kind ? node : null;

        public Node Start(int* number, Node node, double now)
        {
            for (*number = 1; this[*number] != null;)
            {
                ++*number;
            }
            node.Progress.Start = now;
            return this[*number] = node;
        }

        public Node? Remove(int number, Kind kind)
        {
            var node = Find(number, kind);
            if (node != null)
            {
                this[number] = null;
            }
            return node;
        }

        /// <summary>Each action's saved fields by name, as text.</summary>
        public readonly string Save()
        {
            using var bytes = new MemoryStream();
            using var writer = new BinaryWriter(bytes);
            using var scratch = Scratch.Open();
            for (int number = 1; number <= Count; number++)
            {
                if (this[number] is not { } node)
                {
                    continue;
                }
                writer.Write(number);
                writer.Write(node.Kind.Name);
                writer.Write(node.Progress.Start);
                writer.Write(node.Progress.IsUnsafe);
                writer.Write(node.Kind.SavedFields.Length);
                foreach (var field in node.Kind.SavedFields)
                {
                    RegraftValue value;
                    KeyType.Of(field.FieldType).WriteObject(field.GetValue(node), &value, scratch);
                    writer.Write(field.Name);
                    Write(writer, &value);
                }
            }
            return Convert.ToBase64String(bytes.ToArray());
        }

        /// <summary>A field that is gone, or has another type now, is reported and left out.</summary>
        public void Load(string saved, Agent agent, Nodes nodes)
        {
            const int MostRuns = 1 << 16;
            using var reader = new BinaryReader(new MemoryStream(Convert.FromBase64String(saved)));
            using var scratch = Scratch.Open();
            while (reader.BaseStream.Position < reader.BaseStream.Length)
            {
                int number = reader.ReadInt32();
                var node = number is >= 1 and <= MostRuns ? nodes.FindAction(reader.ReadString())?.Take(agent) : throw new FormatException();
                var progress = new Progress { Start = reader.ReadDouble(), IsUnsafe = reader.ReadBoolean(), IsResumed = true };
                for (int left = reader.ReadInt32(); left > 0; left--)
                {
                    string name = reader.ReadString();
                    var value = Read(reader, scratch, isItem: false);
                    if (node != null && !TrySet(node, name, &value))
                    {
                        Log.Write(LogLevel.Warning, $"{agent.Name}: `{node.Kind.Name}` can't take its saved `{name}`");
                    }
                }
                if (node != null)
                {
                    node.Progress = progress;
                    this[number] = node;
                }
            }
        }

        private static bool TrySet(Node node, string name, RegraftValue* value)
        {
            var field = Array.Find(node.Kind.SavedFields, field => field.Name == name);
            try
            {
                field?.SetValue(node, KeyType.Of(field.FieldType).ReadObject(value));
                return field != null;
            }
            catch (RegraftException)
            {
                return false;
            }
        }

        private static void Write(BinaryWriter writer, RegraftValue* value)
        {
            writer.Write((byte)value->kind);
            switch (value->kind)
            {
                case REGRAFT_BOOL or REGRAFT_INT: writer.Write(value->integer); break;
                case REGRAFT_FLOAT: writer.Write(value->number); break;
                case REGRAFT_ENTITY: writer.Write(value->entity); break;
                case REGRAFT_STRING: writer.Write(Text(value->text)); break;
                case REGRAFT_LIST:
                    writer.Write((int)value->count);
                    for (int index = 0; index < (int)value->count; index++)
                    {
                        Write(writer, value->items + index);
                    }
                    break;
                default:
                    for (int index = 0; index < 3; index++)
                    {
                        writer.Write(value->vector[index]);
                    }
                    break;
            }
        }

        private static RegraftValue Read(BinaryReader reader, Scratch scratch, bool isItem)
        {
            var value = new RegraftValue { kind = reader.ReadByte() };
            switch (value.kind)
            {
                case REGRAFT_BOOL or REGRAFT_INT: value.integer = reader.ReadInt64(); break;
                case REGRAFT_FLOAT: value.number = reader.ReadDouble(); break;
                case REGRAFT_ENTITY: value.entity = reader.ReadUInt64(); break;
                case REGRAFT_STRING: value.text = scratch.Text(reader.ReadString()); break;
                case REGRAFT_LIST:
                    int count = reader.ReadInt32();
                    if (isItem || count < 0 || count > reader.BaseStream.Length)
                    {
                        throw new FormatException();
                    }
                    value.count = (nuint)count;
                    value.items = (RegraftValue*)scratch.Take(checked(count * sizeof(RegraftValue)));
                    for (int index = 0; index < count; index++)
                    {
                        value.items[index] = Read(reader, scratch, isItem: true);
                    }
                    break;
                default:
                    for (int index = 0; index < 3; index++)
                    {
                        value.vector[index] = reader.ReadSingle();
                    }
                    break;
            }
            return value;
        }
    }
}
