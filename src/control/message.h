/*
 * The control protocol. A client connects, sends one message and reads one back. A message is
 * one packet of names and values, each ending in NUL.
 *
 *   request=status             the reply has the STATUS_* values
 *   request=mark text= time=   puts a mark in the trace
 *   request=pause, resume      have taken effect when the reply, a status too, comes
 *   request=flush              the same for putting all that has happened in the file
 *   request=save path=         the reply has the `path` and `bytes` of the copy, once it is whole.
 *                              With a `whole_path`, the client is to merge that in.
 *   request=update ...         with the values that are to change
 *   request=capture providers= the reply has how many were `asked` for their state, and how many of
 *                              those are still `unanswered` after two seconds
 *   request=stop path=         the reply comes once the trace is closed. A ring goes to `path`.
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
#define STATUS_PROVIDERS "providers"
#define STATUS_PROVIDER_WARNINGS "provider_warnings" /* a line for each */
#define STATUS_ASKED "asked"
#define STATUS_UNANSWERED "unanswered"
#define STATUS_ELAPSED "elapsed_ns"
#define STATUS_EVENTS "events"
#define STATUS_LOST "lost_events"
#define STATUS_OVERSIZED "oversized_events" /* among those */
#define STATUS_CHUNKS "chunks"
#define STATUS_BYTES "bytes"
#define STATUS_BUFFER "buffer_bytes"
#define STATUS_FREE_BUFFER "free_buffer_bytes"
#define STATUS_BUFFER_KB "buffer_kb" /* this and the next two are 0 unless given in xperf's way */
#define STATUS_FEWEST_BUFFERS "fewest_buffers"
#define STATUS_MOST_BUFFERS "most_buffers"
#define STATUS_LOST_STACKS "lost_stacks"
#define STATUS_MODE "mode" /* a file mode, or the next */
#define MODE_RING "Ring"
#define STATUS_LIMIT "limit_bytes" /* of the file or the ring */
#define STATUS_PATTERN "pattern"   /* the path that was asked for */
#define STATUS_PART "part"	   /* the number of the file, in a series */
#define STATUS_INTERVAL "interval_ns"
#define STATUS_FLUSH "flush_ns"
#define STATUS_WHOLE_PATH "whole_path" /* of the trace that its file is yet to be appended to */
#define STATUS_KEPT "kept_ns"  /* by a ring or a circular file that has dropped some; else 0 */
#define STATUS_NOTICE "notice" /* for whoever started it */
#define STATUS_WAS_NEVER_RESUMED "never_resumed"
#define STATUS_SAVES "saves"
#define STATUS_TRIGGERED "triggered"	 /* a line for each save that a trigger made */
#define STATUS_UNTRIGGERED "untriggered" /* and for each reason why there were not more */
#define STATUS_IS_PAUSED "paused"
#define STATUS_IS_FULL "full"
#define STATUS_IS_REACHABLE "reachable" /* by libxlens */
#define STATUS_HAS_ENDED "ended"
#define STATUS_ERROR "error" /* why the session ended early */

#define STATUS_ERROR_KIND "error_kind"

/* An update also takes the path, the interval, the flush time and the buffers, as a status has
 * them. */
#define UPDATE_EVENTS "set_events"
#define UPDATE_STACKS "set_stacks"
#define UPDATE_RING "ring_bytes"
#define UPDATE_MOST_FILE "most_file_bytes"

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

/* Takes `error`. */
struct message *message_of_error(struct error *error);

/* NULL if it has none. */
struct error *message_error(const struct message *message);

GByteArray *message_encode(const struct message *message);
struct message *message_decode(GBytes *bytes);

/* On failure `errno` says why, as with packets. */
bool message_send(int socket, const struct message *message);
struct message *message_receive(int socket);

/* Whether the other end of `socket` is this user's or root's. */
bool message_peer_is_trusted(int socket);

/* 0 if it is outside our PID namespace. */
uint32_t message_peer_pid(int socket);
