// The calls of <tactus/client.h>. Only numbers, pointers and arrays of plain structs cross, and
// nothing calls back, so an ahead-of-time compiler has no stub to make at run time.
using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Tactus
{
internal static class Native
{
#if UNITY_IOS && !UNITY_EDITOR
    const string Game = "__Internal";
#else
    const string Game = "tactus_game";
#endif

    [StructLayout(LayoutKind.Sequential)]
    internal struct Marker
    {
        public Vector Position;
        public float Yaw;
        public IntPtr Type;
        public IntPtr Name;
    }

    [StructLayout(LayoutKind.Sequential)]
    internal struct Traffic
    {
        public double Bytes;
        public double Count;
        public IntPtr Direction;
        public IntPtr Category;
        public IntPtr Name;
        public IntPtr Field;
    }

    [StructLayout(LayoutKind.Sequential)]
    internal struct Misprediction
    {
        public double Count;
        public double MeanSize;
        public double MaxSize;
        public double FirstStep;
        public int Entity;
        public int IsPredicted;
        public IntPtr Kind;
        public IntPtr Field;
    }

    internal static byte[] Utf8(string text) { return Encoding.UTF8.GetBytes(text + "\0"); }

    internal static int Length(IntPtr text)
    {
        int size = 0;
        while (Marshal.ReadByte(text, size) != 0)
        {
            size++;
        }
        return size;
    }

    internal static string Text(IntPtr text)
    {
        var bytes = new byte[Length(text)];
        Marshal.Copy(text, bytes, 0, bytes.Length);
        return Encoding.UTF8.GetString(bytes);
    }

    [DllImport(Game)]
    internal static extern IntPtr tactus_game_name();
    [DllImport(Game)]
    internal static extern IntPtr tactus_game_build();
    [DllImport(Game)]
    internal static extern IntPtr tactus_record_create();
    [DllImport(Game)]
    internal static extern void tactus_record_destroy(IntPtr record);
    [DllImport(Game)]
    internal static extern void tactus_record_reset(IntPtr record, int type);
    [DllImport(Game)]
    internal static extern int tactus_record_values(IntPtr record, [Out] double[] into, int room);
    [DllImport(Game)]
    internal static extern void tactus_record_set_number(IntPtr record, int field, double value);
    [DllImport(Game)]
    internal static extern void tactus_record_set_text(IntPtr record, int field, byte[] text);
    [DllImport(Game)]
    internal static extern IntPtr tactus_client_connect(byte[] ticket);
    [DllImport(Game)]
    internal static extern void tactus_client_update(IntPtr client);
    [DllImport(Game)]
    internal static extern void tactus_client_leave(IntPtr client);
    [DllImport(Game)]
    internal static extern void tactus_client_destroy(IntPtr client);
    [DllImport(Game)]
    internal static extern int tactus_client_state(IntPtr client);
    [DllImport(Game)]
    internal static extern IntPtr tactus_client_reason(IntPtr client);
    [DllImport(Game)]
    internal static extern IntPtr tactus_client_reason_text(IntPtr client);
    [DllImport(Game)]
    internal static extern IntPtr tactus_client_ticket(IntPtr client);
    [DllImport(Game)]
    internal static extern IntPtr tactus_client_problem(IntPtr client);
    [DllImport(Game)]
    internal static extern int tactus_client_add_map(IntPtr client, byte[] bytes, int size);
    [DllImport(Game)]
    internal static extern void tactus_client_set_map_folders(IntPtr client, byte[] shipped,
                                                              byte[] cache, int cacheMib);
    [DllImport(Game)]
    internal static extern void tactus_client_allow_websocket(IntPtr client, int isAllowed);
    [DllImport(Game)]
    internal static extern int tactus_client_begin_background(IntPtr client);
    [DllImport(Game)]
    internal static extern void tactus_client_end_background(IntPtr client);
    [DllImport(Game)]
    internal static extern int tactus_client_set_input(IntPtr client, IntPtr input);
    [DllImport(Game)]
    internal static extern int tactus_client_send(IntPtr client, IntPtr command);
    [DllImport(Game)]
    internal static extern int tactus_client_send_unreliably(IntPtr client, IntPtr command);
    [DllImport(Game)]
    internal static extern int tactus_client_edit(IntPtr client, uint entity, IntPtr edited);
    [DllImport(Game)]
    internal static extern int tactus_client_poll_event(IntPtr client, IntPtr into);
    [DllImport(Game)]
    internal static extern double tactus_client_statistic(IntPtr client, byte[] name);
    [DllImport(Game)]
    internal static extern void tactus_client_set_interpolation(IntPtr client, int isOn);
    [DllImport(Game)]
    internal static extern void tactus_client_set_profiling(IntPtr client, int isOn);
    [DllImport(Game)]
    internal static extern double tactus_client_profiled_seconds(IntPtr client);
    [DllImport(Game)]
    internal static extern int tactus_client_traffic(IntPtr client, [Out] Traffic[] into, int room);
    [DllImport(Game)]
    internal static extern int tactus_client_mispredictions(IntPtr client,
                                                            [Out] Misprediction[] into, int room);
    [DllImport(Game)]
    internal static extern double tactus_client_step(IntPtr client);
    [DllImport(Game)]
    internal static extern int tactus_client_seat(IntPtr client);
    [DllImport(Game)]
    internal static extern uint tactus_client_avatar(IntPtr client);
    [DllImport(Game)]
    internal static extern int tactus_client_entities(IntPtr client, int type,
                                                      [Out] EntityId[] into, int room);
    [DllImport(Game)]
    internal static extern int tactus_client_read_values(IntPtr client, uint entity,
                                                         int isConfirmed, [Out] double[] into,
                                                         int room);
    [DllImport(Game)]
    internal static extern int tactus_client_has_left_view(IntPtr client, uint entity);
    [DllImport(Game)]
    internal static extern int tactus_client_pose(IntPtr client, uint entity, out EntityPose into);
    [DllImport(Game)]
    internal static extern int tactus_client_hitboxes(IntPtr client, uint entity,
                                                      [Out] Shape[] into, int room);
    [DllImport(Game)]
    internal static extern int tactus_client_turned_hitboxes(IntPtr client, uint entity,
                                                             [Out] TurnedHitbox[] into, int room);
    [DllImport(Game)]
    internal static extern uint tactus_client_parent(IntPtr client, uint entity);
    [DllImport(Game)]
    internal static extern IntPtr tactus_client_map_name(IntPtr client);
    [DllImport(Game)]
    internal static extern int tactus_client_steps_per_second(IntPtr client);
    [DllImport(Game)]
    internal static extern int tactus_client_read_rules(IntPtr client, IntPtr into);
    [DllImport(Game)]
    internal static extern int tactus_client_solids(IntPtr client, [Out] Shape[] into, int room);
    [DllImport(Game)]
    internal static extern int tactus_client_triangles(IntPtr client, [Out] LevelTriangle[] into,
                                                       int room);
    [DllImport(Game)]
    internal static extern int tactus_client_surfaces(IntPtr client, [Out] Shape[] into, int room);
    [DllImport(Game)]
    internal static extern int tactus_client_markers(IntPtr client, [Out] Marker[] into, int room);
    [DllImport(Game)]
    internal static extern int tactus_client_level_file(IntPtr client, byte[] name,
                                                        [Out] byte[] into, int room);
    [DllImport(Game)]
    internal static extern int tactus_client_map_file(IntPtr client, [Out] byte[] into, int room);
    [DllImport(Game)]
    internal static extern int tactus_client_raycast(IntPtr client, ref Vector origin,
                                                     ref Vector direction, float range,
                                                     out LevelContact into);
    [DllImport(Game)]
    internal static extern int tactus_client_sweep(IntPtr client, ref LevelCapsule capsule,
                                                   ref Vector displacement, out LevelContact into);
    [DllImport(Game)]
    internal static extern int tactus_client_overlaps(IntPtr client, ref LevelCapsule capsule);
    [DllImport(Game)]
    internal static extern int tactus_client_walk(IntPtr client, ref LevelCharacter character,
                                                  float seconds);
    [DllImport(Game)]
    internal static extern void tactus_client_watch(IntPtr client, int seat);
    [DllImport(Game)]
    internal static extern void tactus_client_seek(IntPtr client, double secondsBehind);
    [DllImport(Game)]
    internal static extern void tactus_client_set_speed(IntPtr client, double speed);
    [DllImport(Game)]
    internal static extern IntPtr tactus_client_open(byte[] ticket, double now);
    [DllImport(Game)]
    internal static extern void tactus_client_manage_paths(IntPtr client);
    [DllImport(Game)]
    internal static extern void tactus_client_receive_from(IntPtr client, byte[] datagram,
                                                           double now);
    [DllImport(Game)]
    internal static extern void tactus_client_advance(IntPtr client, double now);
    [DllImport(Game)]
    internal static extern int tactus_client_next_datagram(IntPtr client, [Out] byte[] into);
    [DllImport(Game)]
    internal static extern IntPtr tactus_client_host_name(IntPtr client, byte[] datagram);
    [DllImport(Game)]
    internal static extern IntPtr tactus_host_create(byte[] packedMap, int size, uint seed,
                                                     [Out] byte[] error, int errorRoom);
    [DllImport(Game)]
    internal static extern IntPtr tactus_host_join(IntPtr host, byte[] name, int team,
                                                   IntPtr luggage);
    [DllImport(Game)]
    internal static extern int tactus_host_add_bot(IntPtr host, byte[] name, int team);
    [DllImport(Game)]
    internal static extern void tactus_host_advance(IntPtr host, double seconds);
    [DllImport(Game)]
    internal static extern void tactus_host_destroy(IntPtr host);
}
}
