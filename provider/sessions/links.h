/* This process's connections to sessions. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "protocol.h"

struct link {
	int socket;
	bool is_stalled;   /* it did not answer in time, and is not waited for until it has */
	ino_t inode;	   /* of the socket, or 0 if there is none */
	struct gate *gate; /* NULL until the recorder has let us in */
	int64_t refused_until_ns;
};

/* Calls `act` for each session that lets this process in, and counts those for which it is true. */
int links_for_each(bool (*act)(struct link *link, const void *context), const void *context);

/* Waits briefly for the socket to be readable or writable, as poll()'s `events` say. */
bool link_wait(struct link *link, short events);

/* On the recorder's clock. */
int64_t links_now_ns(void);
