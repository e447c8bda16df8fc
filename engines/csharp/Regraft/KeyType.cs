using System;
using System.Collections.Concurrent;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using static Regraft.Native;

namespace Regraft
{
    /// <summary>
    /// A C# type that a key can have, and the way between its values and native ones. A plain type is a struct, and is
    /// read and written by its address, which boxes nothing.
    /// </summary>
    internal sealed unsafe class KeyType
    {
        private static readonly ConcurrentDictionary<Type, KeyType> Known = new();

        public readonly Type Type;
        public readonly Form Shape;
        /// <summary>Its RegraftType.</summary>
        public readonly int Kind;
        /// <summary>What files call it.</summary>
        public readonly string Name;
        /// <summary>In bytes, if it is plain. Otherwise 0.</summary>
        public readonly int Size;
        private readonly KeyType? item;
        /// <summary>An enum's values, with their names in native memory.</summary>
        private readonly (int Number, IntPtr Name)[] choices = Array.Empty<(int, IntPtr)>();

        private KeyType(Type type)
        {
            Type = type;
            Shape = ShapeOf(type);
            item = Shape == Form.List ? Of(type.GetElementType()) : null;
            (Kind, Name, Size) = Shape switch
            {
                Form.Bool => (REGRAFT_BOOL, "bool", 1),
                Form.Int => (REGRAFT_INT, "int", 4),
                Form.Long => (REGRAFT_INT, "int", 8),
                Form.Float => (REGRAFT_FLOAT, "float", 4),
                Form.Double => (REGRAFT_FLOAT, "float", 8),
                Form.Vec2 => (REGRAFT_VEC2, "vec2", 8),
                Form.Vec3 => (REGRAFT_VEC3, "vec3", 12),
                Form.Entity => (REGRAFT_ENTITY, "entity", 8),
                Form.Enum => (REGRAFT_STRING, "string", 4),
                Form.Text => (REGRAFT_STRING, "string", 0),
                _ => (REGRAFT_LIST, $"list<{item!.Name}>", 0),
            };
            if (Shape == Form.Enum)
            {
                var named = Enum.GetNames(type).Select(name => (Number: (int)Enum.Parse(type, name), Name: name));
                choices = named.Select(one => (one.Number, Marshal.StringToCoTaskMemUTF8(Names.Snake(one.Name)))).ToArray();
            }
        }

        public enum Form { Bool, Int, Long, Float, Double, Vec2, Vec3, Entity, Enum, Text, List }

        /// <summary>An enum's names, as files write them.</summary>
        public string Choices => string.Join(", ", choices.Select(choice => Text((byte*)choice.Name)));

        public static KeyType Of(Type type) => Known.GetOrAdd(type, type => new KeyType(type));

        private static Form ShapeOf(Type type)
        {
            var fields = type.GetFields(BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic);
            var floats = string.Concat(fields.Select(field => field.FieldType == typeof(float) ? field.Name : "?"));
            return type switch
            {
                _ when type == typeof(bool) => Form.Bool,
                _ when type == typeof(int) => Form.Int,
                _ when type == typeof(long) => Form.Long,
                _ when type == typeof(float) => Form.Float,
                _ when type == typeof(double) => Form.Double,
                _ when type == typeof(Entity) => Form.Entity,
                _ when type == typeof(string) => Form.Text,
                { IsEnum: true } when type.GetEnumUnderlyingType() == typeof(int) => Form.Enum,
                { IsSZArray: true } when !type.GetElementType().IsArray => Form.List,
                { IsValueType: true } when floats is "xy" or "XY" => Form.Vec2,
                { IsValueType: true } when floats is "xyz" or "XYZ" => Form.Vec3,
                _ => throw new RegraftException($"no key can hold a {type.Name}"),
            };
        }

        public void ReadPlain(RegraftValue* value, void* to)
        {
            if (value->kind != Kind)
            {
                throw Misfit();
            }
            switch (Shape)
            {
                case Form.Bool: *(bool*)to = value->integer != 0; break;
                case Form.Int: *(int*)to = (int)Math.Clamp(value->integer, int.MinValue, int.MaxValue); break;
                case Form.Long: *(long*)to = value->integer; break;
                case Form.Float: *(float*)to = (float)value->number; break;
                case Form.Double: *(double*)to = value->number; break;
                case Form.Entity: *(Entity*)to = new Entity(value->entity); break;
                case Form.Enum: *(int*)to = NumberOf(value->text); break;
                default: CopyFloats(value->vector, (float*)to); break;
            }
        }

        public void WritePlain(void* from, RegraftValue* value)
        {
            *value = new RegraftValue { kind = Kind };
            switch (Shape)
            {
                case Form.Bool: value->integer = *(bool*)from ? 1 : 0; break;
                case Form.Int: value->integer = *(int*)from; break;
                case Form.Long: value->integer = *(long*)from; break;
                case Form.Float: value->number = *(float*)from; break;
                case Form.Double: value->number = *(double*)from; break;
                case Form.Entity: value->entity = ((Entity*)from)->Id; break;
                case Form.Enum: value->text = NameOf(*(int*)from); break;
                default: CopyFloats((float*)from, value->vector); break;
            }
        }

        /// <summary>Whether reading <paramref name="value"/> would leave this plain value as it is.</summary>
        public bool IsPlainSame(void* own, RegraftValue* value)
        {
            var read = stackalloc long[2];
            ReadPlain(value, read);
            return new ReadOnlySpan<byte>(own, Size).SequenceEqual(new ReadOnlySpan<byte>(read, Size));
        }

