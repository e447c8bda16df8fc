using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using static Regraft.Native;

namespace Regraft
{
    /// <summary>Describes a node as a `*.nodes.json` file does. .NET Standard has no JSON writer.</summary>
    internal static unsafe class NodeJson
    {
        public static string Describe(Kind kind, NodeAttribute about, Parameter[] parameters, Node sample) => Object(
            ("role", Quoted(kind.Role)),
            ("help", Quoted(about.Help)),
            ("label", Quoted(about.Label)),
            ("icon", Quoted(about.Icon)),
            ("params", Object(parameters.Select(one => (one.Name, (string?)Describe(one, sample))).ToArray())),
            ("returns", kind.Result == null ? null : Quoted(kind.Result.Name)));

        private static string Describe(Parameter parameter, Node sample)
        {
            var about = parameter.About;
            var type = parameter.Type;
            bool listsChoices = type.Shape == KeyType.Form.Enum && about.Enum == null;
            bool hasDefault = about is InputAttribute { Required: false };
            bool isEntity = type.Name.Contains("entity");
            return Object(
                ("type", Quoted(about.Enum == null ? type.Name : type.Name.Replace("string", about.Enum))),
                ("direction", about is OutputAttribute output ? Quoted(output.Reads ? "inout" : "out") : null),
                ("default", hasDefault && !isEntity ? Default(parameter, sample) : null),
                ("optional", hasDefault && isEntity ? "true" : null),
                ("help", Quoted(listsChoices ? $"{about.Help} One of: {type.Choices}.".Trim() : about.Help)));
        }

        private static string Default(Parameter parameter, Node sample)
        {
            using var scratch = Scratch.Open();
            RegraftValue value;
            parameter.Type.WriteObject(parameter.Field.GetValue(sample), &value, scratch);
            return Literal(&value);
        }

        private static string Literal(RegraftValue* value)
        {
            var items = new List<string>();
            switch (value->kind)
            {
                case REGRAFT_BOOL: return value->integer != 0 ? "true" : "false";
                case REGRAFT_INT: return value->integer.ToString(CultureInfo.InvariantCulture);
                case REGRAFT_FLOAT: return Number(value->number);
                case REGRAFT_STRING: return Quoted(Text(value->text));
                case REGRAFT_LIST:
                    for (int index = 0; index < (int)value->count; index++)
                    {
                        items.Add(Literal(value->items + index));
                    }
                    break;
                default:
                    for (int index = 0; index < (value->kind == REGRAFT_VEC2 ? 2 : 3); index++)
                    {
                        items.Add(Number(value->vector[index]));
                    }
                    break;
            }
            return $"[{string.Join(",", items)}]";
        }

        private static string Number(double number)
        {
            if (!double.IsFinite(number))
            {
                throw new RegraftException("a default must be a finite number");
            }
            float narrow = (float)number;
            return narrow == number ? narrow.ToString("R", CultureInfo.InvariantCulture) : number.ToString("R", CultureInfo.InvariantCulture);
        }

        /// <summary>A field whose value is null is left out.</summary>
        private static string Object(params (string Name, string? Json)[] fields) =>
            "{" + string.Join(",", fields.Where(field => field.Json != null).Select(field => $"{Quoted(field.Name)}:{field.Json}")) + "}";

        private static string Quoted(string text) =>
            '"' + string.Concat(text.Select(letter => letter is < ' ' or '"' or '\\' ? $"\\u{(int)letter:x4}" : letter.ToString())) + '"';
    }
}
