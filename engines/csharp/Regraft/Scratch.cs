using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Regraft
{
    /// <summary>Native memory for the text and lists of one call, so that passing them makes no garbage.</summary>
    internal readonly unsafe struct Scratch : IDisposable
    {
        [ThreadStatic] private static List<IntPtr>? forCalls;
        [ThreadStatic] private static List<IntPtr>? forAnswer;

        private readonly List<IntPtr> blocks;
        private readonly int start;

        private Scratch(List<IntPtr> blocks, int start)
        {
            this.blocks = blocks;
            this.start = start;
        }

        public static Scratch Open()
        {
            var blocks = forCalls ??= new List<IntPtr>();
            return new Scratch(blocks, blocks.Count);
        }

        /// <summary>For what a callback answers with. It is freed by this thread's next such answer.</summary>
        public static Scratch ForAnswer()
        {
            var scratch = new Scratch(forAnswer ??= new List<IntPtr>(), 0);
            scratch.Dispose();
            return scratch;
        }

        public void* Take(int size)
        {
            var block = Marshal.AllocHGlobal(Math.Max(size, 1));
            blocks.Add(block);
            return (void*)block;
        }

        public byte* Text(string? text)
        {
            if (text == null)
            {
                return null;
            }
            int room = Encoding.UTF8.GetMaxByteCount(text.Length);
            var bytes = (byte*)Take(room + 1);
            fixed (char* letters = text)
            {
                bytes[Encoding.UTF8.GetBytes(letters, text.Length, bytes, room)] = 0;
            }
            return bytes;
        }

        public void Dispose()
        {
            for (int index = blocks.Count - 1; index >= start; index--)
            {
                Marshal.FreeHGlobal(blocks[index]);
                blocks.RemoveAt(index);
            }
        }
    }
}
