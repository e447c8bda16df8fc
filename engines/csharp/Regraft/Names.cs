using System.Text.RegularExpressions;

namespace Regraft
{
    internal static class Names
    {
        private static readonly Regex WordStart = new(@"(?<=\p{Ll})(?=\p{Lu})|(?<=[\p{Lu}\d])(?=\p{Lu}\p{Ll})");

        /// <summary>A C# name as files write it: `WalkTo` is `walk_to`, and `_maxHP` is `max_hp`.</summary>
        public static string Snake(string name) => WordStart.Replace(name.TrimStart('_'), "_").ToLowerInvariant();
    }
}
