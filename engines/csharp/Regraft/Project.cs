using System;
using System.IO;
using static Regraft.Native;

namespace Regraft
{
    /// <summary>What a game's tools do with a project's folder.</summary>
    public static unsafe class Project
    {
        private const string NodesFile = "csharp.nodes.json";

        /// <summary>Makes the folder a project if it is none, and declares the nodes to the editor in it.</summary>
        public static void Declare(string folder, Nodes nodes)
        {
            Directory.CreateDirectory(folder);
            string project = Path.Combine(folder, "regraft.json");
            if (!File.Exists(project))
            {
                File.WriteAllText(project, "{\n  \"format\": 1\n}\n");
            }
            string path = Path.Combine(folder, NodesFile);
            string text = nodes.Export();
            if (!File.Exists(path) || File.ReadAllText(path).Replace("\r\n", "\n") != text)
            {
                File.WriteAllText(path, text);
            }
        }

        /// <summary>Checks the project, and gives it as one bundle, as `regraft pack` does.</summary>
        /// <exception cref="RegraftException">It has errors, which the message lists.</exception>
        public static byte[] Pack(string folder)
        {
            CheckVersion();
            using var scratch = Scratch.Open();
            RegraftFile bundle;
            Check(regraft_pack(scratch.Text(folder), &bundle));
            return new ReadOnlySpan<byte>(bundle.bytes, (int)bundle.size).ToArray();
        }
    }
}
