/* The C API of a game's client library. Later releases only add to it.
 *
 * The library is built for one game, and describes that game's structs as *types* with numbered
 * *fields*. A *record* holds one value of any type. You own each record, and the library copies
 * into and out of it, so no pointer that you hold is into a scene.
 *
 * No call waits for the network or calls back. A client, a host or a record is for one thread at a
 * time. A null handle, or a number out of range, gives zero, -1 or an empty text, and does nothing.
 * Texts are UTF-8, and those returned last as long as the library unless a call says otherwise.
 */
#ifndef TACTUS_CLIENT_H
#define TACTUS_CLIENT_H

/* NOLINTBEGIN(modernize-use-using, readability-identifier-naming): this is C. */
#include <stdint.h>

#if defined(_WIN32) && defined(TACTUS_BUILDS_LIBRARY)
#define TACTUS_API __declspec(dllexport)
#elif defined(__GNUC__)
#define TACTUS_API __attribute__((visibility("default")))
#else
#define TACTUS_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tactus_record tactus_record;
typedef struct tactus_client tactus_client;
typedef struct tactus_host tactus_host;

/* An entity's id. Zero is none. */
typedef uint32_t tactus_entity;

enum { TACTUS_API_VERSION = 4, TACTUS_NOBODY = 65535, TACTUS_MAX_DATAGRAM = 1200 };

/* The library's TACTUS_API_VERSION, which rises when calls are added. */
TACTUS_API int32_t tactus_api_version(void);
TACTUS_API const char* tactus_game_name(void);
/* 16 hex digits. Only equal builds play together. */
TACTUS_API const char* tactus_game_build(void);

/* ---- Types and fields. Their numbers hold for one build of the game. */

/* What a type is for. The input is named "input", the rules "rules" and the luggage "luggage". */
enum { TACTUS_INPUT, TACTUS_RULES, TACTUS_LUGGAGE, TACTUS_ENTITY, TACTUS_EVENT, TACTUS_COMMAND };

/* What a field holds. A seat, a step and an enum are integers, and an angle is in degrees. */
enum { TACTUS_BOOLEAN, TACTUS_INTEGER, TACTUS_NUMBER, TACTUS_ENTITY_ID, TACTUS_TEXT };

TACTUS_API int32_t tactus_type_count(void);
TACTUS_API int32_t tactus_type_find(int32_t role, const char* name);
TACTUS_API int32_t tactus_type_role(int32_t type);
TACTUS_API const char* tactus_type_name(int32_t type);

/* A field's path is as "health", "position.x", "inventory.size" or "inventory.2.count". */
TACTUS_API int32_t tactus_field_count(int32_t type);
TACTUS_API int32_t tactus_field_find(int32_t type, const char* path);
TACTUS_API int32_t tactus_field_sort(int32_t type, int32_t field);
TACTUS_API const char* tactus_field_path(int32_t type, int32_t field);

/* ---- Records. */

/* It starts as the input, at rest. */
TACTUS_API tactus_record* tactus_record_create(void);
TACTUS_API void tactus_record_destroy(tactus_record* record);
/* Makes it a value of that type, with the game's defaults. */
TACTUS_API void tactus_record_reset(tactus_record* record, int32_t type);
TACTUS_API int32_t tactus_record_type(const tactus_record* record);

/* For all but text. A value that is set is brought into the field's range. */
TACTUS_API double tactus_record_number(const tactus_record* record, int32_t field);
TACTUS_API void tactus_record_set_number(tactus_record* record, int32_t field, double value);

/* Gives the text's length in bytes, and copies what fits of it, ending with a zero byte. A text
 * from another player need not be valid UTF-8. */
TACTUS_API int32_t tactus_record_text(const tactus_record* record, int32_t field, char* out,
                                      int32_t room);
/* One that is too long is cut between two characters. */
TACTUS_API void tactus_record_set_text(tactus_record* record, int32_t field, const char* text);

