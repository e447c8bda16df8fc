#nullable enable
using System;
using System.Linq;
using UnityEngine;

namespace Regraft.Unity
{
    /// <summary>The game's one runtime. In the editor it takes saves and shows itself to Regraft. A build has a bundle.</summary>
    [AddComponentMenu("")]
    [DefaultExecutionOrder(-1000)]
    public sealed class RegraftGame : MonoBehaviour
    {
        /// <summary>Where the trees are.</summary>
        public const string Folder = "Assets/AI";

        /// <summary>The bundle's name among the resources.</summary>
        public const string Bundle = "RegraftBundle";

        private static Runtime? runtime;

        /// <summary>World keys, groups and events. It is loaded when it is first needed.</summary>
        public static Runtime Runtime => runtime ??= Load();

        /// <summary>Every class in the game that has a <see cref="NodeAttribute"/>.</summary>
        public static Nodes FindNodes()
        {
            string library = typeof(Nodes).Assembly.GetName().Name;
            var users = AppDomain.CurrentDomain.GetAssemblies()
                .Where(assembly => !Application.isEditor || assembly.GetReferencedAssemblies().Any(used => used.Name == library));
            return users.Aggregate(new Nodes(), (nodes, assembly) => nodes.AddAll(assembly));
        }

        private static Runtime Load()
        {
            Log.Handler = Write;
            var loaded = Application.isEditor ? Runtime.Load(Folder, FindNodes()) : Runtime.FromBundle(Resources.Load<TextAsset>(Bundle).bytes, FindNodes());
            if (Application.isEditor)
            {
                loaded.Watch();
                loaded.OpenLink(Application.productName);
            }
            DontDestroyOnLoad(new GameObject("Regraft", typeof(RegraftGame)));
            return loaded;
        }

        private static void Write(LogLevel level, string text, Exception? exception)
        {
            var type = level switch { LogLevel.Error => LogType.Error, LogLevel.Warning => LogType.Warning, _ => LogType.Log };
            Debug.unityLogger.Log(type, $"Regraft: {text}\n{exception}");
        }

#pragma warning disable CA1822 // Unity calls these on an instance.
        private void Update() => runtime?.Update();

        private void OnDestroy()
        {
            // The objects that actions would clean up may be gone already.
            Runtime.DiscardAll();
            runtime = null;
        }
#pragma warning restore CA1822
    }
}
