using System;
using System.IO;
using System.Linq;
using System.Numerics;
using System.Threading;
using Regraft;

namespace Game
{
    internal sealed class NodeTests : Suite
    {
        private const string SurveyJob = @"{'kind': 'survey', 'args': {'route': {'key': 'route'}, 'mood': {'key': 'mood'},
            'spot': {'key': 'spot'}, 'word': {'key': 'word'}, 'count': {'key': 'count'}}}";

        public void FieldsAreParametersAndEachRunStartsAsNew()
        {
            var agent = Spawn(SurveyJob);
            agent.Set(Route, new[] { new Entity(0), new Entity(9) });
            agent.Set(new Key<Mood>("mood"), Mood.VeryAngry);
            agent.Set(Range, 0.3f);
            Expect(Tick(agent, 3), Status.Success);
            Expect((agent.Get(Spot), agent.Get(Word), agent.Get(Count)), (new Vector2(3, 2), "水", 3));
            Expect(agent.Get(Route), new[] { new Entity(0), new Entity(9) });
            Expect(agent.Get(new Key<double>("range")), 0.3);
            agent.Set(new Key<string>("mood"), "calm");
            Expect(Tick(agent, 2), Status.Running);
            Expect((agent.Get(Word), agent.Get(Count)), ("hush", 5));
        }

        public void ConditionsServicesAndFunctionsSeeTheirNpc()
        {
            Guard.X = 4;
            var agent = Spawn(@"{'kind': 'locate', 'args': {'place': {'key': 'range'}}, 'children': [{'kind': 'sequence', 'children': [
                {'kind': 'is_past', 'args': {'mark': {'expr': 'ahead(-1)'}}}, {'kind': 'set', 'args': {'key': 'word', 'value': 'greeting()'}}]}]}");
            Expect(Tick(agent), Status.Success);
            Expect(agent.Get(Range), 4f);
            Expect(agent.Get(Word), "hail Ann");
        }

        public void ACoroutineIsInterruptedOnlyWhenItIsSafe()
        {
            var agent = Spawn("{'kind': 'swing'}");
            Tick(agent);
            agent.Set(IsScared, true);
            Tick(agent);
            ExpectJournal("start");
            Tick(agent, 2);
            ExpectJournal("hit", "lower", "flee");
        }

        public void AnAsyncActionGoesOnInATickWhateverThreadEndsItsWait()
        {
            var agent = Spawn("{'kind': 'knock'}");
            Tick(agent, 3);
            var other = new Thread(() => Guard.Door.SetResult("come in"));
            other.Start();
            other.Join();
            ExpectJournal("knock");
            Expect(Tick(agent), Status.Success);
            ExpectJournal("come in at 0.75", "leave");
            Expect(SynchronizationContext.Current, null);
        }

        public void AnAbortedAsyncActionUnwindsAndIsNeverResumed()
        {
            var agent = Spawn("{'kind': 'knock'}");
            Tick(agent);
            agent.Abort();
            ExpectJournal("leave");
            Tick(agent, 3);
            agent.Abort();
            Guard.Door.SetResult("come in");
            Tick(agent);
            ExpectJournal("knock");
        }

        public void AnExceptionFailsItsNodeAndTheGameGoesOn()
        {
            var agent = Spawn("{'kind': 'selector', 'children': [{'kind': 'is_past', 'args': {'mark': -1}}, {'kind': 'run_code'}, {'kind': 'knock'}]}");
            Guard.Code = _ => throw new InvalidOperationException("no sword");
            Guard.Door.SetException(new InvalidOperationException("no door"));
            Expect(Tick(agent, 3), Status.Failure);
            ExpectLog("no such mark", "`run_code` of Ann: it has thrown InvalidOperationException no sword", "no door");
            Guard.Journal.Clear();
            agent.Set(IsScared, true);
            Expect(Tick(agent), Status.Success);
        }

        public void AMistakeIsNamed()
        {
            var agent = Spawn("{'kind': 'walk_to'}");
            ExpectRefusal("did you mean `count`", () => agent.Set(new Key<int>("cuont"), 1));
            ExpectRefusal("has type int", () => agent.Set(new Key<string>("count"), "many"));
            ExpectRefusal("can't be read as Single", () => agent.Get(new Key<float>("word")));
            ExpectRefusal("no key can hold a DateTime", () => _ = new Key<DateTime>("day"));
            ExpectRefusal("Guard can't be a node", () => Nodes.Add(typeof(Guard)));
            ExpectRefusal("did you mean `guard`", () => Runtime.Spawn("gaurd", Guard));
            ExpectRefusal("isn't a saved agent", () => Runtime.Restore("{", Guard));
            Expect(Tick(Runtime.Spawn("guard", "no guard")), Status.Failure);
            ExpectLog("the NPC is no Guard");
        }

        public void ANodeCanCallAnyAgentAndDisposeOfItsOwn()
        {
            var agent = Spawn("{'kind': 'run_code'}");
            Agent? child = null;
            Guard.Code = own =>
            {
                own.Set(Count, own.Get(Count) + 2);
                child = Runtime.Spawn("guard", new Guard());
                child.Set(Count, own.Get(Count));
                own.Dispose();
                return Status.Running;
            };
            Tick(agent);
            Expect((child!.Get(Count), agent.IsDisposed), (2, true));
            ExpectJournal("abort");
            ExpectRefusal("live agent", () => agent.Tick(1));
        }

        public void AGroupSharesKeysAndEventsAndTheGameHearsThem()
        {
            var agent = Spawn(@"{'kind': 'stimulus', 'args': {'event': 'cry'}, 'values': {'loudness': {'key': 'count'}}, 'children': [
                {'kind': 'send', 'args': {'event': 'cry', 'to': 'game'}, 'values': {'loudness': {'expr': 'count + 1'}}}]}");
            int heard = 0;
            agent.EventSent += sent => heard = sent.Get<int>("loudness");
            agent.SetGroup("red");
            Runtime.SetGroupKey("red", new Key<int>("morale"), 4);
            Runtime.SetWorldKey(new Key<int>("day"), 3);
            Runtime.Send(Recipient.Group("red"), new Message("cry").Set("loudness", 5));
            Tick(agent, 2);
            Expect(heard, 6);
            string shared = Runtime.SaveShared();
            Restart();
            Runtime.RestoreShared(shared);
            Expect((Runtime.GetGroupKey("red", new Key<int>("morale")), Runtime.GetWorldKey(new Key<int>("day"))), (4, 3));
        }

        public void ASaveGoesOnInMidActionFromAPatchedBundle()
        {
            const string Swing = "{'id': 'swing', 'kind': 'swing', 'args': {'damage': {'key': 'count'}}}";
            var agent = Spawn(Swing);
            Tick(agent, 4);
            string saved = agent.Save();
            Restart();
            WriteGuard("{'kind': 'sequence', 'children': [" + Swing + ", {'kind': 'say', 'args': {'text': 'after'}}]}");
            using var patched = Runtime.FromBundle(Project.Pack(Folder), Nodes);
            agent = patched.Restore(saved, Guard);
            Expect(Tick(agent), Status.Success);
            ExpectJournal("resume at Bo", "lower", "after");
            Expect(agent.Get(Count), 7);
            WriteGuard("{'kind': 'swnig'}");
            ExpectRefusal("guard.tree.json:", () => Project.Pack(Folder));
        }

        /// <summary>What a release has saved must load in every later one. Never change the files in `saves/`.</summary>
        public void ASaveOfVersion020GoesOnInMidAction()
        {
            WriteGuard("{'id': 'swing', 'kind': 'swing', 'args': {'damage': {'key': 'count'}}}");
            string[] saved = File.ReadAllLines(Path.Combine(AppContext.BaseDirectory, "saves", "0.2.0.txt"));
            Runtime.RestoreShared(saved[0]);
            var agent = Runtime.Restore(saved[1], Guard);
            Expect(Tick(agent), Status.Success);
            ExpectJournal("resume at Bo", "lower");
            Expect((Runtime.GetGroupKey("red", new Key<int>("morale")), Runtime.GetWorldKey(new Key<int>("day"))), (4, 3));
        }

        public void AnAgentKeepsItsLastTicks()
        {
            var agent = Spawn("{'kind': 'say', 'args': {'text': 'hello'}}");
            ExpectRefusal("recorded", () => agent.Recording());
            agent.Record();
            Tick(agent);
            ExpectJournal("hello");
            Expect(agent.Recording().Contains("\"reply\":\"success\""), true);
        }

        public void TwoThreadsTickTheirShares()
        {
            WriteGuard("{'kind': 'walk_to', 'args': {'goal': 1000}}");
            var guards = Enumerable.Range(0, 500).Select(_ => (Guard)Runtime.Spawn("guard", new Guard()).Npc).ToArray();
            var threads = Enumerable.Range(0, 2).Select(share => new Thread(() =>
            {
                for (int frame = 0; frame < 20; frame++)
                {
                    Runtime.Tick(0.25f, share, 2);
                }
            })).ToList();
            threads.ForEach(thread => thread.Start());
            threads.ForEach(thread => thread.Join());
            Expect(guards.All(guard => guard.X == 5), true);
        }

        public void ASteadyFrameMakesNoGarbage()
        {
            var agent = Spawn(@"{'kind': 'parallel', 'children': [{'kind': 'pace'}, {'kind': 'sway'}, {'kind': 'walk_to', 'args': {'goal': 1e9}},
                {'kind': 'repeat_forever', 'children': [{'kind': 'sequence', 'children': [" + SurveyJob + @", {'kind': 'is_past', 'args': {'mark': {'expr': 'ahead(-1)'}}}]}]}]}");
            agent.Set(Route, new[] { new Entity(4) });
            long before = 0;
            for (int frame = 0; frame < 400; frame++)
            {
                before = frame == 100 ? GC.GetAllocatedBytesForCurrentThread() : before;
                agent.Set(Range, agent.Get(Range) + 1);
                Runtime.Update();
                Runtime.Tick(0.25f);
            }
            Expect(GC.GetAllocatedBytesForCurrentThread() - before, 0);
            Expect(agent.Get(Count) >= 300, true);
        }
    }
}