/* Of an entity: the seat that owns it or TACTUS_NOBODY, and its team or zero. */
TACTUS_API int32_t tactus_record_owner(const tactus_record* record);
TACTUS_API int32_t tactus_record_team(const tactus_record* record);

/* All of a record in one call. Field n is at TACTUS_VALUE_FIELDS + n. A text's value there is the
 * index of its length in bytes, and those bytes lie in the memory that follows the length. It gives
 * how many doubles that takes. If `room` is less, call again with more. */
enum { TACTUS_VALUE_TYPE, TACTUS_VALUE_OWNER, TACTUS_VALUE_TEAM, TACTUS_VALUE_FIELDS };
TACTUS_API int32_t tactus_record_values(const tactus_record* record, double* out, int32_t room);

/* ---- A client. */

enum { TACTUS_CONNECTING, TACTUS_LOADING, TACTUS_PLAYING, TACTUS_RECONNECTING, TACTUS_CLOSED };

/* Over UDP, or the server's WebSocket while UDP does not get through. A ticket that cannot be read
 * gives a client that is closed, with the reason. */
TACTUS_API tactus_client* tactus_client_connect(const char* ticket);
/* Once a frame: receives, predicts, sends, and moves the scene on. */
TACTUS_API void tactus_client_update(tactus_client* client);
/* Gives up the seat. Without this it is held, and the same ticket gets it back. */
TACTUS_API void tactus_client_leave(tactus_client* client);
TACTUS_API void tactus_client_destroy(tactus_client* client);

TACTUS_API int32_t tactus_client_state(const tactus_client* client);
/* Why it is closed or reconnecting: a name such as "kicked", and a sentence for the player. */
TACTUS_API const char* tactus_client_reason(const tactus_client* client);
TACTUS_API const char* tactus_client_reason_text(const tactus_client* client);
/* It changes when the player travels. The text lasts until this is next called. */
TACTUS_API const char* tactus_client_ticket(tactus_client* client);

/* For the log: why a name, the WebSocket or a map's file has failed. It is usually empty, and lasts
 * until this is next called. */
TACTUS_API const char* tactus_client_problem(tactus_client* client);

/* Each is 1 if it was taken. Held controls stay until set again; a press goes into one step. */
TACTUS_API int32_t tactus_client_set_input(tactus_client* client, const tactus_record* input);
TACTUS_API int32_t tactus_client_send(tactus_client* client, const tactus_record* command);
/* Sent once, for what is soon of no use, such as voice. It may be lost or overtaken. */
TACTUS_API int32_t tactus_client_send_unreliably(tactus_client* client,
                                                 const tactus_record* command);
/* Asks for the entity's writable fields to be as in the record. */
TACTUS_API int32_t tactus_client_edit(tactus_client* client, tactus_entity entity,
                                      const tactus_record* edited);

/* Puts the next into the record. An effect is from the client's own prediction. */
enum { TACTUS_NO_EVENT, TACTUS_SERVER_EVENT, TACTUS_EFFECT };
TACTUS_API int32_t tactus_client_poll_event(tactus_client* client, tactus_record* out);

/* By a name from tactus_statistic_name, such as "round_trip_ms". An unknown name gives -1. */
TACTUS_API double tactus_client_statistic(tactus_client* client, const char* name);
/* Empty past the last. */
TACTUS_API const char* tactus_statistic_name(int32_t index);

/* With 0, others are shown as in the newest snapshot, and jump from each to the next. */
TACTUS_API void tactus_client_set_interpolation(tactus_client* client, int32_t is_on);

/* ---- A profile: where this client's bytes go, and what it predicts wrongly. */

/* With 1 it counts from zero, and with 0 it forgets. It costs nothing while it is off. */
TACTUS_API void tactus_client_set_profiling(tactus_client* client, int32_t is_on);
/* How long the client has played since then. */
TACTUS_API double tactus_client_profiled_seconds(const tactus_client* client);

