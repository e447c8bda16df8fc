using System;
using static Regraft.Native;

namespace Regraft
{
    // What agents share: the world's keys, groups and entities. A node's change to these waits for the next Update.
    public sealed unsafe partial class Runtime
    {
        /// <summary>A world key's value.</summary>
        public T GetWorld<T>(Key<T> key)
        {
            using var scratch = Scratch.Open();
            RegraftValue value;
            Check(regraft_world_get(Handle, scratch.Text(key.Name), &value));
            return key.Type.Read<T>(&value);
        }

        /// <summary>Sets a world key, which every tree can read.</summary>
        public void SetWorld<T>(Key<T> key, T to)
        {
            using var scratch = Scratch.Open();
            RegraftValue value;
            key.Type.Write(to, &value, scratch);
            Check(regraft_world_set(Handle, scratch.Text(key.Name), &value));
        }

        /// <summary>The value of one of a group's keys.</summary>
        public T GetGroup<T>(string group, Key<T> key)
        {
            using var scratch = Scratch.Open();
            RegraftValue value;
            Check(regraft_group_get(Handle, scratch.Text(group), scratch.Text(key.Name), &value));
            return key.Type.Read<T>(&value);
        }

        /// <summary>Sets a key that the members of one group share.</summary>
        public void SetGroup<T>(string group, Key<T> key, T to)
        {
            using var scratch = Scratch.Open();
            RegraftValue value;
            key.Type.Write(to, &value, scratch);
            Check(regraft_group_set(Handle, scratch.Text(group), scratch.Text(key.Name), &value));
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

        /// <summary>Says that an entity is gone. Each key that holds it becomes none, and each list loses it.</summary>
        public void ForgetEntity(Entity entity) => Check(regraft_forget_entity(Handle, entity.Id));

        /// <summary>The world's keys, the groups and the events on their way, as text. Save this with the agents.</summary>
        public string SaveShared()
        {
            byte* text;
            Check(regraft_world_save(Handle, &text));
            string world = Text(text);
            Check(regraft_groups_save(Handle, &text));
            return world + "\n" + Text(text);
        }

        /// <summary>Puts back what <see cref="SaveShared"/> gave. Do it before restoring agents.</summary>
        public void RestoreShared(string saved)
        {
            using var scratch = Scratch.Open();
            if (saved.Trim().Split('\n') is not { Length: 2 } parts)
            {
                throw new RegraftException("this isn't what SaveShared gives");
            }
            Check(regraft_groups_restore(Handle, scratch.Text(parts[1])));
            Check(regraft_world_restore(Handle, scratch.Text(parts[0])));
        }
    }
}
