/* The classes of records that Windows' kernel and its merger write, by their group and GUID. */
#pragma once

#include "base/guid.h"

enum etl_group {
	GROUP_TRACE = 0x00,
	GROUP_DISK = 0x01,
	GROUP_MEMORY = 0x02,
	GROUP_PROCESS = 0x03,
	GROUP_FILE = 0x04,
	GROUP_THREAD = 0x05,
	GROUP_TCP = 0x06,
	GROUP_UDP = 0x08,
	GROUP_REGISTRY = 0x09,
	GROUP_CONFIGURATION = 0x0b,
	GROUP_PERFORMANCE = 0x0f,
	GROUP_IMAGE = 0x14,
	GROUP_STACK = 0x18,
	/* The rest come only under their GUIDs, so the numbers are ours. */
	GROUP_IMAGE_ID = 0x100,
	GROUP_SYSTEM_FACTS,
	GROUP_METADATA,
	GROUP_ASSESSMENT, /* WinSAT's, and the other XML that a merge adds */
	GROUP_PROVIDER,	  /* any other class, and every record that has none */
	GROUP_COUNT,
};

struct etl_class {
	enum etl_group group;
	const char *name;
	struct guid guid;
};

/* NULL if it is none that is known. */
const struct etl_class *etl_class_of_group(enum etl_group group);

enum etl_group etl_group_of_guid(struct guid guid);

/* As a GUID is written, with its last eight bytes as one number. */
#define GUID(a, b, c, d)                                                                           \
	{                                                                                          \
		{                                                                                  \
			GUID_BYTE(a, 0), GUID_BYTE(a, 1), GUID_BYTE(a, 2), GUID_BYTE(a, 3),        \
				GUID_BYTE(b, 0), GUID_BYTE(b, 1), GUID_BYTE(c, 0),                 \
				GUID_BYTE(c, 1), GUID_BYTE(d, 7), GUID_BYTE(d, 6),                 \
				GUID_BYTE(d, 5), GUID_BYTE(d, 4), GUID_BYTE(d, 3),                 \
				GUID_BYTE(d, 2), GUID_BYTE(d, 1), GUID_BYTE(d, 0)                  \
		}                                                                                  \
	}
#define GUID_BYTE(number, place) (uint8_t)((uint64_t)(number) >> 8 * (place))
