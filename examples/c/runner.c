/* Plays the game that `tactus new` writes, through the C API: it runs at coins until it has three.
 *
 *     cc runner.c -o runner -L build -ltactus_game -Wl,-rpath,build
 *     ./runner TICKET          on a server
 *     ./runner --host FILE     in this process, on a map that the server's `pack` wrote
 */
#include <stdio.h>
#include <string.h>
#include <threads.h>

#include <tactus/client.h>

enum { FRAMES_PER_SECOND = 60, MOST_FRAMES = 120 * FRAMES_PER_SECOND, GOAL = 3 };

static double get(const tactus_record* record, const char* path) {
    return tactus_record_number(record, tactus_field_find(tactus_record_type(record), path));
}

static void set(tactus_record* record, const char* path, double value) {
    tactus_record_set_number(record, tactus_field_find(tactus_record_type(record), path), value);
}

/* Gives the score. A real game would find each field's number once, and keep it. */
static int play_frame(tactus_client* client, tactus_record* record) {
    while (tactus_client_poll_event(client, record)) {
        printf("%s\n", tactus_type_name(tactus_record_type(record)));
    }
    if (!tactus_client_read(client, tactus_client_avatar(client), record)) {
        return 0;
    }
    const double x = get(record, "position.x");
    const double z = get(record, "position.z");
    const int score = (int)get(record, "score");

    tactus_entity coin = 0;
    tactus_client_entities(client, tactus_type_find(TACTUS_ENTITY, "coin"), &coin, 1);
    if (tactus_client_read(client, coin, record)) {
        const double east = get(record, "position.x") - x;
        const double north = get(record, "position.z") - z;
        tactus_record_reset(record, tactus_type_find(TACTUS_INPUT, "input"));
        set(record, "east", east);
        set(record, "north", north);
        tactus_client_set_input(client, record);
    }
    return score;
}

static tactus_host* host_map(const char* path) {
    static uint8_t bytes[1 << 20];
    FILE* file = fopen(path, "rb");
    if (!file) {
        perror(path);
        return NULL;
    }
    const size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);

    char error[200];
    tactus_host* host = tactus_host_create(bytes, (int32_t)size, 1, error, sizeof error);
    if (!host) {
        fprintf(stderr, "%s: %s\n", path, error);
    }
    return host;
}

int main(int argc, char** argv) {
    const int hosts = argc == 3 && strcmp(argv[1], "--host") == 0;
    tactus_host* host = hosts ? host_map(argv[2]) : NULL;
    if (!host && argc != 2) {
        fprintf(stderr, "usage: runner TICKET | --host FILE\n");
        return 2;
    }
    tactus_client* client =
        host ? tactus_host_join(host, "runner", 0, NULL) : tactus_client_connect(argv[1]);
    tactus_record* record = tactus_record_create();

    int score = 0;
    for (int frame = 0; frame < MOST_FRAMES && score < GOAL; ++frame) {
        if (host) {
            tactus_host_advance(host, 1.0 / FRAMES_PER_SECOND);
        } else {
            thrd_sleep(&(struct timespec){.tv_nsec = 1000000000 / FRAMES_PER_SECOND}, NULL);
            tactus_client_update(client);
        }
        if (tactus_client_state(client) == TACTUS_CLOSED) {
            fprintf(stderr, "%s\n", tactus_client_reason_text(client));
            break;
        }
        score = play_frame(client, record);
    }
    printf("score %d, round trip %.0f ms\n", score,
           tactus_client_statistic(client, "round_trip_ms"));

    tactus_client_leave(client);
    tactus_client_destroy(client);
    tactus_record_destroy(record);
    tactus_host_destroy(host);
    return score >= GOAL ? 0 : 1;
}
