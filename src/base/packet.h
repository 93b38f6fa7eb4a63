/* Whole messages, with file descriptors, over a SOCK_SEQPACKET socket. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum {
	PACKET_MAX_BYTES = 128 << 10,
	PACKET_MAX_FDS = 2
};

/* Sends copies of `fds`. On failure `errno` says why. */
bool packet_send(int socket, const GByteArray *packet, const int *fds, unsigned fd_count);

/*
 * NULL on failure, with `errno` set, to 0 if the peer has closed. `fds`, unless NULL, has
 * PACKET_MAX_FDS places, and those that nothing arrives for are set to -1.
 */
GBytes *packet_receive(int socket, int *fds);
