/* A C program as it was written for release 0.2, with the header's numbers as they were then. It
 * hosts the packed map on its standard input, and uses the calls that 0.2 added. */
#include <stdio.h>
#include <stdlib.h>

#include <tactus/client.h>

#define CHECK(condition) ((condition) ? (void)0 : (void)(puts("not so: " #condition), exit(1)))

_Static_assert(TACTUS_VALUE_TEAM == 2 && TACTUS_VALUE_FIELDS == 3, "a record's values");
_Static_assert(sizeof(tactus_pose) == 28 && sizeof(tactus_turned_hitbox) == 48, "poses");
_Static_assert(sizeof(tactus_contact) == 28 && sizeof(tactus_capsule) == 28, "queries");
_Static_assert(sizeof(tactus_character) == 56 && sizeof(tactus_triangle) == 36, "levels");
_Static_assert(sizeof(tactus_traffic) == 16 + 4 * sizeof(char*), "traffic");
_Static_assert(sizeof(tactus_misprediction) == 40 + 2 * sizeof(char*), "mispredictions");

static int is_near(float value, float wanted) {
    return value > wanted - 0.1F && value < wanted + 0.1F;
}

static void check_level(tactus_client* client) {
    const float above[3] = {10, 5, 10};
    const float down[3] = {0, -9, 0};
    const tactus_capsule ball = {{10, 5, 10}, {10, 5, 10}, 1};
    tactus_contact contact;
    CHECK(tactus_client_triangles(client, NULL, 0) == 4);
    CHECK(tactus_client_raycast(client, above, down, 9, &contact) && is_near(contact.distance, 5));
    CHECK(tactus_client_sweep(client, &ball, down, &contact) && is_near(contact.distance, 4));
    CHECK(!tactus_client_overlaps(client, &ball) && is_near(contact.normal[1], 1));

    tactus_character camera = {0.4F, 1.8F, 1.2F, 0.4F, 46, {10, 5, 10}, {0, -9, 0}, 0, 0, 0};
    CHECK(tactus_client_walk(client, &camera, 1) && camera.is_grounded &&
          is_near(camera.feet[1], 0));
    CHECK(tactus_client_map_file(client, NULL, 0) > 0);
}

static void check_entities(tactus_client* client) {
    const tactus_entity self = tactus_client_avatar(client);
    tactus_entity raft = 0;
    tactus_pose pose;
    tactus_turned_hitbox hitbox;
    CHECK(tactus_client_entities(client, tactus_type_find(TACTUS_ENTITY, "raft"), &raft, 1) == 1);
    CHECK(tactus_client_parent(client, self) == raft);
    CHECK(tactus_client_pose(client, self, &pose) && is_near(pose.position[1], 1));
    CHECK(tactus_client_turned_hitboxes(client, raft, &hitbox, 1) == 1 &&
          is_near(hitbox.half_size[0], 4));

    static double values[1024];
    const int size = tactus_field_find(tactus_type_find(TACTUS_ENTITY, "sailor"), "hold.size");
    CHECK(tactus_client_read_values(client, self, 1, values, 1024) > 400);
    CHECK(values[TACTUS_VALUE_TEAM] == 2 && values[TACTUS_VALUE_FIELDS + size] == 200);
}

int main(void) {
    static uint8_t map[1 << 16];
    const int size = (int)fread(map, 1, sizeof map, stdin);
    tactus_host* host = tactus_host_create(map, size, 1, NULL, 0);
    tactus_client* client = tactus_host_join(host, "ann", 2, NULL);
    CHECK(client && tactus_api_version() >= 4 && !tactus_client_begin_background(client));
    tactus_client_set_profiling(client, 1);
    tactus_host_advance(host, 1);
    tactus_host_advance(host, 1);
    CHECK(tactus_client_state(client) == TACTUS_PLAYING && !*tactus_client_problem(client));
    check_level(client);
    check_entities(client);

    tactus_record* record = tactus_record_create();
    tactus_record_reset(record, tactus_type_find(TACTUS_COMMAND, "horn"));
    CHECK(tactus_client_send_unreliably(client, record));
    tactus_host_advance(host, 1);
    CHECK(tactus_client_poll_event(client, record) == TACTUS_SERVER_EVENT);

    tactus_traffic most;
    CHECK(tactus_client_profiled_seconds(client) > 2);
    CHECK(tactus_client_traffic(client, &most, 1) > 1 && most.bytes > 0);

    tactus_record_destroy(record);
    tactus_client_destroy(client);
    tactus_host_destroy(host);
    return 0;
}
