/*
 * What the recorder and its symbol worker say to each other: one packet each way, in turn.
 * Numbers are LEB128 and strings end in NUL.
 *
 * Request: the module, its REQUEST_* flags, [its stamp and path,] then addresses to the end.
 *          With REQUEST_OPEN come the binary's descriptor and, perhaps, its process's root.
 * Reply:   the binary's SHA-256 if it was just opened and has no build id, or else "". Then, for
 *          as many of the addresses as fit: is_made_up, the number of levels, and for each level
 *          its function, source and line. No levels means that the file was overwritten.
 */
#pragma once

#define WORKER_COMMAND "symbol-worker"

enum request_flag {
	REQUEST_OPEN = 1 << 0,
	REQUEST_NAMES_ONLY = 1 << 1,
	REQUEST_CLOSE = 1 << 2,
};

enum {
	MOST_ADDRESSES_PER_REQUEST = 1024
};
