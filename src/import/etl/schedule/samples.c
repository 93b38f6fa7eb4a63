#include "import/etl/code/stacks.h"
#include "import/etl/schedule/schedule.h"

#define USUAL_INTERVAL_NS NS_PER_MS

enum {
	OPCODE_MARK = 34,
	OPCODE_SAMPLE = 46,
	SOURCE_TIMER = 0,
	NS_PER_INTERVAL_UNIT = 100,
};

struct samples {
	int64_t first_told_ns;
	int64_t first_interval_ns;
	int64_t interval_ns; /* 0 until it has been told */
	bool has_any;
};

static void begin(struct import *import)
{
	import->samples = g_new(struct samples, 1);
	*import->samples = (struct samples){ INT64_MAX, USUAL_INTERVAL_NS };
}

/* 0 if it is that of a hardware counter. */
static int64_t read_interval(struct cursor *in)
{
	bool is_of_timer = cursor_le32(in) == SOURCE_TIMER;

	return is_of_timer ? (int64_t)cursor_le32(in) * NS_PER_INTERVAL_UNIT : 0;
}

static void survey_interval(struct import *import, struct etl_record *record)
{
	int64_t interval_ns = read_interval(&record->payload);

	if (!interval_ns || record->time_ns >= import->samples->first_told_ns)
		return;
	import->samples->first_told_ns = record->time_ns;
	import->samples->first_interval_ns = interval_ns;
}

static void convert_interval(struct import *import, struct etl_record *record)
{
	import->samples->interval_ns =
		read_interval(&record->payload) ?: import->samples->interval_ns;
}

static void convert_sample(struct import *import, struct etl_record *record)
{
	struct samples *samples = import->samples;
	uint64_t instruction = etl_read_pointer(record);
	uint32_t tid = cursor_le32(&record->payload);

	if (record->payload.failed)
		return;
	samples->has_any = true;
	trace_write(import->writer, EVENT_SAMPLE,
		    record->time_ns, [SAMPLE_CPU] = record->cpu, [SAMPLE_TID] = tid,
		    [SAMPLE_STACK] = etl_stack_write_sample(import, record, tid, instruction),
		    [SAMPLE_WEIGHT] = samples->interval_ns ?: samples->first_interval_ns);
}

static void convert_mark(struct import *import, struct etl_record *record)
{
	g_autofree char *text =
		g_strndup((const char *)record->payload.at, cursor_left(&record->payload));
	uint32_t tid = switches_thread_of(import, record);
	uint32_t stack = etl_stack_write_own(import, record, tid);

	trace_write(import->writer, EVENT_MARK,
		    record->time_ns, [MARK_TEXT] = trace_write_string(import->writer, text),
		    [MARK_TID] = stack ? tid : 0, [MARK_STACK] = stack);
}

int64_t samples_first_interval_ns(const struct import *import)
{
	return import->samples->has_any ? import->samples->first_interval_ns : 0;
}

static void finish(struct import *import)
{
	g_free(import->samples);
}

static const struct hook hooks[] = {
	{ GROUP_PERFORMANCE, OPCODE_SAMPLE, OPCODE_SAMPLE, NULL, convert_sample, "PROFILE",
	  "Profile" },
	{ GROUP_PERFORMANCE, 72, 74, survey_interval, convert_interval },
	{ GROUP_PERFORMANCE, OPCODE_MARK, OPCODE_MARK, NULL, convert_mark, NULL, "Mark" },
	END_OF_HOOKS,
};

const struct area samples_area = { hooks, begin, .finish = finish };
