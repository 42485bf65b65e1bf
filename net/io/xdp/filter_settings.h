// What the filter, which is C, and the module that loads it must agree on.
#pragma once

#include <linux/types.h>

enum { filter_shape_count = 3 };

struct FilterShape {
    __u16 type;
    __u16 min_bytes;
    __u16 max_bytes;
};

/// Fixed before the filter is loaded, so the kernel compiles them in.
struct FilterSettings {
    __u32 interface;
    __u32 shards;
    __u32 shards_on_card;
    __u16 port;  ///< In the network's byte order.
    __u16 mac[3];
    struct FilterShape shapes[filter_shape_count];
};

/// The keys of `counts`. Those of junk come first, in the order of `xdp_junk_names`.
enum FilterCount {
    count_unknown_type,
    count_too_short,
    count_too_long,
    count_passed,
    filter_count_keys,
};
