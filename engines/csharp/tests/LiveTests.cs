using System;
using System.IO;
using System.Linq;
using System.Net.Sockets;
using System.Text.RegularExpressions;
using Regraft;

namespace Game
{
    internal sealed class LiveTests : Suite
    {
        private string[] Announcements => Directory.GetFiles(Path.Combine(Folder, ".regraft"), "game-*.json");

        public void ASaveReachesTheRunningGameAtItsSafePoint()
        {
            var agent = Spawn("{'kind': 'swing'}");
            Runtime.Watch();
            Tick(agent);
            WriteGuard("{'kind': 'say', 'args': {'text': 'new'}}");
            Until(() =>
            {
                Runtime.Update();
                return HasLogged("reloaded guard.tree.json");
            });
            Tick(agent);
            ExpectJournal("start");
            Tick(agent, 2);
            ExpectJournal("hit", "lower", "new");
        }

        public void AnEditorFindsTheGameAndItsNpcs()
        {
            Spawn("{'kind': 'walk_to'}");
            Runtime.OpenLink("Keep");
            using var file = new StreamReader(File.Open(Announcements.Single(), FileMode.Open, FileAccess.Read, FileShare.ReadWrite | FileShare.Delete));
            var announced = Regex.Match(file.ReadToEnd(), "127.0.0.1:(\\d+)\",\"token\":\"(\\w+)");
            using var socket = new TcpClient("127.0.0.1", int.Parse(announced.Groups[1].Value, null));
            using var writer = new StreamWriter(socket.GetStream()) { AutoFlush = true };
            using var reader = new StreamReader(socket.GetStream());
            writer.Write($"{{\"version\":1,\"token\":\"{announced.Groups[2].Value}\"}}\n");
            Expect(reader.ReadLine().Contains("walk_to"), true);
            var line = reader.ReadLineAsync();
            Until(() =>
            {
                Runtime.Update();
                line = line.IsCompleted && !line.Result.Contains("Ann") ? reader.ReadLineAsync() : line;
                return line.IsCompleted && line.Result.Contains("Ann");
            });
            Runtime.Dispose();
            Expect(Announcements.Length, 0);
        }

        /// <summary>This is how Unity reloads scripts. .NET has no domains.</summary>
        public bool UnloadingADomainLeavesNoThreadAndNoAnnouncedGame()
        {
            if (Type.GetType("Mono.Runtime") == null)
            {
                return false;
            }
            WriteGuard("{'kind': 'run_code'}");
            for (int round = 0; round < 3; round++)
            {
                var domain = AppDomain.CreateDomain("scripts");
                domain.SetData("folder", Folder);
                domain.ExecuteAssembly(typeof(LiveTests).Assembly.Location, "abandon".Split());
                Expect((Announcements.Length, NativeThreads() > 0), (1, true));
                AppDomain.Unload(domain);
                Expect(Announcements.Length, 0);
                Until(() => NativeThreads() == 0);
            }
            return true;
        }

        /// <summary>Starts a game, and never disposes of it.</summary>
        public static void Abandon(string folder)
        {
            var runtime = Runtime.Load(folder, new Nodes().Add<RunCode>().Add<Say>());
            runtime.Watch();
            runtime.OpenLink("Keep");
            runtime.Spawn("guard", new Guard()).Tick(1);
        }

        private static int NativeThreads() => Directory.GetDirectories("/proc/self/task").Count(thread =>
        {
            try
            {
                return Regex.IsMatch(File.ReadAllText(thread + "/comm"), "^(regraft|notify)");
            }
            catch (IOException)
            {
                // It has just ended.
                return false;
            }
        });
    }
}
