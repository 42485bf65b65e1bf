// A client's profile: where its bytes go, and what it predicts wrongly.
using System;

namespace Tactus
{
/// <summary>Each bit of a packet is in exactly one of these.</summary>
public struct ProfiledTraffic
{
    /// <summary>"down" or "up".</summary>
    public string Direction;
    /// <summary>"entity", "event", "input", "command" or "protocol".</summary>
    public string Category;
    public string Name;
    /// <summary>Of an entity or the input, and otherwise empty.</summary>
    public string Field;
    public double Bytes;
    /// <summary>How many times it was sent.</summary>
    public long Count;
}

public struct ProfiledMisprediction
{
    public string Kind;
    /// <summary>Its slot, which is the low 16 bits of its id.</summary>
    public int Entity;
    public string Field;
    /// <summary>False if only the server changes this field.</summary>
    public bool IsPredicted;
    public long Count;
    /// <summary>In the field's declared unit.</summary>
    public double MeanSize;
    public double MaxSize;
    public long FirstStep;
}

public sealed class NetcodeProfile
{
    /// <summary>How long the client has played while it was profiling.</summary>
    public double Seconds;
    /// <summary>The most bytes first.</summary>
    public ProfiledTraffic[] Traffic;
    /// <summary>Predicted fields first, and then the most frequent.</summary>
    public ProfiledMisprediction[] Mispredictions;
}

public sealed partial class Client
{
    /// <summary>While it is on, the client counts its bytes and mispredictions, from
    /// zero.</summary>
    public void SetProfiling(bool isOn)
    {
        Native.tactus_client_set_profiling(handle, isOn ? 1 : 0);
    }

    /// <summary>It is built afresh, so it is not for each frame.</summary>
    public NetcodeProfile Profile()
    {
        var traffic = Listed<Native.Traffic>((into, room) =>
                                                 Native.tactus_client_traffic(handle, into, room));
        var mispredictions = Listed<Native.Misprediction>(
            (into, room) => Native.tactus_client_mispredictions(handle, into, room));
        return new NetcodeProfile {
            Seconds = Native.tactus_client_profiled_seconds(handle),
            Traffic = Array.ConvertAll(traffic, TrafficOf),
            Mispredictions = Array.ConvertAll(mispredictions, MispredictionOf),
        };
    }

    ProfiledTraffic TrafficOf(Native.Traffic row)
    {
        return new ProfiledTraffic {
            Direction = Text(row.Direction),
            Category = Text(row.Category),
            Name = Text(row.Name),
            Field = Text(row.Field),
            Bytes = row.Bytes,
            Count = (long)row.Count,
        };
    }

    ProfiledMisprediction MispredictionOf(Native.Misprediction row)
    {
        return new ProfiledMisprediction {
            Kind = Text(row.Kind),   Entity = row.Entity,
            Field = Text(row.Field), IsPredicted = row.IsPredicted != 0,
            Count = (long)row.Count, MeanSize = row.MeanSize,
            MaxSize = row.MaxSize,   FirstStep = (long)row.FirstStep,
        };
    }
}
}
