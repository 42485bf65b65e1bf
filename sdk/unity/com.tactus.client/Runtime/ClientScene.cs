// A client's scene. With a ReadBuffer, or a list to fill, no call here makes garbage.
using System;
using System.Collections.Generic;

namespace Tactus
{
public sealed partial class Client
{
    const int MostHitboxes = 16;

    readonly Shape[] hitboxes = new Shape[MostHitboxes];
    readonly TurnedHitbox[] turnedHitboxes = new TurnedHitbox[MostHitboxes];
    EntityId[] ids = new EntityId[64];

    public long Step => (long)Native.tactus_client_step(handle);
    public int Seat => Native.tactus_client_seat(handle);
    public EntityId Avatar => new EntityId { Value = Native.tactus_client_avatar(handle) };

    /// <summary>Fills the list, so that a frame need not allocate one.</summary>
    public void All<T>(List<Entity<T>> into)
        where T : struct, IEntity { All(into, null); }

    public void All<T>(List<Entity<T>> into, ReadBuffer buffer)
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
        buffer?.Restart();
        for (int index = 0; index < count; index++)
        {
            if (Read(ids[index], false, buffer, out Entity<T> entity))
            {
                into.Add(entity);
            }
        }
    }

    /// <summary>As it is to be drawn: predicted or interpolated.</summary>
    public bool Find<T>(EntityId id, out Entity<T> entity)
        where T : struct, IEntity { return Read(id, false, null, out entity); }

    public bool Find<T>(EntityId id, out Entity<T> entity, ReadBuffer buffer)
        where T : struct, IEntity { return Read(id, false, buffer?.Restart(), out entity); }

    /// <summary>As the server last said that it was.</summary>
    public bool FindConfirmed<T>(EntityId id, out Entity<T> entity)
        where T : struct, IEntity { return Read(id, true, null, out entity); }

    public bool FindConfirmed<T>(EntityId id, out Entity<T> entity, ReadBuffer buffer)
        where T : struct, IEntity { return Read(id, true, buffer?.Restart(), out entity); }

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

    /// <summary>What it is attached to, or no entity.</summary>
    public EntityId Parent(EntityId id)
    {
        return new EntityId { Value = Native.tactus_client_parent(handle, id.Value) };
    }

    /// <summary>In the level's space. A turned shape is given as its enclosing box.</summary>
    public void Hitboxes(EntityId id, List<Shape> into)
    {
        Fill(into, hitboxes,
             Native.tactus_client_hitboxes(handle, id.Value, hitboxes, MostHitboxes));
    }

    /// <summary>The same, each in its exact shape.</summary>
    public void Hitboxes(EntityId id, List<TurnedHitbox> into)
    {
        Fill(into, turnedHitboxes,
             Native.tactus_client_turned_hitboxes(handle, id.Value, turnedHitboxes, MostHitboxes));
    }

    /// <summary>In a new array.</summary>
    public Shape[] Hitboxes(EntityId id)
    {
        var shapes =
            new Shape[Native.tactus_client_hitboxes(handle, id.Value, hitboxes, MostHitboxes)];
        Array.Copy(hitboxes, shapes, shapes.Length);
        return shapes;
    }

    bool Read<T>(EntityId id, bool isConfirmed, ReadBuffer buffer, out Entity<T> entity)
        where T : struct, IEntity
    {
        entity = default(Entity<T>);
        if (!record.FetchEntity(handle, id, isConfirmed) || !record.Holds<T>())
        {
            return false;
        }
        entity.Id = id;
        entity.Owner = record.Owner;
        entity.Team = record.Team;
        entity.State = record.Read<T>(buffer);
        return true;
    }

    static void Fill<T>(List<T> into, T[] items, int count)
    {
        into.Clear();
        for (int index = 0; index < count; index++)
        {
            into.Add(items[index]);
        }
    }
}
}
