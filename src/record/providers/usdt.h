/*
 * The USDT probes in programs and libraries as providers. A probe is a breakpoint, so unless the
 * whole machine is recorded each is set for one process, and no other process is touched.
 */
#pragma once

#include "record/providers/sink.h"

struct usdt;

struct usdt *usdt_new(struct sink *sink, bool is_machine_wide);
void usdt_free(struct usdt *usdt);

/*
 * Sets what it can before any process needs it: for the machine, the probes in the system's
 * folders; or for `command`, which is yet to run `program`, those in that and in the system's
 * libraries. Both may be absent.
 */
void usdt_prepare(struct usdt *usdt, const char *program, uint32_t command);

void usdt_note_code(struct usdt *usdt, uint32_t pid, const struct module *module);
void usdt_note_exit(struct usdt *usdt, uint32_t pid);

/* `bytes` is a struct usdt_values, cut after its last text. */
void usdt_write(struct usdt *usdt, const struct event_record *event, struct cursor bytes,
		uint32_t stack);
