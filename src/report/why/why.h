/* xlens why: one wait explained, or the worst stalls listed. */
#pragma once

#include "report/request.h"

struct why_question {
	const char *thread; /* a name or a tid; NULL for all */
	int64_t at_ns;	    /* or NO_VALUE */
	const char *region; /* as regions_find() takes it, in place of those two; or NULL */
};

struct why_answer;

/*
 * Asking is apart from writing, so that a mistake in the question leaves an older output as it was.
 */
struct error *why_ask(const struct report_request *request, struct why_question question,
		      struct why_answer **out);
void why_answer_free(struct why_answer *answer);
DEFINE_AUTO(why_answer)

void why_write(const struct report_request *request, const struct why_answer *answer);
