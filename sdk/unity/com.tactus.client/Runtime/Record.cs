// One value of any of the game's types on its way to or from the native library.
using System;

namespace Tactus
{
internal sealed class Record : IDisposable
{
    // Where tactus_record_values puts each.
    const int TypeIndex = 0;
    const int OwnerIndex = 1;
    const int TeamIndex = 2;
    internal const int FirstField = 3;

    public IntPtr Handle = Native.tactus_record_create();
    public readonly Texts Texts = new Texts();
    public double[] Values = new double[64];

    /// <summary>Copies what the native record holds to Values.</summary>
    public bool Fetch()
    {
        int count;
        do
        {
            count = Native.tactus_record_values(Handle, Values, Values.Length);
        } while (Grow(count));
        return count > 0;
    }

    /// <summary>Copies an entity to Values, in one native call once they have grown to
    /// fit.</summary>
    public bool FetchEntity(IntPtr client, EntityId id, bool isConfirmed)
    {
        int count;
        do
        {
            count = Native.tactus_client_read_values(client, id.Value, isConfirmed ? 1 : 0, Values,
                                                     Values.Length);
        } while (Grow(count));
        return count > 0;
    }

    // These four are of what was last fetched.

    public int Owner => (int)Values[OwnerIndex];
    public int Team => (int)Values[TeamIndex];

    public bool Holds<T>()
        where T : struct, IRecord { return (int)Values[TypeIndex] == default(T).TypeNumber(); }

    /// <summary>With no buffer its arrays are new.</summary>
    public T Read<T>(ReadBuffer buffer = null)
        where T : struct, IRecord
    {
        var value = default(T);
        var cursor = new Cursor(this, buffer);
        value.ReadFields(ref cursor);
        return value;
    }

    public IntPtr Write<T>(T value)
        where T : struct, IRecord
    {
        Native.tactus_record_reset(Handle, value.TypeNumber());
        var cursor = new Cursor(this, null);
        value.WriteFields(ref cursor);
        return Handle;
    }

    public void Dispose()
    {
        Native.tactus_record_destroy(Handle);
        Handle = IntPtr.Zero;
    }

    bool Grow(int count)
    {
        bool isTooSmall = count > Values.Length;
        if (isTooSmall)
        {
            Values = new double[2 * count];
        }
        return isTooSmall;
    }
}
}
