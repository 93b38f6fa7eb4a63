/*
 * libxlens: control of xlens's recordings from inside a program. Link with -lxlens.
 *
 * Each call reaches every session of the caller's, and each that was started for this process. It
 * has taken effect when it returns, and gives the number of sessions that it reached. With none
 * running it does nothing. The calls are safe from any thread and after a fork, but not from a
 * signal handler, and they leave errno as it was.
 */
#ifndef XLENS_H
#define XLENS_H

#ifdef __cplusplus
extern "C" {
#endif

/* Turns events off. Calls do not nest: one resume undoes any number of them. */
int xlens_pause(void);

/* Turns events on, as after `--paused`. */
int xlens_resume(void);

/* Puts a mark in the trace, paused or not. Only the first 4,096 bytes of `text` are kept. */
int xlens_mark(const char *text);

#ifdef __cplusplus
}
#endif

#endif
