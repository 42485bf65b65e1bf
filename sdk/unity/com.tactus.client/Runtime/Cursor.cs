// Goes through a record's fields in order. Only generated code has use for it.
using System;
using System.Text;

namespace Tactus
{
public struct Cursor
{
    readonly IntPtr record;
    int field;

    internal Cursor(IntPtr record)
    {
        this.record = record;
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

    public string Text()
    {
        var bytes = new byte[Native.tactus_record_text(record, field, null, 0) + 1];
        int size = Native.tactus_record_text(record, field++, bytes, bytes.Length);
        return Encoding.UTF8.GetString(bytes, 0, size);
    }

    public void Put(double value) { Native.tactus_record_set_number(record, field++, value); }
    public void Put(bool value) { Put(value ? 1 : 0); }
    public void Put(EntityId value) { Put(value.Value); }
    public void Put(string value)
    {
        Native.tactus_record_set_text(record, field++, Native.Utf8(value));
    }

    double Next() { return Native.tactus_record_number(record, field++); }
}
}
