/*
 * The USDT probes in programs and libraries as providers. A probe is a breakpoint, so unless the
 * whole machine is recorded each is set for one process, and no other process is touched.
 */
#pragma once

#include "record/providers/sink.h"

struct usdt;

struct usdt *usdt_new(struct sink *sink, bool is_machine_wide);

/* It waits until every probe has been taken out. */
void usdt_free(struct usdt *usdt);

/*
 * Looks for the wanted probes in the system's folders and in `program`, which may be NULL. They are
 * set at once for the machine, or else for `command` unless that is 0, which has not yet started.
 */
void usdt_prepare(struct usdt *usdt, const char *program, uint32_t command);

void usdt_note_code(struct usdt *usdt, uint32_t pid, const struct module *module);
void usdt_note_exit(struct usdt *usdt, uint32_t pid);

/* `bytes` is a struct usdt_values, cut after its last text. */
void usdt_write(struct usdt *usdt, const struct event_record *event, struct cursor bytes,
		uint32_t stack);
