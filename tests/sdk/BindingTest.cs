// The C# binding and the generated structs of the game `relic`: with a packed map in
// this process, and with a ticket to a live server. With no ticket it only marks one read of an
// entity, for a trace of native calls.
using System;
using System.Collections.Generic;
using System.IO;
using System.Threading;
using Relic;
using Tactus;
using static Checks;

static class BindingTest
{
    // The level's one solid has a face at x = -9, from y = 0 to 2.
    static void QueryTheLevel(Client client)
    {
        Check(client.Raycast(At(0, 1, 0), At(-5, 0, 0), 20, out LevelContact contact) &&
                  IsNear(contact.Distance, 9) && IsAt(contact.Point, -9, 1, 0) &&
                  IsAt(contact.Normal, 1, 0, 0),
              "a ray meets the solid");
        Check(!client.Raycast(At(0, 1, 0), At(-1, 0, 0), 8, out contact), "a short one does not");
        var ball = new LevelCapsule { From = At(0, 1, 0), To = At(0, 1, 0), Radius = 0.5f };
        Check(client.Sweep(ball, At(-20, 0, 0), out contact) && IsNear(contact.Distance, 8.5),
              "a ball meets it sooner");
        Check(!client.Overlaps(ball), "the ball is clear of it");
        ball.To = At(-8.6f, 1, 0);
        Check(client.Overlaps(ball), "a long capsule is not");

        var walker =
            new LevelCharacter(At(-9.5f, 3, 0)) { Velocity = At(0, -5, 0), WantsToCrouch = true };
        Check(client.Walk(ref walker, 1) && IsAt(walker.Feet, -9.5, 2, 0) && walker.IsGrounded &&
                  walker.IsCrouched,
              "a character lands on it");

        foreach (float bad in new[] { float.NaN, float.PositiveInfinity, -1e9f })
        {
            walker.Feet = ball.To = At(bad, 1, 0);
            Check(!client.Raycast(ball.To, At(1, 0, 0), 20, out contact) &&
                      !client.Sweep(ball, At(1, 0, 0), out contact) && !client.Overlaps(ball) &&
                      !client.Walk(ref walker, 1),
                  "a place that is out of range is refused");
        }
    }

    static void ReadWithNoGarbage(Client client)
    {
        var buffer = new ReadBuffer();
        var self = default(Entity<Seeker>);
        var seekers = new List<Entity<Seeker>>();
        var boxes = new List<Shape>();
        var exact = new List<TurnedHitbox>();
        Func<bool> hasCharm = () => self.State.Satchel.Charms[0].Label == "été" &&
                                    self.State.Satchel.Charms[0].Runes[1] == -5;

        CheckNoGarbage(() => client.Find(client.Avatar, out self, buffer) && hasCharm(),
                       "it finds");
        CheckNoGarbage(() => client.FindConfirmed(client.Avatar, out self, buffer) && hasCharm(),
                       "it finds the confirmed");
        CheckNoGarbage(
            () =>
            {
                client.All(seekers, buffer);
                return seekers.Count > 0;
            },
            "it lists");
        CheckNoGarbage(() => client.Statistic("snapshots_received") > 0, "it reads a statistic");
        CheckNoGarbage(
            () =>
            {
                client.Hitboxes(client.Avatar, boxes);
                return boxes.Count == 1 && boxes[0].IsSphere == 1;
            },
            "it reads hitboxes");
        CheckNoGarbage(
            () =>
            {
                client.Hitboxes(client.Avatar, exact);
                return exact.Count == 1 && exact[0].Radius == 0.5f;
            },
            "it reads exact hitboxes");
        CheckNoGarbage(() => client.SetInput(new Input()), "it sets the input");

        Check(BytesAllocated(() => client.Find(client.Avatar, out self), "it finds") > 0,
              "with no buffer the arrays are new");
        var kept = self.State.Satchel.Charms;
        Check(client.Find(client.Avatar, out self) && self.State.Satchel.Charms != kept,
              "and they are the caller's to keep");
    }

    // The client has been profiling while it made an offering.
    static void ReadTheProfile(Client client, bool hasServer)
    {
        NetcodeProfile profile = client.Profile();
        Check(profile.Seconds > 0 &&
                  Array.Exists(profile.Traffic,
                               row => row.Direction == "up" && row.Category == "command" &&
                                      row.Name == "offering" && row.Count >= 1 && row.Bytes > 0),
              "the profile has the command");
        // In real time a client may fall behind a snapshot, and then has no prediction to check.
        Check(hasServer || Array.Exists(profile.Mispredictions,
                                        row => row.Kind == "seeker" && row.Field == "satchel" &&
                                               row.MaxSize == 7 && row.FirstStep > 0),
              "and what it cost, which was not predicted");
        client.SetProfiling(false);
        Check(client.Profile().Traffic.Length == 0, "it is forgotten");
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

        QueryTheLevel(client);
        ReadWithNoGarbage(client);

        // Predictions are checked from the snapshot after the first.
        client.SetProfiling(true);
        double snapshots = client.Statistic("snapshots_received");
        Until(frame, () => client.Statistic("snapshots_received") > snapshots, "a snapshot comes");
        Check(client.Send(new OfferingCommand { Shards = 7 }), "a command is taken");
        var heard = default(Offering);
        Until(frame, () => heard.Shards == 7 || (client.NextEvent() && client.EventIs(out heard)),
              "its event comes");
        Until(frame, () => client.Find(self.Id, out self) && self.State.Satchel.Shards == 33,
              "it has paid");
        ReadTheProfile(client, hasServer);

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

    static void MarkOneRead(Client client, Host host)
    {
        var self = default(Entity<Seeker>);
        Until(() => host.Advance(0.1), () => client.Find(client.Avatar, out self), "it joins");
        Console.WriteLine("before the read");
        Check(client.Find(self.Id, out self), "it is found");
        Console.WriteLine("after the read");
    }

    static void Main(string[] arguments)
    {
        Check(Library.Default<Tablet>().Glow == 0.5f, "defaults are the game's");
        var charm = new Luggage.CharmsData { Label = "été", Runes = new[] { 1, -5 } };
        using (var host = new Host(File.ReadAllBytes(arguments[0]))) using (
            var client = host.Join("ann", 3, new Luggage { Charms = new[] { charm }, Shards = 40 }))
        {
            if (arguments.Length == 1)
            {
                MarkOneRead(client, host);
                return;
            }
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
