// A match in this process, so that Play works with no server.
using System;
using System.Text;

namespace Tactus
{
public sealed class Host : IDisposable
{
    IntPtr handle;

    /// <summary>From a file that the game's server wrote with `pack`.</summary>
    public Host(byte[] packedMap, uint seed = 1)
    {
        var error = new byte[512];
        handle = Native.tactus_host_create(packedMap, packedMap.Length, seed, error, error.Length);
        if (handle == IntPtr.Zero)
        {
            throw new ArgumentException(Encoding.UTF8.GetString(error).TrimEnd('\0'), "packedMap");
        }
    }

    /// <summary>Null if the match is full or over.</summary>
    public Client Join(string name, int team = 0) { return Join(name, team, IntPtr.Zero); }

    public Client Join<T>(string name, int team, T luggage)
        where T : struct, ILuggage
    {
        using (var record = new Record()) { return Join(name, team, record.Write(luggage)); }
    }

    public bool AddBot(string name, int team = 0)
    {
        return Native.tactus_host_add_bot(handle, Native.Utf8(name), team) != 0;
    }

    /// <summary>Runs the match and updates its clients. Until then time stands still.</summary>
    public void Advance(double seconds) { Native.tactus_host_advance(handle, seconds); }

    public void Dispose()
    {
        Native.tactus_host_destroy(handle);
        handle = IntPtr.Zero;
    }

    Client Join(string name, int team, IntPtr luggage)
    {
        IntPtr client = Native.tactus_host_join(handle, Native.Utf8(name), team, luggage);
        return client == IntPtr.Zero ? null : new Client(client);
    }
}
}
