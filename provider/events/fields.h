/* An event's fields as a payload, and as the text that describes it. All safe in signal handlers.
 */
#pragma once

#include "own_area.h"

struct payload {
	const struct xlens_field *fields;
	size_t size;			   /* above AREA_MOST_PAYLOAD_BYTES if it is too large */
	const struct xlens_guid *activity; /* this and the next may be NULL */
	const struct xlens_guid *related_activity;
	uint16_t sizes[AREA_MOST_FIELDS];
};

void payload_measure(struct payload *payload, const struct xlens_field *fields);

/* Writes `payload->size` bytes, even if another thread has changed a string meanwhile. */
void payload_pack(const struct payload *payload, uint8_t *out);

/* Puts the event's type in the area, and returns its offset there; or 0 if there is no room. */
RARE uint32_t type_define(struct area *area, const struct xlens_event *event,
			  const struct xlens_field *fields);
