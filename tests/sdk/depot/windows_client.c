/* Plays the game `depot` on Windows, through tactus_game.dll. It takes a packed map, and two
 * tickets to a live server that also has WebSockets. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

#include <tactus/client.h>

enum { FRAME_MS = 10, MOST_FRAMES = 6000 };

static tactus_host* host;
static tactus_client* client;
static tactus_record* record;

static void check(int is_so, const char* what) {
    if (!is_so) {
        fprintf(stderr, "not so: %s (%s; %s)\n", what, tactus_client_reason(client),
                tactus_client_problem(client));
        exit(1);
    }
}

static int field(const char* path) {
    return tactus_field_find(tactus_record_type(record), path);
}

/* A field of the player's porter, as the server last gave it, or -1. */
static double confirmed(const char* path) {
    const int is_read = tactus_client_read_confirmed(client, tactus_client_avatar(client), record);
    return is_read ? tactus_record_number(record, field(path)) : -1;
}

static void frame_in_process(void) {
    tactus_host_advance(host, FRAME_MS / 1000.0);
}

static void frame_by_udp(void) {
    Sleep(FRAME_MS);
    tactus_client_update(client);
}

/* As behind a firewall, every UDP datagram is lost. */
static void frame_with_no_udp(void) {
    Sleep(FRAME_MS);
    tactus_client_advance(client, (double)GetTickCount64() / 1000);
    tactus_datagram lost;
    while (tactus_client_next_datagram(client, &lost)) {
    }
}

static void await(void (*frame)(void), const char* path, double least, const char* what) {
    for (int count = 0; count < MOST_FRAMES && confirmed(path) < least; ++count) {
        frame();
    }
    check(confirmed(path) >= least, what);
}

static void climb(double speed) {
    tactus_record_reset(record, tactus_type_find(TACTUS_INPUT, "input"));
    tactus_record_set_number(record, field("climb"), speed);
    check(tactus_client_set_input(client, record), "an input is taken");
}

static void drop_an_item(void (*frame)(void)) {
    const double first = confirmed("bag.0.type");
    tactus_record_reset(record, tactus_type_find(TACTUS_COMMAND, "drop"));
    check(tactus_client_send(client, record), "a command is taken");
    await(frame, "bag.0.type", first + 1, "an item goes");
}

static void play(void (*frame)(void)) {
    await(frame, "bag.999.type", 999, "it joins, with a full bag");
    climb(1);
    await(frame, "position.y", 2, "it climbs");
    climb(0);
    drop_an_item(frame);

    tactus_pose pose;
    check(tactus_client_parent(client, tactus_client_avatar(client)) != 0 &&
              tactus_client_pose(client, tactus_client_avatar(client), &pose) &&
              fabs(pose.position[0] - 12) < 0.05,
          "it rides the crane");
    const float down[3] = {0, -1, 0};
    tactus_contact below;
    check(tactus_client_raycast(client, pose.position, down, 1000, &below) &&
              fabs(below.distance - pose.position[1]) < 0.05,
          "the mesh is below");
    check(tactus_client_statistic(client, "decode_errors") == 0, "it understood the server");
}

static void leave(const char* how) {
    tactus_client_leave(client);
    tactus_client_destroy(client);
    client = NULL;
    printf("played %s\n", how);
}

static void play_in_process(const char* path) {
    static uint8_t bytes[1 << 16];
    FILE* file = fopen(path, "rb");
    check(file != NULL, "the packed map opens");
    const size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    char error[200] = "";
    host = tactus_host_create(bytes, (int32_t)size, 1, error, sizeof error);
    check(host != NULL, error);
    client = tactus_host_join(host, "ann", 0, NULL);
    play(frame_in_process);
    leave("in the process");
    tactus_host_destroy(host);
}

static void play_by_udp(const char* ticket) {
    client = tactus_client_connect(ticket);
    tactus_client_allow_websocket(client, 0);
    tactus_client_set_map_folders(client, NULL, "cartes-été", 16);
    play(frame_by_udp);

    const double snapshots = tactus_client_statistic(client, "snapshots_received");
    check(tactus_client_begin_background(client), "it goes into the background");
    Sleep(2000);
    tactus_client_end_background(client);
    check(tactus_client_statistic(client, "snapshots_received") > snapshots, "it stays connected");
    drop_an_item(frame_by_udp);
    leave("by UDP");
}

static void play_by_websocket(const char* ticket) {
    client = tactus_client_open(ticket, (double)GetTickCount64() / 1000);
    tactus_client_manage_paths(client);
    play(frame_with_no_udp);
    check(tactus_client_statistic(client, "on_websocket") == 1, "it is on the WebSocket");
    leave("by WebSocket");
}

int main(int argc, char** argv) {
    check(argc == 4, "it has a packed map and two tickets");
    record = tactus_record_create();
    play_in_process(argv[1]);
    play_by_udp(argv[2]);
    play_by_websocket(argv[3]);
    tactus_record_destroy(record);
    return 0;
}
