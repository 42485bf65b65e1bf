// The C# binding and the generated structs of the game `relic`, under Mono: with a packed map in
// this process, and with a ticket to a live server.
using System;
using System.Collections.Generic;
using System.IO;
using System.Threading;
using Relic;
using Tactus;

static class BindingTest
{
    static void Check(bool isSo, string what)
    {
        if (!isSo)
        {
            throw new Exception("not so: " + what);
        }
    }

    static void Until(Action frame, Func<bool> isDone, string what)
    {
        for (int count = 0; count < 6000 && !isDone(); count++)
        {
            frame();
        }
        Check(isDone(), what);
    }

    // The player has 40 shards, and one charm.
    static void Play(Client client, Action frame, bool hasServer)
    {
        var self = default(Entity<Seeker>);
        Until(frame, () => client.Find(client.Avatar, out self), "it joins");
        Check(self.Owner == client.Seat && self.Team == 3, "it has its seat and team");
        var charms = self.State.Satchel.Charms;
        Check(charms.Length == 1 && charms[0].Label == "été" && charms[0].Runes[1] == -5,
              "the luggage came");
        Check(client.Rules<Rules>().Pace == 4 && client.Markers()[0].Type == "altar",
              "it has the map");

        float start = self.State.Position.X;
        client.SetInput(new Input { East = 1 });
        Until(frame,
              () => client.FindConfirmed(self.Id, out self) && self.State.Position.X > start + 1,
              "it moves");
        Check(client.FindPose(self.Id, out EntityPose pose) && pose.Position.X > start &&
                  pose.RotationW == 1 && client.Triangles().Length == 0,
              "it has a pose, in a level of boxes");

        Check(client.Send(new OfferingCommand { Shards = 7 }), "a command is taken");
        var heard = default(Offering);
        Until(frame, () => heard.Shards == 7 || (client.NextEvent() && client.EventIs(out heard)),
              "its event comes");
        Until(frame, () => client.Find(self.Id, out self) && self.State.Satchel.Shards == 33,
              "it has paid");

        var tablets = new List<Entity<Tablet>>();
        client.All(tablets);
        var tablet = tablets[0];
        Check(!client.Find(tablet.Id, out self), "a tablet is no seeker");
        tablet.State.Words = "from C♯";
        Check(client.Edit(tablet), "an edit is taken");
        Until(frame, () => client.Find(tablet.Id, out tablet) && tablet.State.Words == "from C♯",
              "the edit shows");

        bool isInBackground = client.BeginBackground();
        Check(isInBackground == hasServer, "only a client of a server has a background");
        Check(client.State == ClientState.Playing &&
                  client.Find(tablet.Id, out tablet) != hasServer,
              "there is no scene in the background");
        client.EndBackground();
        Check(client.Send(new OfferingCommand { Shards = 1 }), "it is the game's again");
        Until(frame, () => heard.Shards == 1 || (client.NextEvent() && client.EventIs(out heard)),
              "it plays on");
        Check(client.ThrottledToKbit == 0 && !client.IsOnWebSocket, "the link is a good one");

        client.Leave();
        Check(client.Reason == "left" && client.Statistic("decode_errors") == 0,
              "it leaves cleanly");
    }

    static void Main(string[] arguments)
    {
        Check(Library.Default<Tablet>().Glow == 0.5f, "defaults are the game's");
        var charm = new Luggage.CharmsData { Label = "été", Runes = new[] { 1, -5 } };
        using (var host = new Host(File.ReadAllBytes(arguments[0]))) using (
            var client = host.Join("ann", 3, new Luggage { Charms = new[] { charm }, Shards = 40 }))
        {
            Play(client, () => host.Advance(0.01), false);
        }
        using (var client = new Client(arguments[1]))
        {
            Check(!client.AddMap(new byte[9]) && client.Problem.StartsWith("cannot add the map"),
                  "a bad map is refused");
            client.SetMapFolders(null, "cached-maps");
            client.AllowWebSocket(false);
            Play(client,
                 () =>
                 {
                     Thread.Sleep(10);
                     client.Update();
                 },
                 true);
        }
        Check(Directory.GetFiles("cached-maps", "*.tactusmap").Length == 1, "the map was cached");
    }
}
