// Rotations, exact hitboxes, and what a level's queries take and give. Their names keep clear of
// UnityEngine's.
using System.Runtime.InteropServices;

namespace Tactus
{
/// <summary>A rotation, with its parts as UnityEngine.Quaternion has them.</summary>
[StructLayout(LayoutKind.Sequential)]
public struct Quat
{
    public float X;
    public float Y;
    public float Z;
    public float W;

    public static Quat Identity => new Quat { W = 1 };

    public void ReadFields(ref Cursor from)
    {
        X = from.Number();
        Y = from.Number();
        Z = from.Number();
        W = from.Number();
    }

    public void WriteFields(ref Cursor to)
    {
        to.Put(X);
        to.Put(Y);
        to.Put(Z);
        to.Put(W);
    }
}

/// <summary>All within Radius of a box, in that pose. A sphere's box is a point, and a capsule's a
/// line along its y axis.</summary>
[StructLayout(LayoutKind.Sequential)]
public struct TurnedHitbox
{
    public EntityPose Pose;
    public Vector HalfSize;
    public float Radius;
    public int Part;
}

/// <summary>All within Radius of the line between two points.</summary>
[StructLayout(LayoutKind.Sequential)]
public struct LevelCapsule
{
    public Vector From;
    public Vector To;
    public float Radius;
}

/// <summary>Where a ray or a moving capsule first met the level.</summary>
[StructLayout(LayoutKind.Sequential)]
public struct LevelContact
{
    public float Distance;
    public Vector Point;
    public Vector Normal;
}

/// <summary>An upright capsule that only this client walks, as for a free camera.</summary>
[StructLayout(LayoutKind.Sequential)]
public struct LevelCharacter
{
    public float Radius;
    public float Height;
    public float CrouchedHeight;
    public float StepHeight;
    /// <summary>In degrees.</summary>
    public float Steepest;
    public Vector Feet;
    /// <summary>Set it, with gravity. A walk takes away what is blocked.</summary>
    public Vector Velocity;
    int wantsToCrouch;
    int isCrouched;
    int isGrounded;

    /// <summary>Of a person's size, as the rules' Character is by default.</summary>
    public LevelCharacter(Vector feet)
    {
        Radius = 0.4f;
        Height = 1.8f;
        CrouchedHeight = 1.2f;
        StepHeight = 0.4f;
        Steepest = 46;
        Feet = feet;
        Velocity = default(Vector);
        wantsToCrouch = isCrouched = isGrounded = 0;
    }

    public bool WantsToCrouch
    {
        get => wantsToCrouch != 0;
        set => wantsToCrouch = value ? 1 : 0;
    }

    public bool IsCrouched => isCrouched != 0;
    public bool IsGrounded => isGrounded != 0;
}
}
