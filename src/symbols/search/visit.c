#include "symbols/search/visit.h"

#include "base/clock.h"

/* Less than this within the patience is a trickle, which would only use the time up. */
#define LEAST_PROGRESS_BYTES (16 * BYTES_PER_KB)

void visit_begin_request(struct visit *visit)
{
	visit->bytes = visit->paced_bytes = 0;
	visit->paced_ns = clock_now_ns();
}

struct error *visit_fail(struct visit *visit, enum trouble trouble, struct error *error)
{
	visit->trouble = MAX(visit->trouble, trouble);
	return error;
}

struct error *visit_pace(struct visit *visit, uint64_t bytes)
{
	int64_t now_ns = clock_now_ns();

	if (bytes > visit->bytes) {
		visit->limits->received_bytes += bytes - visit->bytes;
		visit->bytes = bytes;
	}
	if (visit->bytes >= visit->paced_bytes + LEAST_PROGRESS_BYTES) {
		visit->paced_bytes = visit->bytes;
		visit->paced_ns = now_ns;
	}
	if (now_ns - visit->paced_ns >= visit->limits->patience_ns) {
		g_autofree char *patience = time_format(visit->limits->patience_ns);

		return visit_fail(visit, TROUBLE_SILENT,
				  error_new(ERROR_FAILED,
					    "timed out: the server sent next to nothing for %s",
					    patience));
	}
	if (now_ns >= visit->limits->deadline_ns)
		return visit_fail(visit, TROUBLE_OUT_OF_TIME,
				  error_new(ERROR_FAILED, "timed out: the time limit was reached"));
	return NULL;
}