/* Each bit of a packet is in exactly one of these. */
typedef struct tactus_traffic {
    double bytes;
    double count;          /* How many times it was sent. */
    const char* direction; /* "down" or "up". */
    const char* category;  /* "entity", "event", "input", "command" or "protocol". */
    const char* name;
    const char* field; /* Of an entity or the input, and otherwise empty. */
} tactus_traffic;

typedef struct tactus_misprediction {
    double count;
    double mean_size; /* In the field's declared unit. */
    double max_size;
    double first_step;
    int32_t entity;       /* Its slot, which is the low 16 bits of its id. */
    int32_t is_predicted; /* 0 if only the server changes this field. */
    const char* kind;
    const char* field;
} tactus_misprediction;

/* Each gives how many there are, and copies those that fit. The first has the most bytes, or is the
 * predicted field that was most often wrong. */
TACTUS_API int32_t tactus_client_traffic(const tactus_client* client, tactus_traffic* out,
                                         int32_t room);
TACTUS_API int32_t tactus_client_mispredictions(const tactus_client* client,
                                                tactus_misprediction* out, int32_t room);

/* ---- Maps that need no download. Call these before the first update. */

/* 1 if the bytes are a map of this build, from a file that `pack MAP -o FOLDER` wrote. */
TACTUS_API int32_t tactus_client_add_map(tactus_client* client, const uint8_t* bytes, int32_t size);
/* A folder of such files that is only read, and one in which to keep downloaded maps, up to that
 * many MiB. Either may be null. Not in WebAssembly. */
TACTUS_API void tactus_client_set_map_folders(tactus_client* client, const char* shipped,
                                              const char* cache, int32_t cache_mib);

/* ---- While the game's thread is busy. Not in WebAssembly. */

/* A thread of the library's own keeps the connection, with the controls at rest, and keeps the
 * events. Meanwhile the state and the statistics stay as they were, there is no scene, map or
 * event, and updates do nothing. A client from `open` uses a socket of the library's for that
 * time. 0 for a client of a match in this process, or if the system gives no thread. */
TACTUS_API int32_t tactus_client_begin_background(tactus_client* client);
TACTUS_API void tactus_client_end_background(tactus_client* client);

/* ---- The scene. It is empty until the client first plays, and changes only in an update. */

TACTUS_API double tactus_client_step(const tactus_client* client);
TACTUS_API int32_t tactus_client_seat(const tactus_client* client);
TACTUS_API tactus_entity tactus_client_avatar(const tactus_client* client);

/* Each call with `out` and `room` gives how many there are, and copies those that fit. */
TACTUS_API int32_t tactus_client_entities(tactus_client* client, int32_t type, tactus_entity* out,
                                          int32_t room);
/* As it is to be drawn: predicted or interpolated. 0 if it is not in the scene. */
TACTUS_API int32_t tactus_client_read(tactus_client* client, tactus_entity entity,
                                      tactus_record* out);
/* As the server last said that it was. */
TACTUS_API int32_t tactus_client_read_confirmed(const tactus_client* client, tactus_entity entity,
                                                tactus_record* out);
/* Either of those two and `tactus_record_values` in one call, with no record. */
TACTUS_API int32_t tactus_client_read_values(tactus_client* client, tactus_entity entity,
                                             int32_t is_confirmed, double* out, int32_t room);
/* 1 for an entity that went out of interest or into fog, and was not destroyed. */
TACTUS_API int32_t tactus_client_has_left_view(const tactus_client* client, tactus_entity entity);

typedef struct tactus_pose {
    float position[3];
    float rotation[4]; /* A quaternion: x, y, z, w. */
} tactus_pose;

/* Where it is to be drawn, in the level's space. An attached entity's own fields are relative to
 * its parent. 0 if it is not in the scene, or has no position. */
TACTUS_API int32_t tactus_client_pose(tactus_client* client, tactus_entity entity,
                                      tactus_pose* out);
