/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * How a program that has a new provider finds the sessions that want it. It may be in a container,
 * with no socket or file in common with a recorder, so it *knocks*: it unlocks a marked range of a
 * file, which does nothing but pass a tracepoint. The range's start has the page of its area, and
 * its length is the knock's number.
 *
 * The BPF program of each session that has the process in scope, and has not answered that number,
 * tells its recorder and sends the thread KNOCK_SIGNAL, which the thread has blocked. The program
 * waits and knocks again until no signal comes. With no session, that is at once.
 */
#pragma once

#define KNOCK_MARK (0x584cULL << 44)
#define KNOCK_PAGE_MASK ((1ULL << 44) - 1)

enum {
	KNOCK_NUMBER_BITS = 40,
	KNOCK_PAGE_BITS = 12,
	KNOCK_SIGNAL = 23, /* SIGURG, which is ignored if it ever comes late */
};

#ifndef __bpf__
struct area;

void knock_on_sessions(struct area *area);
#endif
