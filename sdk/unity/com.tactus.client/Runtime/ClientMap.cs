// The map that a client is on: what it has, and queries of its level. Each call that gives an array
// makes a new one, so keep it.
using System;

namespace Tactus
{
public sealed partial class Client
{
    public string MapName => Text(Native.tactus_client_map_name(handle));
    public int StepsPerSecond => Native.tactus_client_steps_per_second(handle);

    /// <summary>The game's defaults until there is a scene.</summary>
    public T Rules<T>()
        where T : struct, IRules
    {
        bool isRead = Native.tactus_client_read_rules(handle, record.Handle) != 0;
        return isRead && record.Fetch() && record.Holds<T>() ? record.Read<T>()
                                                             : Library.Default<T>();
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

    /// <summary>The map as AddMap takes it, for a cache of the game's own.</summary>
    public byte[] MapFile()
    {
        return Listed<byte>((into, room) => Native.tactus_client_map_file(handle, into, room));
    }

    // These know the level's solids and meshes, and no entity.

    public bool Raycast(Vector origin, Vector direction, float range, out LevelContact contact)
    {
        contact = default(LevelContact);
        return Native.tactus_client_raycast(handle, ref origin, ref direction, range,
                                            out contact) != 0;
    }

    /// <summary>What it touches at the start stops it only if it would go deeper.</summary>
    public bool Sweep(LevelCapsule capsule, Vector displacement, out LevelContact contact)
    {
        contact = default(LevelContact);
        return Native.tactus_client_sweep(handle, ref capsule, ref displacement, out contact) != 0;
    }

    public bool Overlaps(LevelCapsule capsule)
    {
        return Native.tactus_client_overlaps(handle, ref capsule) != 0;
    }

    /// <summary>Moves it on by that long, up to a second.</summary>
    public bool Walk(ref LevelCharacter character, float seconds)
    {
        return Native.tactus_client_walk(handle, ref character, seconds) != 0;
    }

    static T[] Listed<T>(Func<T[], int, int> copy)
    {
        var items = new T[copy(null, 0)];
        copy(items, items.Length);
        return items;
    }
}
}