/* What it is attached to, as drawn, or zero. */
TACTUS_API tactus_entity tactus_client_parent(tactus_client* client, tactus_entity entity);

/* A box from corner to corner, in metres, with y up. */
typedef struct tactus_shape {
    float from[3];
    float to[3];
    int32_t is_sphere; /* For a hitbox: the ball that fills the box. */
    int32_t part;      /* For a hitbox: the game's own number. */
} tactus_shape;

/* As drawn, which is where the server rewinds them to for a shot fired now. They are in the
 * level's space. A capsule or a turned box is given as the box that encloses it. */
TACTUS_API int32_t tactus_client_hitboxes(tactus_client* client, tactus_entity entity,
                                          tactus_shape* out, int32_t room);

/* All within `radius` of a box, in that pose. A sphere's box is a point, and a capsule's a line
 * along its y axis. */
typedef struct tactus_turned_hitbox {
    tactus_pose pose;
    float half_size[3];
    float radius;
    int32_t part;
} tactus_turned_hitbox;

/* The same hitboxes in the same order, each in its exact shape. */
TACTUS_API int32_t tactus_client_turned_hitboxes(tactus_client* client, tactus_entity entity,
                                                 tactus_turned_hitbox* out, int32_t room);

/* ---- The map. What these point to lasts until the client's next update. */

typedef struct tactus_marker {
    float position[3];
    float yaw;
    const char* type;
    const char* name;
} tactus_marker;

typedef struct tactus_triangle {
    float a[3];
    float b[3];
    float c[3];
} tactus_triangle;

TACTUS_API const char* tactus_client_map_name(const tactus_client* client);
TACTUS_API int32_t tactus_client_steps_per_second(const tactus_client* client);
TACTUS_API int32_t tactus_client_read_rules(const tactus_client* client, tactus_record* out);
TACTUS_API int32_t tactus_client_solids(const tactus_client* client, tactus_shape* out,
                                        int32_t room);
/* Each is a floor whose height runs along x, from one corner's to the other's. */
TACTUS_API int32_t tactus_client_surfaces(const tactus_client* client, tactus_shape* out,
                                          int32_t room);
/* Of all the level's meshes, in no particular order. */
TACTUS_API int32_t tactus_client_triangles(const tactus_client* client, tactus_triangle* out,
                                           int32_t room);
TACTUS_API int32_t tactus_client_markers(const tactus_client* client, tactus_marker* out,
                                         int32_t room);
TACTUS_API int32_t tactus_client_level_file(const tactus_client* client, const char* name,
                                            uint8_t* out, int32_t room);
/* The map as `tactus_client_add_map` takes it, for a cache of your own. */
TACTUS_API int32_t tactus_client_map_file(const tactus_client* client, uint8_t* out, int32_t room);

/* ---- Queries of the level's solids and meshes, as the rules make them. They know no entity. Each
 * gives 0 for a place or displacement that is beyond 16,000 m on an axis, or is not a number. */

typedef struct tactus_contact {
    float distance; /* How far it had gone. */
    float point[3];
    float normal[3]; /* Of length 1, and away from what was met. */
} tactus_contact;

/* All within `radius`, at most 256 m, of the line between two points. */
typedef struct tactus_capsule {
    float from[3];
    float to[3];
    float radius;
} tactus_capsule;

/* 1 if it meets something. The direction may have any length but zero, and `out` may be null. */
TACTUS_API int32_t tactus_client_raycast(const tactus_client* client, const float origin[3],
                                         const float direction[3], float range,
                                         tactus_contact* out);
/* What the capsule touches at the start stops it only if it would go deeper. */
TACTUS_API int32_t tactus_client_sweep(const tactus_client* client, const tactus_capsule* capsule,
                                       const float displacement[3], tactus_contact* out);
TACTUS_API int32_t tactus_client_overlaps(const tactus_client* client,
                                          const tactus_capsule* capsule);

