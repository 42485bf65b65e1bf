// What a game's generated structs are made of.
using System;
using System.Runtime.InteropServices;

namespace Tactus
{
public interface IRecord
{
    int TypeNumber();
    void ReadFields(ref Cursor from);
    void WriteFields(ref Cursor to);
}

public interface IInput : IRecord
{
}
public interface IRules : IRecord
{
}
public interface ILuggage : IRecord
{
}
public interface IEntity : IRecord
{
}
public interface IEvent : IRecord
{
}
public interface ICommand : IRecord
{
}

public enum ClientState
{
    Connecting,
    Loading,
    Playing,
    Reconnecting,
    Closed
}

/// <summary>The default is no entity.</summary>
[StructLayout(LayoutKind.Sequential)]
public struct EntityId : IEquatable<EntityId>
{
    public uint Value;

    public bool Equals(EntityId other) { return Value == other.Value; }
    public override bool Equals(object other)
    {
        return other is EntityId && Equals((EntityId)other);
    }
    public override int GetHashCode() { return (int)Value; }
    public static bool operator ==(EntityId one, EntityId other) { return one.Equals(other); }
    public static bool operator !=(EntityId one, EntityId other) { return !one.Equals(other); }
}

public struct Entity<T>
    where T : struct, IEntity
{
    public EntityId Id;
    /// <summary>A seat, or Library.Nobody.</summary>
    public int Owner;
    public int Team;
    public T State;
}

/// <summary>In metres, with y up, as in Unity.</summary>
[StructLayout(LayoutKind.Sequential)]
public struct Vector
{
    public float X;
    public float Y;
    public float Z;

    public void ReadFields(ref Cursor from)
    {
        X = from.Number();
        Y = from.Number();
        Z = from.Number();
    }

    public void WriteFields(ref Cursor to)
    {
        to.Put(X);
        to.Put(Y);
        to.Put(Z);
    }
}

/// <summary>A solid, a surface or a hitbox, from corner to corner.</summary>
[StructLayout(LayoutKind.Sequential)]
public struct Shape
{
    public Vector From;
    public Vector To;
    public int IsSphere;
    public int Part;
}

/// <summary>Named so as not to clash with UnityEngine.Pose.</summary>
[StructLayout(LayoutKind.Sequential)]
public struct EntityPose
{
    public Vector Position;
    /// <summary>The four parts of a quaternion.</summary>
    public float RotationX;
    public float RotationY;
    public float RotationZ;
    public float RotationW;

    public Quat Rotation => new Quat { X = RotationX, Y = RotationY, Z = RotationZ, W = RotationW };
}

[StructLayout(LayoutKind.Sequential)]
public struct LevelTriangle
{
    public Vector A;
    public Vector B;
    public Vector C;
}

public struct Marker
{
    public Vector Position;
    public float Yaw;
    public string Type;
    public string Name;
}
}
