/* LTTng's description of the event. Its headers include this one several times. */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER bench
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "events_lttng.h"

#if !defined(EVENTS_LTTNG_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define EVENTS_LTTNG_H

#include <lttng/tracepoint.h>

LTTNG_UST_TRACEPOINT_EVENT(bench, tick, LTTNG_UST_TP_ARGS(long, number, const char *, text),
			   LTTNG_UST_TP_FIELDS(lttng_ust_field_integer(long, n, number)
						       lttng_ust_field_string(s, text)))

#endif

#include <lttng/tracepoint-event.h>
