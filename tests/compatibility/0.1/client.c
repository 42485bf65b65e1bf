/* A C program as it was written for release 0.1, with the header's numbers as they were then. It
 * hosts the packed map on its standard input, and uses most of the calls. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <tactus/client.h>

#define CHECK(condition) ((condition) ? (void)0 : (void)(puts("not so: " #condition), exit(1)))

_Static_assert(TACTUS_LUGGAGE == 2 && TACTUS_COMMAND == 5 && TACTUS_TEXT == 4, "roles and sorts");
_Static_assert(TACTUS_PLAYING == 2 && TACTUS_CLOSED == 4 && TACTUS_EFFECT == 2, "states");
_Static_assert(sizeof(tactus_shape) == 32 && sizeof(tactus_datagram) == 1224, "structs");

static tactus_record* record;

static int field(const char* path) {
    const int found = tactus_field_find(tactus_record_type(record), path);
    CHECK(found >= 0);
    return found;
}

static int has_text(const char* path, const char* wanted) {
    char text[32];
    tactus_record_text(record, field(path), text, sizeof text);
    return strcmp(text, wanted) == 0;
}

static void check_records(void) {
    CHECK(tactus_api_version() >= 1 && strcmp(tactus_game_name(), "relic") == 0);
    tactus_record_set_number(record, field("east"), 5);
    CHECK(tactus_record_number(record, field("east")) == 1);
    tactus_record_set_number(record, 999, 5);
    CHECK(tactus_record_number(record, -1) == 0 && tactus_type_find(TACTUS_EVENT, "none") == -1);

    tactus_record_reset(record, tactus_type_find(TACTUS_LUGGAGE, "luggage"));
    tactus_record_set_number(record, field("shards"), 5e12);
    tactus_record_set_number(record, field("charms.size"), 1);
    tactus_record_set_text(record, field("charms.0.label"), "1234567\xc3\xa9");
    CHECK(has_text("charms.0.label", "1234567"));
}

static void check_map(tactus_client* client) {
    tactus_shape shape;
    tactus_marker marker;
    CHECK(strcmp(tactus_client_map_name(client), "vault") == 0);
    CHECK(tactus_client_solids(client, &shape, 1) == 1 && shape.to[0] == -9);
    CHECK(tactus_client_markers(client, &marker, 1) == 1 && strcmp(marker.name, "north") == 0);
    CHECK(tactus_client_read_rules(client, record) &&
          tactus_record_number(record, field("pace")) == 4);
    CHECK(tactus_client_hitboxes(client, tactus_client_avatar(client), &shape, 1) &&
          shape.is_sphere);
}

static void check_play(tactus_host* host, tactus_client* client) {
    const tactus_entity self = tactus_client_avatar(client);
    tactus_record_reset(record, tactus_type_find(TACTUS_INPUT, "input"));
    tactus_record_set_number(record, field("east"), -1);
    tactus_record_set_number(record, field("zaps"), 1);
    CHECK(tactus_client_set_input(client, record) && !tactus_client_send(client, record));
    tactus_record_reset(record, tactus_type_find(TACTUS_COMMAND, "offering"));
    tactus_record_set_number(record, field("shards"), 7);
    CHECK(tactus_client_send(client, record));

    tactus_entity tablet = 0;
    CHECK(tactus_client_entities(client, tactus_type_find(TACTUS_ENTITY, "tablet"), &tablet, 1) ==
          1);
    CHECK(tactus_client_read(client, tablet, record) && has_text("words", "blank"));
    tactus_record_set_text(record, field("words"), "carved");
    CHECK(tactus_client_edit(client, tablet, record));
    tactus_host_advance(host, 1);

    CHECK(tactus_client_poll_event(client, record) == TACTUS_EFFECT);
    CHECK(tactus_client_poll_event(client, record) == TACTUS_SERVER_EVENT);
    CHECK(tactus_record_number(record, field("shards")) == 7);
    CHECK(tactus_client_read(client, tablet, record) && has_text("words", "carved"));
    CHECK(tactus_client_read_confirmed(client, self, record) && tactus_record_team(record) == 2);
    const double confirmed = tactus_record_number(record, field("position.x"));
    CHECK(tactus_client_read(client, self, record) &&
          has_text("satchel.charms.0.label", "1234567"));
    CHECK(tactus_record_number(record, field("position.x")) <= confirmed && confirmed < -3);
    CHECK(tactus_record_number(record, field("satchel.shards")) == 5e12 - 7);
    CHECK(tactus_client_statistic(client, "snapshots_received") > 20);
}

int main(void) {
    static uint8_t map[4096];
    const int size = (int)fread(map, 1, sizeof map, stdin);
    char error[100];
    CHECK(!tactus_host_create(map, size - 1, 1, error, sizeof error) && strstr(error, "damaged"));
    tactus_host* host = tactus_host_create(map, size, 1, NULL, 0);
    record = tactus_record_create();
    check_records();

    tactus_client* client = tactus_host_join(host, "ann", 2, record);
    CHECK(client && tactus_host_add_bot(host, "bot", 1) && !tactus_client_avatar(client));
    CHECK(!tactus_host_add_bot(host, "bot", 1));
    tactus_host_advance(host, 1);
    CHECK(tactus_client_state(client) == TACTUS_PLAYING);
    CHECK(tactus_client_entities(client, tactus_type_find(TACTUS_ENTITY, "seeker"), NULL, 0) == 2);
    check_map(client);
    check_play(host, client);

    tactus_host_destroy(host);
    CHECK(strcmp(tactus_client_reason(client), "server_shutdown") == 0);
    tactus_client_destroy(client);
    client = tactus_client_open("not a ticket", 0);
    CHECK(strcmp(tactus_client_reason(client), "bad_ticket") == 0);
    tactus_client_destroy(client);
    tactus_record_destroy(record);
    return 0;
}
