using System;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Regraft
{
    /// <summary>
    /// A node's field that is one of its parameters. A plain one is reached by its address: reflection would box it,
    /// and IL2CPP can't compile code as it runs.
    /// </summary>
    internal sealed unsafe class Parameter
    {
        public readonly string Name;
        public readonly FieldInfo Field;
        public readonly KeyType Type;
        public readonly ParameterAttribute About;
        /// <summary>From <see cref="Node.Anchor"/>, if it is plain.</summary>
        private readonly int offset;
        private readonly bool isFloat;
        private readonly IntPtr nativeName;
        /// <summary>The next run is likely to be given the same, and needs no new string then.</summary>
        private string? lastText;

        /// <summary>It changes <paramref name="spare"/>.</summary>
        public Parameter(FieldInfo field, ParameterAttribute about, Node spare)
        {
            Field = field;
            About = about;
            Name = about.Name ?? Names.Snake(field.Name);
            nativeName = Marshal.StringToCoTaskMemUTF8(Name);
            Type = KeyType.Of(field.FieldType);
            isFloat = field.FieldType == typeof(float);
            offset = Type.Size > 0 ? FindOffset(spare) : 0;
        }

        /// <summary>It is the first byte that changes with the field. A class's own fields lie after its base's.</summary>
        private int FindOffset(Node spare)
        {
            var zeros = Type.FilledWith(0);
            var ones = Type.FilledWith(1);
            fixed (byte* anchor = &spare.Anchor)
            {
                for (int distance = 1; ; distance++)
                {
                    Field.SetValue(spare, zeros);
                    byte before = anchor[distance];
                    Field.SetValue(spare, ones);
                    if (before == 0 && anchor[distance] == 1)
                    {
                        return distance;
                    }
                }
            }
        }

        /// <summary><paramref name="anchor"/> is that of the node, which is pinned.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public void Fill(Node node, byte* anchor, RegraftValue* argument)
        {
            // The commonest sort needs no call, which is slow under Mono.
            if (isFloat && argument->kind == Native.REGRAFT_FLOAT)
            {
                *(float*)(anchor + offset) = (float)argument->number;
            }
            else
            {
                FillAny(node, anchor, argument);
            }
        }

        private void FillAny(Node node, byte* anchor, RegraftValue* argument)
        {
            if (argument->kind == 0)
            {
                return;
            }
            if (offset > 0)
            {
                Type.ReadPlain(argument, anchor + offset);
            }
            else if (!Type.IsObjectSame(Field.GetValue(node), argument))
            {
                var known = lastText;
                var value = known != null && Type.IsObjectSame(known, argument) ? known : Type.ReadObject(argument);
                lastText = value as string;
                Field.SetValue(node, value);
            }
        }

        /// <summary>Writes the field to its key, unless it is still as it was filled.</summary>
        public void Give(Node node, byte* anchor, RegraftValue* argument)
        {
            var own = offset > 0 ? null : Field.GetValue(node);
            if (argument->kind == 0 || (offset > 0 ? Type.IsPlainSame(anchor + offset, argument) : Type.IsObjectSame(own, argument)))
            {
                return;
            }
            using var scratch = Scratch.Open();
            RegraftValue value;
            if (offset > 0)
            {
                Type.WritePlain(anchor + offset, &value);
            }
            else
            {
                Type.WriteObject(own, &value, scratch);
            }
            Native.Check(Native.regraft_call_set(node.Data->call, (byte*)nativeName, &value));
        }
    }
}
