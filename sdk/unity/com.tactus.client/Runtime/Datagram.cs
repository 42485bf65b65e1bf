// One UDP datagram, for a client whose datagrams the game carries itself. Use one again and again.
using System;

namespace Tactus
{
public sealed class Datagram
{
    public const int MaxSize = 1200;

    // The layout of tactus_datagram.
    const int IpSize = 16;
    const int PortAt = 16;
    const int SizeAt = 20;
    const int BytesAt = 24;

    readonly byte[] whole = new byte[BytesAt + MaxSize];

    /// <summary>IPv6, in 16 bytes. An IPv4 address is ::ffff:a.b.c.d.</summary>
    public readonly byte[] Ip = new byte[IpSize];
    public int Port;
    public readonly byte[] Bytes = new byte[MaxSize];
    public int Size;

    internal byte[] Pack()
    {
        Buffer.BlockCopy(Ip, 0, whole, 0, IpSize);
        for (int index = 0; index < sizeof(int); index++)
        {
            whole[PortAt + index] = unchecked((byte)(Port >> 8 * index));
            whole[SizeAt + index] = unchecked((byte)(Size >> 8 * index));
        }
        Buffer.BlockCopy(Bytes, 0, whole, BytesAt, MaxSize);
        return whole;
    }

    internal bool TakeNext(IntPtr client)
    {
        if (Native.tactus_client_next_datagram(client, whole) == 0)
        {
            return false;
        }
        Buffer.BlockCopy(whole, 0, Ip, 0, IpSize);
        Port = BitConverter.ToInt32(whole, PortAt);
        Size = BitConverter.ToInt32(whole, SizeAt);
        Buffer.BlockCopy(whole, BytesAt, Bytes, 0, Size);
        return true;
    }
}
}
