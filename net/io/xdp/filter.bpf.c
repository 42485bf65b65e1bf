// The filter that the kernel runs on each Ethernet frame that the card receives. It sends the
// game's datagrams to AF_XDP sockets, drops those that cannot be the game's, and touches nothing
// else. What it is unsure of, such as a fragment or a tagged frame, is the kernel's.
#include <linux/bpf.h>
#include <linux/if_ether.h>
#include <linux/in.h>
#include <linux/ip.h>
#include <linux/ipv6.h>
#include <linux/udp.h>

// These need the kernel's types, above.
#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

#include "filter_settings.h"

/// IPv4 is in its mapped form.
struct OwnAddress {
    __u32 words[4];
};

const volatile struct FilterSettings settings;

// The loader sizes these two.

struct {
    __uint(type, BPF_MAP_TYPE_HASH);
    __type(key, struct OwnAddress);
    __type(value, __u8);
} addresses SEC(".maps");

/// By receive queue.
struct {
    __uint(type, BPF_MAP_TYPE_XSKMAP);
    __type(key, __u32);
    __type(value, __u32);
} sockets SEC(".maps");

struct {
    __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
    __uint(max_entries, filter_count_keys);
    __type(key, __u32);
    __type(value, __u64);
} counts SEC(".maps");

static __always_inline int counted(__u32 key, int action) {
    __u64* count = bpf_map_lookup_elem(&counts, &key);
    if (count) {
        ++*count;
    }
    return action;
}

/// A bond's members, and a card's virtual function, run the filter of the interface above them.
/// Sockets on that interface could not take their frames.
static __always_inline int is_on_our_interface(const struct xdp_md* frame) {
    return frame->ingress_ifindex == settings.interface;
}

static __always_inline int deliver(const struct xdp_md* frame, __u32 shard) {
    const int has_no_queue = shard >= settings.shards_on_card && shard < settings.shards;
    if (has_no_queue || !is_on_our_interface(frame) ||
        bpf_redirect_map(&sockets, frame->rx_queue_index, XDP_PASS) != XDP_REDIRECT) {
        return counted(count_passed, XDP_PASS);
    }
    return XDP_REDIRECT;
}

static __always_inline int take_udp(const struct xdp_md* frame, const struct udphdr* udp,
                                    const void* end, const struct OwnAddress* to) {
    // A host may forward the same port to others.
    if ((const void*)(udp + 1) > end || udp->dest != settings.port ||
        !bpf_map_lookup_elem(&addresses, to)) {
        return XDP_PASS;
    }
    // A short frame is padded, so its end does not give the length.
    const int size = bpf_ntohs(udp->len) - (int)sizeof *udp;
    const __u8* payload = (const __u8*)(udp + 1);
    if (size < 2 || (const void*)(payload + 2) > end) {
        return counted(count_too_short, XDP_DROP);
    }
#pragma unroll
    for (int index = 0; index < filter_shape_count; ++index) {
        if (payload[0] != settings.shapes[index].type) {
            continue;
        }
        if (size < settings.shapes[index].min_bytes) {
            return counted(count_too_short, XDP_DROP);
        }
        if (size > settings.shapes[index].max_bytes) {
            return counted(count_too_long, XDP_DROP);
        }
        return deliver(frame, payload[1]);
    }
    return counted(count_unknown_type, XDP_DROP);
}

static __always_inline int take_ipv4(const struct xdp_md* frame, const struct iphdr* ip,
                                     const void* end) {
    const __u16 fragment_bits = bpf_htons(0x3fff);
    if ((const void*)(ip + 1) > end || ip->protocol != IPPROTO_UDP || ip->ihl * 4 != sizeof *ip ||
        (ip->frag_off & fragment_bits) != 0) {
        return XDP_PASS;
    }
    const struct OwnAddress to = {{0, 0, bpf_htonl(0xffff), ip->daddr}};
    return take_udp(frame, (const struct udphdr*)(ip + 1), end, &to);
}

static __always_inline int take_ipv6(const struct xdp_md* frame, const struct ipv6hdr* ip,
                                     const void* end) {
    if ((const void*)(ip + 1) > end || ip->nexthdr != IPPROTO_UDP) {
        return XDP_PASS;
    }
    const __u32* words = ip->daddr.in6_u.u6_addr32;
    const struct OwnAddress to = {{words[0], words[1], words[2], words[3]}};
    return take_udp(frame, (const struct udphdr*)(ip + 1), end, &to);
}

SEC("xdp")
int tactus_filter(const struct xdp_md* frame) {
    const void* end = (const void*)(long)frame->data_end;
    const struct ethhdr* link = (const void*)(long)frame->data;
    if ((const void*)(link + 1) > end) {
        return XDP_PASS;
    }
    const __u16* to = (const __u16*)link->h_dest;
    if (to[0] != settings.mac[0] || to[1] != settings.mac[1] || to[2] != settings.mac[2]) {
        return XDP_PASS;
    }
    if (link->h_proto == bpf_htons(ETH_P_IP)) {
        return take_ipv4(frame, (const struct iphdr*)(link + 1), end);
    }
    if (link->h_proto == bpf_htons(ETH_P_IPV6)) {
        return take_ipv6(frame, (const struct ipv6hdr*)(link + 1), end);
    }
    return XDP_PASS;
}
