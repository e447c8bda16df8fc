using System;
using System.Linq;
using System.Reflection;

namespace Game
{
    internal static class Program
    {
        private static int Main(string[] arguments)
        {
            if (arguments.Contains("bench"))
            {
                Benchmark.Run();
                return 0;
            }
            if (arguments.Contains("abandon"))
            {
                LiveTests.Abandon((string)AppDomain.CurrentDomain.GetData("folder"));
                return 0;
            }
            var suites = typeof(Program).Assembly.GetTypes().Where(type => type.IsSubclassOf(typeof(Suite)));
            foreach (var test in suites.SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.Instance | BindingFlags.DeclaredOnly)))
            {
                try
                {
                    using var suite = (Suite)Activator.CreateInstance(test.DeclaringType);
                    if (test.Invoke(suite, null) is not false)
                    {
                        suite.ExpectLog();
                        Console.WriteLine($"ok {test.Name}");
                    }
                }
                catch (Exception failure)
                {
                    Console.WriteLine($"FAILED {test.Name}: {failure.InnerException ?? failure}");
                }
            }
            return 0;
        }
    }
}
