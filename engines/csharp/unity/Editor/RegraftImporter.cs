#nullable enable
using System;
using System.IO;
using System.Linq;
using UnityEditor;
using UnityEditor.Callbacks;
using UnityEngine;

namespace Regraft.Unity.Editor
{
    /// <summary>Declares the game's nodes to Regraft, reports the trees' problems, and opens trees there.</summary>
    public sealed class RegraftImporter : AssetPostprocessor
    {
        private const string ProgramSetting = "Regraft.Program";

        private static bool IsOurs(string path) =>
            path.StartsWith(RegraftGame.Folder + "/", StringComparison.Ordinal) && path.EndsWith(".json", StringComparison.Ordinal);

        private static void OnPostprocessAllAssets(string[] imported, string[] deleted, string[] moved, string[] movedFrom)
        {
            if (imported.Concat(deleted).Concat(moved).Concat(movedFrom).Any(IsOurs))
            {
                Check();
            }
        }

        [DidReloadScripts]
        private static void Check()
        {
            if (!Directory.Exists(RegraftGame.Folder))
            {
                return;
            }
            var nodes = RegraftGame.FindNodes();
            Project.Declare(RegraftGame.Folder, nodes);
            using var runtime = Runtime.Load(RegraftGame.Folder, nodes);
            if (runtime.Problems is { Length: > 0 } problems)
            {
                Debug.LogWarning($"Regraft: in {RegraftGame.Folder}\n{problems}");
            }
        }

        [MenuItem("Window/Regraft")]
        private static void OpenProject()
        {
            Project.Declare(RegraftGame.Folder, RegraftGame.FindNodes());
            Open(RegraftGame.Folder);
        }

        [OnOpenAsset]
        private static bool OpenAsset(int instance, int line)
        {
            string path = AssetDatabase.GetAssetPath(instance);
            return IsOurs(path) && Open(path);
        }

        private static bool Open(string path)
        {
            if (!File.Exists(EditorPrefs.GetString(ProgramSetting)))
            {
                EditorPrefs.SetString(ProgramSetting, EditorUtility.OpenFilePanel("Where is the Regraft program?", "", ""));
            }
            string program = EditorPrefs.GetString(ProgramSetting);
            return program != "" && System.Diagnostics.Process.Start(program, $"--reuse-window \"{Path.GetFullPath(path)}\"") != null;
        }
    }
}
