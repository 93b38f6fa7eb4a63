/*
 * The runtime folder, where each session has a socket and a note. The recorder keeps the note
 * locked while it lives, which reserves the name. A note without a lock is that of a recorder
 * that died or ended by itself: it says where the trace is.
 */
#pragma once

#include "control/message.h"

#define DEFAULT_SESSION "kernel"

enum {
	LONGEST_SESSION_NAME = 128
};

/* A recorder's hold on a name. Names ignore case. */
struct registration;

/* ERROR_EXISTS if a live session has the name. */
struct error *registration_claim(const char *name, struct registration **out);

/* The socket that clients connect to; it does not block. */
int registration_socket(const struct registration *registration);

void registration_write_note(struct registration *registration, const struct message *status);

/* Has the note outlast the registration, as if the recorder had died. */
void registration_leave_note(struct registration *registration);

void registration_free(struct registration *registration);
DEFINE_AUTO(registration)

/* The notes of all of the caller's sessions, live or dead, by name; an array of struct message. */
struct error *registry_list(GPtrArray **out);

/* ERROR_NOT_FOUND if no session, live or dead, has the name. */
struct error *registry_find(const char *name, struct message **note, bool *is_live);

bool registry_is_live(const char *name);

/* Removes what a dead session left behind. */
void registry_forget(const char *name);

struct error *registry_connect(const char *name, int *socket);

/* xperf's sampling interval is the machine's, and holds for later sessions too. 0 is none. */
int64_t registry_read_interval(void);
struct error *registry_write_interval(int64_t interval_ns);