        public T Read<T>(RegraftValue* value)
        {
            if (Size == 0)
            {
                return (T)ReadObject(value);
            }
            Holder<T> holder = default;
            ReadPlain(value, &holder.Before + 1);
            return holder.Value;
        }

        public void Write<T>(T from, RegraftValue* value, Scratch scratch)
        {
            if (Size == 0)
            {
                WriteObject(from, value, scratch);
                return;
            }
            var holder = new Holder<T> { Before = 0, Value = from };
            WritePlain(&holder.Before + 1, value);
        }

        public object ReadObject(RegraftValue* value)
        {
            if (value->kind != Kind)
            {
                throw Misfit();
            }
            return Shape switch
            {
                Form.Text => Text(value->text),
                Form.List => item!.ReadArray(value->items, (int)value->count),
                _ => ReadArray(value, 1).GetValue(0),
            };
        }

        /// <summary>Null counts as empty.</summary>
        public void WriteObject(object? from, RegraftValue* value, Scratch scratch)
        {
            if (Shape == Form.Text)
            {
                *value = new RegraftValue { kind = Kind, text = scratch.Text((string?)from ?? "") };
            }
            else if (Shape == Form.List)
            {
                var array = (Array?)from ?? Array.Empty<object>();
                var items = (RegraftValue*)scratch.Take(array.Length * sizeof(RegraftValue));
                item!.WriteArray(array, items, scratch);
                *value = new RegraftValue { kind = Kind, items = items, count = (nuint)array.Length };
            }
            else
            {
                var array = Array.CreateInstance(Type, 1);
                array.SetValue(from, 0);
                WriteArray(array, value, scratch);
            }
        }

        /// <summary>Whether reading <paramref name="value"/> would give a string or an array equal to this one.</summary>
        public bool IsObjectSame(object? own, RegraftValue* value)
        {
            if (Shape == Form.Text)
            {
                using var scratch = Scratch.Open();
                return own != null && IsTextSame(scratch.Text((string)own), value->text);
            }
            if (own is not Array array || array.Length != (int)value->count)
            {
                return false;
            }
            using var pin = new Pin(array, item!);
            for (int index = 0; index < array.Length; index++)
            {
                var other = value->items + index;
                if (!(item!.Size > 0 ? item.IsPlainSame(pin[index], other) : item.IsObjectSame(array.GetValue(index), other)))
                {
                    return false;
                }
            }
            return true;
        }

        /// <summary>A plain value, boxed, each of whose bytes is <paramref name="filler"/>.</summary>
        public object FilledWith(byte filler)
        {
            var array = Array.CreateInstance(Type, 1);
            using (var pin = new Pin(array, this))
            {
                new Span<byte>(pin[0], Size).Fill(filler);
            }
            return array.GetValue(0);
        }

        private Array ReadArray(RegraftValue* values, int count)
        {
            var array = Array.CreateInstance(Type, count);
            using var pin = new Pin(array, this);
            for (int index = 0; index < count; index++)
            {
                if (Size > 0)
                {
                    ReadPlain(values + index, pin[index]);
                }
                else
                {
                    array.SetValue(ReadObject(values + index), index);
                }
            }
            return array;
        }

        private void WriteArray(Array array, RegraftValue* values, Scratch scratch)
        {
            using var pin = new Pin(array, this);
            for (int index = 0; index < array.Length; index++)
            {
                if (Size > 0)
                {
                    WritePlain(pin[index], values + index);
                }
                else
                {
                    WriteObject(array.GetValue(index), values + index, scratch);
                }
            }
        }

        private void CopyFloats(float* from, float* to)
        {
            for (int index = 0; index < Size / sizeof(float); index++)
            {
                to[index] = from[index];
            }
        }

        private static bool IsTextSame(byte* one, byte* other)
        {
            while (*one == *other && *one != 0)
            {
                one++;
                other++;
            }
            return *one == *other;
        }

        private int NumberOf(byte* name)
        {
            foreach (var choice in choices)
            {
                if (IsTextSame((byte*)choice.Name, name))
                {
                    return choice.Number;
                }
            }
            // A string key starts empty.
            return *name == 0 ? 0 : throw new RegraftException($"`{Text(name)}` isn't one of {Type.Name}'s: {Choices}");
        }

        private byte* NameOf(int number)
        {
            foreach (var choice in choices)
            {
                if (choice.Number == number)
                {
                    return (byte*)choice.Name;
                }
            }
            throw new RegraftException($"{Type.Name} has no name for {number}");
        }

        private RegraftException Misfit() => new($"the value can't be read as {Type.Name}");

        /// <summary>C# gives no address for a value of any type, but it does for the field before that.</summary>
        [StructLayout(LayoutKind.Sequential)]
        private struct Holder<T>
        {
            public long Before;
            public T Value;
        }

        /// <summary>Holds an array still, if its items are plain.</summary>
        private readonly struct Pin : IDisposable
        {
            private readonly GCHandle handle;
            private readonly int size;

            public Pin(Array array, KeyType item)
            {
                size = item.Size;
                handle = size > 0 && array.Length > 0 ? GCHandle.Alloc(array, GCHandleType.Pinned) : default;
            }

            public byte* this[int index] => (byte*)handle.AddrOfPinnedObject() + index * size;

            public void Dispose()
            {
                if (handle.IsAllocated)
                {
                    handle.Free();
                }
            }
        }
    }
}
