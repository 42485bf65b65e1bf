// One player's or spectator's connection, and the scene that it keeps. <tactus/client.h> explains
// each call. It is for one thread at a time, and once disposed it is closed and empty.
using System;
using System.Collections.Generic;

namespace Tactus
{
public sealed class Client : IDisposable
{
    const int Effect = 2;

    readonly Record record = new Record();
    readonly Record lastEvent = new Record();
    EntityId[] ids = new EntityId[64];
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
        record.Dispose();
        lastEvent.Dispose();
    }

    public ClientState State => (ClientState)Native.tactus_client_state(handle);
    public string Reason => Native.Text(Native.tactus_client_reason(handle));
    public string ReasonText => Native.Text(Native.tactus_client_reason_text(handle));
    public string Ticket => Native.Text(Native.tactus_client_ticket(handle));

    public double Statistic(string name)
    {
        return Native.tactus_client_statistic(handle, Native.Utf8(name));
    }

    /// <summary>The rate that the server holds itself to on a slow link, or zero.</summary>
    public int ThrottledToKbit => (int)Math.Max(Statistic("throttled_to_kbit"), 0);

    public bool IsOnWebSocket => Statistic("on_websocket") > 0;

    /// <summary>For the log: why a name, the WebSocket or a map's file has failed.</summary>
    public string Problem => Native.Text(Native.tactus_client_problem(handle));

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
        return eventSource != 0;
    }

    public bool EventIs<T>(out T data)
        where T : struct, IEvent
    {
        bool matches = eventSource != 0 && lastEvent.Holds<T>();
        data = matches ? lastEvent.Read<T>() : default(T);
        return matches;
    }

    /// <summary>It came from the client's own prediction, and not from the server.</summary>
    public bool EventIsEffect => eventSource == Effect;

    // The scene.

    public long Step => (long)Native.tactus_client_step(handle);
    public int Seat => Native.tactus_client_seat(handle);
    public EntityId Avatar => new EntityId { Value = Native.tactus_client_avatar(handle) };

    /// <summary>Fills the list, so that a frame need not allocate one.</summary>
    public void All<T>(List<Entity<T>> into)
        where T : struct, IEntity
    {
        int type = default(T).TypeNumber();
        int count = Native.tactus_client_entities(handle, type, ids, ids.Length);
        if (count > ids.Length)
        {
            ids = new EntityId[2 * count];
            Native.tactus_client_entities(handle, type, ids, ids.Length);
        }
        into.Clear();
        for (int index = 0; index < count; index++)
        {
            Entity<T> entity;
            if (Find(ids[index], out entity))
            {
                into.Add(entity);
            }
        }
    }

    /// <summary>As it is to be drawn: predicted or interpolated.</summary>
    public bool Find<T>(EntityId id, out Entity<T> entity)
        where T : struct, IEntity
    {
        return Take(Native.tactus_client_read(handle, id.Value, record.Handle), id, out entity);
    }

    /// <summary>As the server last said that it was.</summary>
    public bool FindConfirmed<T>(EntityId id, out Entity<T> entity)
        where T : struct, IEntity
    {
        return Take(Native.tactus_client_read_confirmed(handle, id.Value, record.Handle), id,
                    out entity);
    }

    public bool HasLeftView(EntityId id)
    {
        return Native.tactus_client_has_left_view(handle, id.Value) != 0;
    }

    /// <summary>Where it is to be drawn, in the level's space, through any parents.</summary>
    public bool FindPose(EntityId id, out EntityPose pose)
    {
        pose = default(EntityPose);
        return Native.tactus_client_pose(handle, id.Value, out pose) != 0;
    }

    /// <summary>In the level's space. A turned shape is given as its enclosing box.</summary>
    public Shape[] Hitboxes(EntityId id)
    {
        return Listed<Shape>((into, room) =>
                                 Native.tactus_client_hitboxes(handle, id.Value, into, room));
    }

    // The map.

    public string MapName => Native.Text(Native.tactus_client_map_name(handle));
    public int StepsPerSecond => Native.tactus_client_steps_per_second(handle);

    /// <summary>The game's defaults until there is a scene.</summary>
    public T Rules<T>()
        where T : struct, IRules
    {
        bool isRead = Native.tactus_client_read_rules(handle, record.Handle) != 0;
        return isRead && record.Holds<T>() ? record.Read<T>() : Library.Default<T>();
    }

    public Shape[] Solids()
    {
        return Listed<Shape>((into, room) => Native.tactus_client_solids(handle, into, room));
    }

    public Shape[] Surfaces()
    {
        return Listed<Shape>((into, room) => Native.tactus_client_surfaces(handle, into, room));
    }

    public LevelTriangle[] Triangles()
    {
        return Listed<LevelTriangle>((into, room) =>
                                         Native.tactus_client_triangles(handle, into, room));
    }

    public Marker[] Markers()
    {
        return Array.ConvertAll(
            Listed<Native.Marker>((into, room) => Native.tactus_client_markers(handle, into, room)),
            marker => new Marker {
                Position = marker.Position,
                Yaw = marker.Yaw,
                Type = Native.Text(marker.Type),
                Name = Native.Text(marker.Name),
            });
    }

    public byte[] LevelFile(string name)
    {
        return Listed<byte>(
            (into, room) => Native.tactus_client_level_file(handle, Native.Utf8(name), into, room));
    }

    // With a spectator's ticket.

    public void Watch(int seat) { Native.tactus_client_watch(handle, seat); }
    public void Seek(double secondsBehind) { Native.tactus_client_seek(handle, secondsBehind); }
    public void SetSpeed(double speed) { Native.tactus_client_set_speed(handle, speed); }

    bool Take<T>(int isRead, EntityId id, out Entity<T> entity)
        where T : struct, IEntity
    {
        entity = default(Entity<T>);
        if (isRead == 0 || !record.Holds<T>())
        {
            return false;
        }
        entity.Id = id;
        entity.Owner = Native.tactus_record_owner(record.Handle);
        entity.Team = Native.tactus_record_team(record.Handle);
        entity.State = record.Read<T>();
        return true;
    }

    static T[] Listed<T>(Func<T[], int, int> copy)
    {
        var items = new T[copy(null, 0)];
        copy(items, items.Length);
        return items;
    }
}
}
