using System;
using System.Runtime.InteropServices;

namespace Regraft
{
    /// <summary>A call has failed, and has changed nothing.</summary>
    public sealed class RegraftException : Exception
    {
        internal RegraftException(string message) : base(message) { }
    }

    /// <summary>The C API. The other half of this class is generated from its header.</summary>
    internal static unsafe partial class Native
    {
#if UNITY_IOS && !UNITY_EDITOR
        private const string Library = "__Internal";
#else
        private const string Library = "regraft_c";
#endif

        public static void Check(int result)
        {
            if (result != REGRAFT_OK)
            {
                throw new RegraftException(Text(regraft_last_error()));
            }
        }

        public static string Text(byte* text) => Marshal.PtrToStringUTF8((IntPtr)text) ?? "";

        public static void CheckVersion()
        {
            if (regraft_api_version() < REGRAFT_API_VERSION)
            {
                throw new RegraftException($"the native library, {Text(regraft_version())}, is older than this one");
            }
        }
    }

    /// <summary>IL2CPP knows this by its name, and lets native code call the methods that have it.</summary>
    [AttributeUsage(AttributeTargets.Method)]
    internal sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type signature) => Signature = signature;

        public Type Signature { get; }
    }
}
