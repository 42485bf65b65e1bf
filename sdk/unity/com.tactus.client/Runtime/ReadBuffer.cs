// Arrays that one read after another fills, so that reading lists makes no garbage.
using System;
using System.Collections.Generic;

namespace Tactus
{
/// <summary>Give one to Find, All or EventIs. The arrays in what they read are then the buffer's,
/// and the next call that is given the same buffer writes over them. It allocates only for a
/// length of list that it has not yet held so many of.</summary>
public sealed class ReadBuffer
{
    // Of all lengths together. Past it, the arrays that the last read did not use are let go.
    const int MostSpareElements = 1 << 20;

    // The arrays of one type and length.
    sealed class Pool
    {
        public readonly List<Array> Arrays = new List<Array>();
        public long LastRead;
        public int Taken;
    }

    readonly Dictionary<Type, Dictionary<int, Pool>> pools =
        new Dictionary<Type, Dictionary<int, Pool>>();
    long read;
    long elementsKept;
    long elementsTaken;

    internal ReadBuffer Restart()
    {
        if (elementsKept - elementsTaken > MostSpareElements && elementsTaken > 0)
        {
            DropSpareArrays();
        }
        read++;
        elementsTaken = 0;
        return this;
    }

    internal T[] Take<T>(int length)
    {
        if (!pools.TryGetValue(typeof(T), out Dictionary<int, Pool> byLength))
        {
            pools[typeof(T)] = byLength = new Dictionary<int, Pool>();
        }
        if (!byLength.TryGetValue(length, out Pool pool))
        {
            byLength[length] = pool = new Pool();
        }
        if (pool.LastRead != read)
        {
            pool.LastRead = read;
            pool.Taken = 0;
        }
        if (pool.Taken == pool.Arrays.Count)
        {
            pool.Arrays.Add(new T[length]);
            elementsKept += length;
        }
        elementsTaken += length;
        return (T[])pool.Arrays[pool.Taken++];
    }

    void DropSpareArrays()
    {
        foreach (Dictionary<int, Pool> byLength in pools.Values)
        {
            foreach (Pool pool in byLength.Values)
            {
                int used = pool.LastRead == read ? pool.Taken : 0;
                pool.Arrays.RemoveRange(used, pool.Arrays.Count - used);
            }
        }
        elementsKept = elementsTaken;
    }
}
}
