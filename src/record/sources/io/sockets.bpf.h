/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The two ends of an internet socket. */
#pragma once

#include "record/sources/io/kernel.bpf.h"
#include "record/sources/records.h"

#define AF_INET 2
#define AF_INET6 10
#define IPPROTO_TCP 6
#define MSG_PEEK 0x2
#define MSG_ERRQUEUE 0x2000
#define MOVES_NO_DATA (MSG_PEEK | MSG_ERRQUEUE)

/* These three are laid out as the kernel's interface has them. */
struct socket_address {
	__u16 family;
	__u16 port;
	__u32 address4;
	__u8 address6[16];
};

struct message_header {
	__u64 peer;
	__u64 others[6];
};

struct counted_message {
	struct message_header header;
	__u32 bytes;
};

/* Leaves `use` as it is for any other file. It is not static, for the verifier's sake. */
__noinline int describe_socket(__u64 address, __u32 is_sending, struct socket_use *use)
{
	struct file *file = (void *)address;

	if (!use || (BPF_CORE_READ(file, f_inode, i_mode) & FILE_TYPE_MASK) != TYPE_SOCKET)
		return 0;
	struct socket *socket = BPF_CORE_READ(file, private_data);
	struct sock *state = BPF_CORE_READ(socket, sk);
	struct sock_common *ends = &state->__sk_common;
	__u16 family = BPF_CORE_READ(ends, skc_family);

	if (family == AF_INET) {
		bpf_core_read(use->local_address, sizeof(__u32), &ends->skc_rcv_saddr);
		bpf_core_read(use->remote_address, sizeof(__u32), &ends->skc_daddr);
	} else if (family == AF_INET6 && bpf_core_field_exists(ends->skc_v6_daddr)) {
		bpf_core_read(use->local_address, sizeof(use->local_address),
			      &ends->skc_v6_rcv_saddr);
		bpf_core_read(use->remote_address, sizeof(use->remote_address),
			      &ends->skc_v6_daddr);
	} else {
		return 0;
	}
	use->local_port = BPF_CORE_READ((struct inet_sock *)state, inet_sport);
	use->remote_port = BPF_CORE_READ(ends, skc_dport);
	use->family = family;
	use->protocol = BPF_CORE_READ(state, sk_protocol);
	use->is_sending = is_sending;
	return 0;
}

/* A datagram can have a peer of its own, which is only in the program's memory. */
static __always_inline void read_peer(__u64 address, struct socket_use *use)
{
	struct socket_address peer;

	if (use->protocol == IPPROTO_TCP ||
	    bpf_probe_read_user(&peer,
				use->family == AF_INET ? offsetof(struct socket_address, address6)
						       : sizeof(peer),
				(const void *)address) != 0 ||
	    peer.family != use->family)
		return;
	use->remote_port = peer.port;
	if (use->family == AF_INET)
		__builtin_memcpy(use->remote_address, &peer.address4, sizeof(peer.address4));
	else
		bpf_probe_read_kernel(use->remote_address, sizeof(peer.address6), peer.address6);
}

struct message_sum {
	const struct counted_message *messages;
	__u64 bytes;
};

static long add_message(__u32 index, struct message_sum *sum)
{
	sum->bytes += (__u32)user_word((__u64)&sum->messages[index].bytes, 0);
	return 0;
}

static __always_inline __u64 bytes_of_messages(__u64 messages, __u32 count)
{
	struct message_sum sum = { (const void *)messages };

	bpf_loop(count, add_message, &sum, 0);
	return sum.bytes;
}
