using System;
using static Regraft.Native;

namespace Regraft
{
    // What agents share: the world's keys, groups and entities. A node's change to these waits for the next Update.
    public sealed unsafe partial class Runtime
    {
        /// <summary>A world key's value.</summary>
        public T GetWorldKey<T>(Key<T> key)
        {
            using var scratch = Scratch.Open();
            RegraftValue value;
            Check(regraft_world_get(Handle, scratch.Text(key.Name), &value));
            return key.Type.Read<T>(&value);
        }

        /// <summary>Sets a world key, which every tree can read.</summary>
        public void SetWorldKey<T>(Key<T> key, T to)
        {
            using var scratch = Scratch.Open();
            RegraftValue value;
            key.Type.Write(to, &value, scratch);
            Check(regraft_world_set(Handle, scratch.Text(key.Name), &value));
        }

        /// <summary>The value of one of a group's keys.</summary>
        public T GetGroupKey<T>(string group, Key<T> key)
        {
            using var scratch = Scratch.Open();
            RegraftValue value;
            Check(regraft_group_key_get(Handle, scratch.Text(group), scratch.Text(key.Name), &value));
            return key.Type.Read<T>(&value);
        }

        /// <summary>Sets a key that the members of one group share.</summary>
        public void SetGroupKey<T>(string group, Key<T> key, T to)
        {
            using var scratch = Scratch.Open();
            RegraftValue value;
            key.Type.Write(to, &value, scratch);
            Check(regraft_group_key_set(Handle, scratch.Text(group), scratch.Text(key.Name), &value));
        }

        /// <summary>Puts a group's keys back to their defaults. A group outlives its members until then.</summary>
        public void ClearGroup(string group)
        {
            using var scratch = Scratch.Open();
            Check(regraft_group_clear(Handle, scratch.Text(group)));
        }

        /// <summary>Sends an event to an entity or a group. It arrives after the next <see cref="Update"/>.</summary>
        public void Send(Recipient to, Message message)
        {
            using var scratch = Scratch.Open();
            var native = message.ToNative(scratch);
            Check(regraft_send(Handle, to.ToNative(scratch), &native));
        }

        /// <summary>Gives an entity the name that the editor shows for it.</summary>
        public void NameEntity(Entity entity, string name)
        {
            using var scratch = Scratch.Open();
            Check(regraft_name_entity(Handle, entity.Id, scratch.Text(name)));
        }

        /// <summary>Says that entities are gone. Each key that holds one becomes none, and each list loses them.</summary>
        public void ForgetEntities(params Entity[] entities)
        {
            fixed (ulong* ids = Array.ConvertAll(entities, entity => entity.Id))
            {
                Check(regraft_forget_entities(Handle, ids, (nuint)entities.Length));
            }
        }

        /// <summary>The world's keys, the groups and the events on their way, as text. Save this with the agents.</summary>
        public string SaveShared()
        {
            byte* text;
            Check(regraft_shared_save(Handle, &text));
            return Text(text);
        }

        /// <summary>Puts back what <see cref="SaveShared"/> gave. Do it before restoring agents.</summary>
        public void RestoreShared(string saved)
        {
            using var scratch = Scratch.Open();
            Check(regraft_shared_restore(Handle, scratch.Text(saved)));
        }
    }
}
