using System;
using System.Runtime.InteropServices;

namespace Regraft
{
    /// <summary>How much a line of the log matters.</summary>
    public enum LogLevel
    {
        /// <summary>A reload, or a `log` node.</summary>
        Information,
        /// <summary>Something was ignored or lost.</summary>
        Warning,
        /// <summary>A node has thrown an exception, or a file has errors.</summary>
        Error,
    }

    /// <summary>Where problems are reported.</summary>
    public static unsafe class Log
    {
        private static readonly RegraftLog FaultDelegate = TakeFault;

        /// <summary>Takes each line, on any thread that ticks. At first it writes to standard error.</summary>
        public static Action<LogLevel, string, Exception?> Handler { get; set; } =
            (_, text, exception) => Console.Error.WriteLine(exception == null ? $"regraft: {text}" : $"regraft: {text}\n{exception}");

        internal static void Write(LogLevel level, string text, Exception? exception = null)
        {
            try
            {
                Handler(level, text, exception);
            }
            catch (Exception)
            {
                // There is nowhere left to report it, and native code may be the caller.
            }
        }

        internal static void TakeNativeFaults(bool isOn) =>
            Native.Check(Native.regraft_set_log(isOn ? Marshal.GetFunctionPointerForDelegate(FaultDelegate) : IntPtr.Zero, null));

        [MonoPInvokeCallback(typeof(RegraftLog))]
        private static void TakeFault(void* user, byte* message) => Write(LogLevel.Warning, Native.Text(message));
    }
}
