using System;
using System.Collections.Generic;
using System.Threading;

namespace Regraft
{
    /// <summary>The objects that native code knows by number. Under Mono this is quicker than a GCHandle.</summary>
    internal sealed class Table<T> where T : class
    {
        private readonly Stack<int> free = new();
        private T?[] items = new T?[64];
        /// <summary>Numbers start at 1, since native code takes 0 for none.</summary>
        private int used = 1;

        /// <summary>It takes no lock. A number is only asked for between its Add and its Remove.</summary>
        public T?[] Items => items;

        public int Add(T item)
        {
            lock (free)
            {
                int number = free.Count > 0 ? free.Pop() : used++;
                var room = items;
                if (number == room.Length)
                {
                    Array.Resize(ref room, number * 2);
                }
                room[number] = item;
                Volatile.Write(ref items, room);
                return number;
            }
        }

        public void Remove(int number)
        {
            lock (free)
            {
                items[number] = null;
                free.Push(number);
            }
        }
    }
}
