/* What the unit tests share. */
#pragma once

#include "trace/reader.h"
#include "trace/writer.h"

/* Defines a test and registers it as /PATH. */
#define TEST(name, path)                                                                           \
	static void name(void);                                                                    \
	static void __attribute__((constructor)) register_##name(void)                             \
	{                                                                                          \
		harness_register(path, name);                                                      \
	}                                                                                          \
	static void name(void)

void harness_register(const char *path, void (*test)(void));

#define assert_ok(call)                                                                            \
	do {                                                                                       \
		struct error *unexpected = (call);                                                 \
		g_assert_cmpstr(unexpected ? unexpected->message : NULL, ==, NULL);                \
	} while (0)

/* Frees `error`. */
void assert_fails_with(struct error *error, const char *part_of_message);

/* The same numbers on every run, unless XLENS_TEST_SEED says otherwise. */
GRand *harness_random(void);

/* An anonymous file that holds `size` bytes. */
int harness_file(const void *bytes, size_t size);
GBytes *harness_read(int fd);
