/*
 * The control protocol. A client connects, sends one message and reads one back. A message is
 * one packet of names and values, each ending in NUL.
 *
 *   request=status             the reply has the STATUS_* values
 *   request=mark text= time=   puts a mark in the trace
 *   request=stop               the reply, a status too, comes once the trace is closed
 *
 * A reply to a request that failed has `error`.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

#define STATUS_NAME "name"
#define STATUS_PATH "path"
#define STATUS_INODE "inode"
#define STATUS_PID "pid"
#define STATUS_SCOPE "scope"
#define STATUS_FLAGS "flags"
#define STATUS_ELAPSED "elapsed_ns"
#define STATUS_EVENTS "events"
#define STATUS_LOST "lost_events"
#define STATUS_CHUNKS "chunks"
#define STATUS_BYTES "bytes"
#define STATUS_BUFFER "buffer_bytes"
#define STATUS_HAS_ENDED "ended"
#define STATUS_ERROR "error" /* why the session ended early */

enum {
	LONGEST_MARK = 4096
};

struct message;

struct message *message_new(void);
void message_free(struct message *message);
DEFINE_AUTO(message)

void message_set(struct message *message, const char *name, const char *value);
void message_set_number(struct message *message, const char *name, int64_t value);

/* These give "" and 0 for a name that is absent. */
const char *message_get(const struct message *message, const char *name);
int64_t message_get_number(const struct message *message, const char *name);

GByteArray *message_encode(const struct message *message);
struct message *message_decode(GBytes *bytes);

/* On failure `errno` says why, as with packets. */
bool message_send(int socket, const struct message *message);
struct message *message_receive(int socket);

/* Whether the other end of `socket` is this user's or root's. */
bool message_peer_is_trusted(int socket);

/* 0 if it is outside our PID namespace. */
uint32_t message_peer_pid(int socket);
