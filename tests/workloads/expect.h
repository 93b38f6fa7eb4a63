/* For workloads that print the rows that they must give, each as a JSON array. */
#pragma once

#include <err.h>
#include <stdio.h>

/* Ends the program if a call fails. */
#define MUST(call) must((long)(call), #call)

static inline long must(long result, const char *call)
{
	if (result < 0)
		err(1, "%s", call);
	return result;
}

/* `file` is in the working folder. An offset of -1 stands for none. */
static inline void expect(const char *op, const char *call, const char *file, long offset,
			  long bytes)
{
	printf("[\"%s\", \"%s\", \"%s\", %ld, %ld]\n", op, call, file, offset, bytes);
}