/* An upright capsule that only this client walks, as for a free camera. */
typedef struct tactus_character {
    float radius;
    float height;
    float crouched_height;
    float step_height;
    float steepest; /* In degrees. */
    float feet[3];
    float velocity[3]; /* Set it, with gravity, up to 1,000 m/s. What is blocked is taken away. */
    int32_t wants_to_crouch;
    int32_t is_crouched;
    int32_t is_grounded;
} tactus_character;

/* Moves it on by that long, up to a second. 0 if it was left as it is. */
TACTUS_API int32_t tactus_client_walk(const tactus_client* client, tactus_character* character,
                                      float seconds);

/* ---- With a spectator's ticket. The statistics "behind_s" and "kept_s" go with these. */

TACTUS_API void tactus_client_watch(tactus_client* client, int32_t seat);
TACTUS_API void tactus_client_seek(tactus_client* client, double seconds_behind);
TACTUS_API void tactus_client_set_speed(tactus_client* client, double speed);

/* ---- A client over a transport of your own, in place of `connect` and `update`. Times are in
 * seconds, by any clock that never goes back. */

typedef struct tactus_datagram {
    uint8_t ip[16]; /* IPv6. An IPv4 address is ::ffff:a.b.c.d. */
    int32_t port;
    int32_t size;
    uint8_t bytes[TACTUS_MAX_DATAGRAM];
} tactus_datagram;

TACTUS_API tactus_client* tactus_client_open(const char* ticket, double now);
TACTUS_API void tactus_client_receive(tactus_client* client, const uint8_t* bytes, int32_t size,
                                      double now);
TACTUS_API void tactus_client_advance(tactus_client* client, double now);
/* After `advance` and `leave`, send each until this gives 0. */
TACTUS_API int32_t tactus_client_next_datagram(tactus_client* client, tactus_datagram* out);

/* A ticket may name its hosts. For a datagram to such a host this gives the name, which you must
 * resolve, and `ip` only stands for it. Otherwise it is empty. It lasts as long as the client. */
TACTUS_API const char* tactus_client_host_name(const tactus_client* client,
                                               const tactus_datagram* datagram);

/* If your transport is a UDP socket, call this after `open` to have the library resolve names, find
 * NAT64 and fall back to the WebSocket. Datagrams then have real addresses, of either family, and
 * you hand in each that arrives with `receive_from`. Not in WebAssembly. */
TACTUS_API void tactus_client_manage_paths(tactus_client* client);
/* As `receive`, with the sender in `ip` and `port`. */
TACTUS_API void tactus_client_receive_from(tactus_client* client, const tactus_datagram* datagram,
                                           double now);

/* Before the first update, after `connect` or `manage_paths`: with 0 it keeps to UDP. */
TACTUS_API void tactus_client_allow_websocket(tactus_client* client, int32_t is_allowed);

/* ---- A match in this process, with no server and no socket. */

/* From a file that the game's server wrote with `pack`. If it fails it gives null, and copies the
 * cause to `error`, which may be null. */
TACTUS_API tactus_host* tactus_host_create(const uint8_t* packed_map, int32_t size, uint32_t seed,
                                           char* error, int32_t error_room);
/* Null if the match is full or over. `luggage` may be null. A name that has a seat gets it again,
 * in place of its earlier client. Destroy the client as any other. */
TACTUS_API tactus_client* tactus_host_join(tactus_host* host, const char* name, int32_t team,
                                           const tactus_record* luggage);
/* A player whom the game's bot steers. 0 if the match is full or over, or the name is taken. */
TACTUS_API int32_t tactus_host_add_bot(tactus_host* host, const char* name, int32_t team);
/* Runs the match and updates its clients for that long, up to a second. Until then time stands
 * still. */
TACTUS_API void tactus_host_advance(tactus_host* host, double seconds);
/* Its clients close. */
TACTUS_API void tactus_host_destroy(tactus_host* host);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-use-using, readability-identifier-naming) */

#endif
