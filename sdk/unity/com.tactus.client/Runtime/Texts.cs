// Turns UTF-8 into strings and back. A text that was read before gives the same string again.
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Tactus
{
internal sealed class Texts
{
    // Past it all are forgotten, and those still in use are made once more.
    const int MostCharacters = 1 << 20;

    readonly Dictionary<long, string> byHash = new Dictionary<long, string>();
    int charactersKept;
    byte[] bytes = new byte[64];
    char[] characters = new char[64];

    /// <summary>With a zero byte after it. Good until the next call.</summary>
    public byte[] Encode(string text)
    {
        text = text ?? "";
        Reserve(Encoding.UTF8.GetMaxByteCount(text.Length) + 1);
        bytes[Encoding.UTF8.GetBytes(text, 0, text.Length, bytes, 0)] = 0;
        return bytes;
    }

    /// <summary>From native memory, up to its zero byte.</summary>
    public string Decode(IntPtr text)
    {
        int size = Native.Length(text);
        Reserve(size);
        Marshal.Copy(text, bytes, 0, size);
        return Decode(size);
    }

    /// <summary>From a record's values, where its length is at that index.</summary>
    public string Decode(double[] values, int index)
    {
        int size = (int)values[index];
        Reserve(size);
        Buffer.BlockCopy(values, (index + 1) * sizeof(double), bytes, 0, size);
        return Decode(size);
    }

    string Decode(int size)
    {
        if (size == 0)
        {
            return "";
        }
        int length = Encoding.UTF8.GetChars(bytes, 0, size, characters, 0);
        long hash = length;
        for (int index = 0; index < length; index++)
        {
            hash = unchecked((hash ^ characters[index]) * 0x100000001b3);
        }
        if (byHash.TryGetValue(hash, out string known) && IsDecoded(known, length))
        {
            return known;
        }
        if ((charactersKept += length + 16) > MostCharacters)
        {
            byHash.Clear();
            charactersKept = 0;
        }
        return byHash[hash] = new string(characters, 0, length);
    }

    bool IsDecoded(string text, int length)
    {
        bool isSame = text.Length == length;
        for (int index = 0; isSame && index < length; index++)
        {
            isSame = text[index] == characters[index];
        }
        return isSame;
    }

    void Reserve(int size)
    {
        if (size > bytes.Length)
        {
            bytes = new byte[2 * size];
            characters = new char[2 * size];
        }
    }
}
}
