#nullable enable
using System.IO;
using UnityEditor;
using UnityEditor.Build;
using UnityEditor.Build.Reporting;

namespace Regraft.Unity.Editor
{
    /// <summary>Packs the trees into each build. Their errors fail it.</summary>
    public sealed class RegraftBuildStep : IPreprocessBuildWithReport, IPostprocessBuildWithReport
    {
        private const string Generated = "Assets/RegraftGenerated";

        /// <inheritdoc/>
        public int callbackOrder => 0;

        /// <inheritdoc/>
        public void OnPreprocessBuild(BuildReport report)
        {
            try
            {
                Project.Declare(RegraftGame.Folder, RegraftGame.FindNodes());
                Directory.CreateDirectory($"{Generated}/Resources");
                File.WriteAllBytes($"{Generated}/Resources/{RegraftGame.Bundle}.bytes", Project.Pack(RegraftGame.Folder));
            }
            catch (RegraftException exception)
            {
                throw new BuildFailedException($"Regraft: in {RegraftGame.Folder}\n{exception.Message}");
            }
            AssetDatabase.Refresh();
        }

        /// <inheritdoc/>
        public void OnPostprocessBuild(BuildReport report) => AssetDatabase.DeleteAsset(Generated);
    }
}
