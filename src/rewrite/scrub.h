/* Stand-ins for the text that could tell a stranger whose trace it is. Equal text stays equal. */
#pragma once

#include "base/cursor.h"
#include "base/scope.h"
#include "trace/events.h"

enum text_role {
	TEXT_PRIVATE, /* of any field that is not known to be something else */
	TEXT_PUBLIC,
	TEXT_PATH,
	TEXT_CODE_PATH, /* of a module or a source file, whose own name says no more than its
			   functions */
	TEXT_FUNCTION,
	TEXT_COMMAND_LINE,
	TEXT_HOST,
	TEXT_ADDRESS,
	TEXT_DEVICE,
	TEXT_SCOPE,
	TEXT_DIGEST,
};

enum text_role text_role_of(enum event_kind kind, unsigned field);

struct scrubber;

struct scrubber *scrubber_new(void);
void scrubber_free(struct scrubber *scrubber);
DEFINE_AUTO(scrubber)

char *scrub_text(struct scrubber *scrubber, enum text_role role, const char *text);

/*
 * A provider's event keeps its numbers, and loses its text, bytes and addresses. `type` is the text
 * of the string `id`. The result is good until the next call.
 */
struct cursor scrub_payload(struct scrubber *scrubber, uint32_t id, const char *type,
			    struct cursor stored, bool has_activity);

/* Root stays 0, and the other users count from 1000. */
uint32_t scrub_uid(struct scrubber *scrubber, uint32_t uid);
