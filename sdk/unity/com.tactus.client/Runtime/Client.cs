// One player's or spectator's connection, and the scene that it keeps. <tactus/client.h> explains
// each call. It is for one thread at a time, and once disposed it is closed and empty.
using System;

namespace Tactus
{
public sealed partial class Client : IDisposable
{
    const int Effect = 2;

    readonly Record record = new Record();
    readonly Record lastEvent = new Record();
    IntPtr handle;
    int eventSource;

    /// <summary>Over UDP, or the server's WebSocket while UDP does not get through.</summary>
    public Client(string ticket) : this(Native.tactus_client_connect(Native.Utf8(ticket))) {}

    internal Client(IntPtr handle) { this.handle = handle; }

    /// <summary>Once a frame: receives, predicts, sends, and moves the scene on.</summary>
    public void Update() { Native.tactus_client_update(handle); }

    /// <summary>Without this the seat is held, and the same ticket gets it back.</summary>
    public void Leave() { Native.tactus_client_leave(handle); }

    public void Dispose()
    {
        Native.tactus_client_destroy(handle);
        handle = IntPtr.Zero;
        eventSource = 0;
        record.Dispose();
        lastEvent.Dispose();
    }

    public ClientState State => (ClientState)Native.tactus_client_state(handle);
    public string Reason => Text(Native.tactus_client_reason(handle));
    public string ReasonText => Text(Native.tactus_client_reason_text(handle));
    public string Ticket => Text(Native.tactus_client_ticket(handle));

    public double Statistic(string name)
    {
        return Native.tactus_client_statistic(handle, record.Texts.Encode(name));
    }

    /// <summary>The rate that the server holds itself to on a slow link, or zero.</summary>
    public int ThrottledToKbit => (int)Math.Max(Statistic("throttled_to_kbit"), 0);

    public bool IsOnWebSocket => Statistic("on_websocket") > 0;

    /// <summary>For the log: why a name, the WebSocket or a map's file has failed.</summary>
    public string Problem => Text(Native.tactus_client_problem(handle));

    /// <summary>Without it others are shown as in the newest snapshot.</summary>
    public void SetInterpolation(bool isOn)
    {
        Native.tactus_client_set_interpolation(handle, isOn ? 1 : 0);
    }

    // Before the first Update.

    public void AllowWebSocket(bool isAllowed)
    {
        Native.tactus_client_allow_websocket(handle, isAllowed ? 1 : 0);
    }

    /// <summary>A folder of shipped maps, and one to keep downloads in. Either may be
    /// null.</summary>
    public void SetMapFolders(string shipped, string cache, int cacheMib = 1024)
    {
        Native.tactus_client_set_map_folders(handle, Native.Utf8(shipped), Native.Utf8(cache),
                                             cacheMib);
    }

    /// <summary>A shipped map that is not in a folder. If it is false, Problem says why.</summary>
    public bool AddMap(byte[] file)
    {
        return Native.tactus_client_add_map(handle, file, file == null ? 0 : file.Length) != 0;
    }

    // While the game's thread is busy.

    /// <summary>Until EndBackground, a native thread keeps the connection and the events.</summary>
    public bool BeginBackground() { return Native.tactus_client_begin_background(handle) != 0; }

    public void EndBackground() { Native.tactus_client_end_background(handle); }

    // What the player does. Each is false if it was not taken.

    public bool SetInput<T>(T input)
        where T : struct, IInput
    {
        return Native.tactus_client_set_input(handle, record.Write(input)) != 0;
    }

    public bool Send<T>(T command)
        where T : struct, ICommand
    {
        return Native.tactus_client_send(handle, record.Write(command)) != 0;
    }

    /// <summary>Sent once, for what is soon of no use, such as voice.</summary>
    public bool SendUnreliably<T>(T command)
        where T : struct, ICommand
    {
        return Native.tactus_client_send_unreliably(handle, record.Write(command)) != 0;
    }

    public bool Edit<T>(Entity<T> edited)
        where T : struct, IEntity
    {
        return Native.tactus_client_edit(handle, edited.Id.Value, record.Write(edited.State)) != 0;
    }

    // Events.

    /// <summary>Moves on to the next event, if there is one. EventIs then gives it.</summary>
    public bool NextEvent()
    {
        eventSource = Native.tactus_client_poll_event(handle, lastEvent.Handle);
        return eventSource != 0 && lastEvent.Fetch();
    }

    public bool EventIs<T>(out T data)
        where T : struct, IEvent { return EventIs(out data, null); }

    public bool EventIs<T>(out T data, ReadBuffer buffer)
        where T : struct, IEvent
    {
        bool matches = eventSource != 0 && lastEvent.Holds<T>();
        data = matches ? lastEvent.Read<T>(buffer?.Restart()) : default(T);
        return matches;
    }

    /// <summary>It came from the client's own prediction, and not from the server.</summary>
    public bool EventIsEffect => eventSource == Effect;

    // With a spectator's ticket.

    public void Watch(int seat) { Native.tactus_client_watch(handle, seat); }
    public void Seek(double secondsBehind) { Native.tactus_client_seek(handle, secondsBehind); }
    public void SetSpeed(double speed) { Native.tactus_client_set_speed(handle, speed); }

    // With a transport of the game's own, in place of the constructor and Update. Times are in
    // seconds, by any clock that never goes back.

    public static Client Open(string ticket, double now)
    {
        return new Client(Native.tactus_client_open(Native.Utf8(ticket), now));
    }

    /// <summary>If the transport is a UDP socket: has the library resolve names, find NAT64 and
    /// fall back to the WebSocket. Each datagram that is received then needs its sender.</summary>
    public void ManagePaths() { Native.tactus_client_manage_paths(handle); }

    public void Receive(Datagram datagram, double now)
    {
        Native.tactus_client_receive_from(handle, datagram.Pack(), now);
    }

    public void Advance(double now) { Native.tactus_client_advance(handle, now); }

    /// <summary>After Advance and Leave, send each until this is false.</summary>
    public bool NextDatagram(Datagram into) { return into.TakeNext(handle); }

    /// <summary>The name to resolve, if the datagram's Ip only stands for one. Otherwise
    /// empty.</summary>
    public string HostName(Datagram datagram)
    {
        return Text(Native.tactus_client_host_name(handle, datagram.Pack()));
    }

    string Text(IntPtr text) { return record.Texts.Decode(text); }
}
}
