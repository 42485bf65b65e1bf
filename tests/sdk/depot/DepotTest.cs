// The C# binding with the game `depot`: rotations, attachment, a mesh, a long list and unreliable
// messages. It takes a packed map, and a ticket to a live server that carries no luggage.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Net;
using System.Net.Sockets;
using System.Threading;
using Depot;
using Tactus;
using static Checks;

static class DepotTest
{
    static void LookAround(Client client, Action frame)
    {
        var cranes = new List<Entity<Crane>>();
        Until(frame,
              () =>
              {
                  client.All(cranes);
                  return cranes.Count == 1 && client.Parent(client.Avatar) == cranes[0].Id;
              },
              "it rides the crane");
        Quat turn = cranes[0].State.Rotation;
        Check(IsNear(turn.Y * turn.W, 0.5) && IsNear(turn.X, 0), "which is turned by a quarter");
        Check(client.Parent(cranes[0].Id) == default(EntityId), "and rides nothing");
        Check(client.FindPose(client.Avatar, out EntityPose pose) && IsAt(pose.Position, 12, 2, 0),
              "its pose is in the level's space");

        var exact = new List<TurnedHitbox>();
        client.Hitboxes(cranes[0].Id, exact);
        Check(exact.Count == 1 && exact[0].Part == 7 && IsNear(exact[0].Radius, 0.5) &&
                  IsAt(exact[0].HalfSize, 0, 2, 0) && IsAt(exact[0].Pose.Position, 12, 2, 0),
              "the crane's arm is a capsule");
        Check(client.Triangles().Length == 2 &&
                  client.Raycast(pose.Position, At(0, -1, 0), 9, out LevelContact floor) &&
                  IsAt(floor.Point, 12, 0, 0),
              "the mesh is below");
    }

    static void UseTheBag(Client client, Action frame, int secondType)
    {
        var buffer = new ReadBuffer();
        var self = default(Entity<Porter>);
        CheckNoGarbage(() => client.Find(client.Avatar, out self, buffer) &&
                             self.State.Bag.Length == 1000 && self.State.Bag[999].Type == 999 &&
                             self.State.Motto == "más",
                       "it reads a thousand items");
        Check(client.Send(new Drop()), "a command is taken");
        Until(frame,
              () => client.Find(client.Avatar, out self, buffer) && self.State.Bag.Length == 999,
              "an item goes");
        Check(self.State.Bag[0].Type == secondType && self.State.Bag[998].Type == 999,
              "the others move up");
    }

    static void CallOut(Client client, Action frame)
    {
        var buffer = new ReadBuffer();
        var call = new CallCommand { Notes = new[] { 3, 200 } };
        var heard = default(Call);
        Until(
            () =>
            {
                client.SendUnreliably(call);
                frame();
            },
            () => heard.Notes != null || (client.NextEvent() && client.EventIs(out heard)),
            "an unreliable command and event arrive");
        CheckNoGarbage(() => client.EventIs(out heard, buffer) && heard.Notes.Length == 2 &&
                             heard.Notes[1] == 200,
                       "it reads an event's list");
    }

    static void Play(Client client, Action frame, int secondType)
    {
        LookAround(client, frame);
        UseTheBag(client, frame, secondType);
        CallOut(client, frame);
        Check(client.Statistic("input_packets_sent") > 0 && client.Statistic("decode_errors") == 0,
              "the link is sound");
    }

    static void PlayOnOwnSocket(string ticket, byte[] mapFile)
    {
        var clock = Stopwatch.StartNew();
        var datagram = new Datagram();
        using (var socket = new UdpClient(new IPEndPoint(IPAddress.Loopback, 0))) using (
            var client = Client.Open(ticket, 0))
        {
            Check(client.AddMap(mapFile), "another client's map is taken");
            Play(client,
                 () =>
                 {
                     Thread.Sleep(10);
                     for (IPEndPoint from = null; socket.Available > 0;)
                     {
                         byte[] bytes = socket.Receive(ref from);
                         bytes.CopyTo(datagram.Bytes, 0);
                         datagram.Size = bytes.Length;
                         client.Receive(datagram, clock.Elapsed.TotalSeconds);
                     }
                     client.Advance(clock.Elapsed.TotalSeconds);
                     while (client.NextDatagram(datagram))
                     {
                         var to =
                             new IPEndPoint(new IPAddress(datagram.Ip).MapToIPv4(), datagram.Port);
                         Check(client.HostName(datagram) == "" && IPAddress.IsLoopback(to.Address),
                               "the ticket has the server's address");
                         socket.Send(datagram.Bytes, datagram.Size, to);
                     }
                 },
                 1);
        }
    }

    static void Main(string[] arguments)
    {
        var luggage = new Luggage { Items = new Luggage.ItemsData[200] };
        luggage.Items[1].Type = 70000;
        using (var host = new Host(File.ReadAllBytes(arguments[0]))) using (
            var client = host.Join("ann", 0, luggage))
        {
            Play(client, () => host.Advance(0.01), 70000);
            PlayOnOwnSocket(arguments[1], client.MapFile());
        }
    }
}
