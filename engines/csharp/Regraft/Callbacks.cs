using System;
using System.Runtime.InteropServices;
using static Regraft.Native;

namespace Regraft
{
    /// <summary>What native code calls. No exception may leave these.</summary>
    internal static unsafe class Callbacks
    {
        // Native code keeps their addresses, so they must never be collected.
        private static readonly RegraftDirectCallback TickDelegate = TickAction;
        private static readonly RegraftDirectCallback AbortDelegate = AbortAction;
        private static readonly RegraftDirectCallback CallDelegate = CallOnce;
        private static readonly RegraftFunction FunctionDelegate = CallFunction;

        public static void Register(RegraftNodes nodes, Kind kind)
        {
            using var scratch = Scratch.Open();
            byte* name = scratch.Text(kind.Name);
            byte* description = scratch.Text(kind.Description);
            var number = (void*)kind.Number;
            Check(kind.Role switch
            {
                "function" => regraft_nodes_add_function(nodes, name, description, Address(FunctionDelegate), number),
                "action" => regraft_nodes_add_direct(nodes, name, description, sizeof(int), Address(TickDelegate), Address(AbortDelegate), number),
                _ => regraft_nodes_add_direct(nodes, name, description, 0, Address(CallDelegate), IntPtr.Zero, number),
            });
        }

        private static IntPtr Address<T>(T callback) where T : Delegate => Marshal.GetFunctionPointerForDelegate(callback);

        /// <summary>An action's native state is the number under which its agent has the instance.</summary>
        [MonoPInvokeCallback(typeof(RegraftDirectCallback))]
        private static int TickAction(RegraftCallData* data)
        {
            var agent = Agent.All.Items[(int)data->agent_data]!;
            var kind = Kind.All.Items[(int)data->user_data]!;
            var run = (int*)data->state;
            if (agent.IsDisposed)
            {
                return REGRAFT_RUNNING;
            }
            try
            {
                var node = agent.Runs.Find(*run, kind) ?? agent.Runs.Start(run, kind.Take(agent), data->info.now);
                node.Data = data;
                kind.Fill(node, data->arguments);
                var status = node.Run(data->info.dt);
                if (status != Status.Running)
                {
                    End(agent, kind, data, isAborted: false);
                    return (int)status;
                }
                if (kind.HasOutputs)
                {
                    kind.GiveOutputs(node);
                }
                data->is_safe = node.Progress.IsUnsafe ? 0 : 1;
                node.Data = null;
                return REGRAFT_RUNNING;
            }
            catch (Exception exception)
            {
                Report(agent, kind, data, exception);
                End(agent, kind, data, isAborted: true);
                return REGRAFT_FAILURE;
            }
        }

        [MonoPInvokeCallback(typeof(RegraftDirectCallback))]
        private static int AbortAction(RegraftCallData* data)
        {
            End(Agent.All.Items[(int)data->agent_data]!, Kind.All.Items[(int)data->user_data]!, data, isAborted: true);
            return REGRAFT_FAILURE;
        }

        private static void End(Agent agent, Kind kind, RegraftCallData* data, bool isAborted)
        {
            if (agent.Runs.Remove(*(int*)data->state, kind) is not { } node)
            {
                return;
            }
            try
            {
                try
                {
                    // Unless it is in the middle of a tick. It gets its end whatever has become of its arguments.
                    if (node.Data == null)
                    {
                        node.Data = data;
                        kind.Fill(node, data->arguments);
                    }
                }
                finally
                {
                    node.End(isAborted);
                }
                kind.GiveOutputs(node);
                kind.PutBack(node);
            }
            catch (Exception exception)
            {
                node.Data = null;
                Report(agent, kind, null, exception);
            }
        }

        /// <summary>For a condition or a service.</summary>
        [MonoPInvokeCallback(typeof(RegraftDirectCallback))]
        private static int CallOnce(RegraftCallData* data)
        {
            var agent = Agent.All.Items[(int)data->agent_data]!;
            var kind = Kind.All.Items[(int)data->user_data]!;
            if (agent.IsDisposed)
            {
                return REGRAFT_FAILURE;
            }
            try
            {
                var node = kind.Take(agent);
                node.Data = data;
                kind.Fill(node, data->arguments);
                var status = node.Run(data->info.dt);
                kind.GiveOutputs(node);
                kind.PutBack(node);
                return (int)status;
            }
            catch (Exception exception)
            {
                Report(agent, kind, data, exception);
                return REGRAFT_FAILURE;
            }
        }

        [MonoPInvokeCallback(typeof(RegraftFunction))]
        private static void CallFunction(RegraftValue* arguments, nuint count, void* userData, void* agentData, RegraftValue* answer)
        {
            var agent = Agent.All.Items[(int)agentData]!;
            var kind = Kind.All.Items[(int)userData]!;
            if (agent.IsDisposed)
            {
                return;
            }
            try
            {
                var node = kind.Take(agent);
                kind.Fill(node, arguments);
                node.Answer(answer);
                kind.PutBack(node);
            }
            catch (Exception exception)
            {
                answer->kind = 0;
                Report(agent, kind, null, exception);
            }
        }

        /// <summary>Logs it, and with a <paramref name="call"/>, tells "Why?" too.</summary>
        private static void Report(Agent agent, Kind kind, RegraftCallData* call, Exception exception)
        {
            string reason = $"it has thrown {exception.GetType().Name}";
            if (call != null)
            {
                using var scratch = Scratch.Open();
                _ = regraft_call_fail_because(call->call, scratch.Text(reason));
            }
            Log.Write(LogLevel.Error, $"`{kind.Name}` of {agent.Name}: {reason}", exception);
        }
    }
}
