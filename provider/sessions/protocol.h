/*
 * How libxlens finds a session. Each recorder listens on one of a few abstract sockets, which need
 * no folder that the program could enter and leave nothing behind. To a process that it accepts it
 * sends one byte, PROGRAM_PROTOCOL, with a descriptor of its gate. Each packet after that is a
 * mark, which it answers with a byte if it takes stacks of marks.
 *
 * Each call looks for new sessions. A recorder also binds a datagram socket of the same name, since
 * a failed connect to that kind costs far less.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "gate.h"

enum {
	PROGRAM_PROTOCOL = 1,
	PROGRAM_SLOTS = 16,
	PROGRAM_LONGEST_MARK = 4096,
};

/* It is sent without the unused part of its text, and without a NUL. */
struct program_mark {
	int64_t time_ns;
	uint32_t tid;
	char text[PROGRAM_LONGEST_MARK + 1];
};

/* Sessions with another XLENS_RUNTIME_DIR are a world apart, here as on the command line. */
static inline socklen_t program_address(unsigned slot, struct sockaddr_un *address)
{
	const char *folder = secure_getenv("XLENS_RUNTIME_DIR");
	uint64_t hash = 0;

	for (; folder && *folder; folder++)
		hash = (hash ^ (unsigned char)*folder) * 0x100000001b3;
	*address = (struct sockaddr_un){ .sun_family = AF_UNIX };
	return (socklen_t)offsetof(struct sockaddr_un, sun_path) + 1 +
	       snprintf(address->sun_path + 1, sizeof(address->sun_path) - 1, "xlens/%llx/%u",
			(unsigned long long)hash, slot);
}
