// Goes through a record's fields in order. Only generated code has use for it.
using System;

namespace Tactus
{
public struct Cursor
{
    readonly Record record;
    readonly ReadBuffer buffer;
    int field;

    internal Cursor(Record record, ReadBuffer buffer)
    {
        this.record = record;
        this.buffer = buffer;
        field = 0;
    }

    /// <summary>How many of the elements there is room for.</summary>
    public static int Count(Array elements, int room)
    {
        return elements == null ? 0 : Math.Min(elements.Length, room);
    }

    public void Skip(int fields) { field += fields; }

    public bool Boolean() { return Next() != 0; }
    public int Integer() { return (int)Next(); }
    public long Long() { return (long)Next(); }
    public float Number() { return (float)Next(); }
    public EntityId Entity() { return new EntityId { Value = (uint)Next() }; }
    public string Text() { return record.Texts.Decode(record.Values, (int)Next()); }

    /// <summary>An array whose elements are yet to be read.</summary>
    public T[] Elements<T>(int length)
    {
        if (length == 0)
        {
            return Array.Empty<T>();
        }
        return buffer == null ? new T[length] : buffer.Take<T>(length);
    }

    public void Put(double value)
    {
        Native.tactus_record_set_number(record.Handle, field++, value);
    }
    public void Put(bool value) { Put(value ? 1 : 0); }
    public void Put(EntityId value) { Put(value.Value); }
    public void Put(string value)
    {
        Native.tactus_record_set_text(record.Handle, field++, record.Texts.Encode(value));
    }

    double Next() { return record.Values[Record.FirstField + field++]; }
}
}
