// The signatures of Unity's that the package uses, so that a compiler can check the package. Nothing here is ever run.
#pragma warning disable 626, 824, CA1018, CA1710, CA1716, CA1720
using System;

namespace UnityEngine
{
    public class Object
    {
        public extern string name { get; }
        public extern int GetInstanceID();
        public static extern void DontDestroyOnLoad(Object target);
    }

    public sealed class GameObject : Object { public extern GameObject(string name, params Type[] components); }
    public class Component : Object
    {
        public extern GameObject gameObject { get; }
        public extern bool TryGetComponent(Type type, out Component component);
    }

    public class MonoBehaviour : Component { public extern bool enabled { get; set; } }
    public class TextAsset : Object { public extern byte[] bytes { get; } }
    public static class Resources { public static extern T Load<T>(string path) where T : Object; }
    public static class Time { public static extern float deltaTime { get; } }
    public static class Application
    {
        public static extern bool isEditor { get; }
        public static extern string productName { get; }
    }

    public enum LogType { Error, Warning, Log }
    public interface ILogger { void Log(LogType type, object message); }
    public static class Debug
    {
        public static extern ILogger unityLogger { get; }
        public static extern void LogWarning(object message);
        public static extern void LogException(Exception exception, Object context);
    }

    public sealed class DisallowMultipleComponent : Attribute { }
    public sealed class TooltipAttribute : Attribute { public extern TooltipAttribute(string tooltip); }
    public sealed class AddComponentMenu : Attribute { public extern AddComponentMenu(string menuName); }
    public sealed class DefaultExecutionOrder : Attribute { public extern DefaultExecutionOrder(int order); }
}

namespace UnityEditor
{
    public class AssetPostprocessor { }
    public sealed class MenuItem : Attribute { public extern MenuItem(string itemName); }
    public static class EditorUtility { public static extern string OpenFilePanel(string title, string directory, string extension); }
    public static class EditorPrefs
    {
        public static extern string GetString(string key);
        public static extern void SetString(string key, string value);
    }

    public static class AssetDatabase
    {
        public static extern string GetAssetPath(int instanceID);
        public static extern bool DeleteAsset(string path);
        public static extern void Refresh();
    }
}

namespace UnityEditor.Callbacks
{
    public sealed class DidReloadScripts : Attribute { }
    public sealed class OnOpenAssetAttribute : Attribute { }
}

namespace UnityEditor.Build.Reporting
{
    public sealed class BuildReport { }
}

namespace UnityEditor.Build
{
    public interface IOrderedCallback { int callbackOrder { get; } }
    public interface IPreprocessBuildWithReport : IOrderedCallback { void OnPreprocessBuild(Reporting.BuildReport report); }
    public interface IPostprocessBuildWithReport : IOrderedCallback { void OnPostprocessBuild(Reporting.BuildReport report); }
    public class BuildFailedException : Exception { public extern BuildFailedException(string message); }
}
