#include "record/sources/io/counters.h"

#include "base/files.h"

#define PEAK_WORKING_SET "peak_working_set_bytes"
#define SOFT_FAULTS "soft_faults"
#define HARD_FAULTS "hard_faults"

enum {
	KB = 1024,
	/* The places of fields in a stat file, counted from the one after the name. */
	STAT_SOFT_FAULTS = 7,
	STAT_HARD_FAULTS = 9,
	STAT_START = 19,
};

static const struct counter {
	const char *name;
	unsigned flags;
	const char *label; /* in meminfo or in a status file; or NULL for a field of a stat file */
	int64_t unit_or_place;
} counters[] = {
	{ "free_bytes", FLAG_MEMINFO, "\nMemFree:", KB },
	{ "available_bytes", FLAG_MEMINFO, "\nMemAvailable:", KB },
	{ "cached_bytes", FLAG_MEMINFO, "\nCached:", KB },
	{ "dirty_bytes", FLAG_MEMINFO, "\nDirty:", KB },
	{ "writeback_bytes", FLAG_MEMINFO, "\nWriteback:", KB },
	{ "anonymous_bytes", FLAG_MEMINFO, "\nAnonPages:", KB },
	{ "slab_bytes", FLAG_MEMINFO, "\nSlab:", KB },
	{ "committed_bytes", FLAG_MEMINFO, "\nCommitted_AS:", KB },
	{ "swap_free_bytes", FLAG_MEMINFO, "\nSwapFree:", KB },
	{ "working_set_bytes", FLAG_MEMINFO_WS | FLAG_PERF_COUNTER, "\nVmRSS:", KB },
	{ "private_working_set_bytes", FLAG_MEMINFO_WS, "\nRssAnon:", KB },
	{ "swapped_bytes", FLAG_MEMINFO_WS | FLAG_PERF_COUNTER, "\nVmSwap:", KB },
	{ PEAK_WORKING_SET, FLAG_PERF_COUNTER, "\nVmHWM:", KB },
	{ "virtual_bytes", FLAG_PERF_COUNTER, "\nVmSize:", KB },
	{ "peak_virtual_bytes", FLAG_PERF_COUNTER, "\nVmPeak:", KB },
	{ "threads", FLAG_PERF_COUNTER, "\nThreads:", 1 },
	{ SOFT_FAULTS, FLAG_PERF_COUNTER, NULL, STAT_SOFT_FAULTS },
	{ HARD_FAULTS, FLAG_PERF_COUNTER, NULL, STAT_HARD_FAULTS },
};

/* Of the machine or of one process. */
struct readings {
	int64_t start; /* tells a new process from the last with its pid */
	int64_t values[G_N_ELEMENTS(counters)];
};

struct counter_source {
	struct trace_writer *writer;
	const struct processes *processes;
	unsigned flags;
	GHashTable *readings; /* by pid, and 0 for the machine */
};

static GHashTable *new_readings(void)
{
	return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

struct counter_source *counter_source_new(struct trace_writer *writer,
					  const struct processes *processes, unsigned flags)
{
	struct counter_source *source = g_new(struct counter_source, 1);

	*source = (struct counter_source){ writer, processes, flags, new_readings() };
	return source;
}

void counter_source_free(struct counter_source *source)
{
	g_hash_table_unref(source->readings);
	g_free(source);
}

static void write_value(struct counter_source *source, int64_t time_ns, uint32_t pid,
			const char *name, int64_t value)
{
	trace_write(
		source->writer, EVENT_COUNTER, time_ns, [COUNTER_PID] = pid,
		[COUNTER_NAME] = trace_write_word(source->writer, name), [COUNTER_VALUE] = value);
}

/* This and the next give -1 for what is not there, as a zombie's memory is not. */
static int64_t stat_field(const char *stat, int64_t place)
{
	const char *at = stat ? strrchr(stat, ')') : NULL;

	for (int64_t i = 0; at && i <= place; i++)
		at = strchr(at + 1, ' ');
	return at ? g_ascii_strtoll(at, NULL, 10) : -1;
}

static int64_t labelled_value(const char *text, const struct counter *counter)
{
	const char *at = text ? strstr(text, counter->label) : NULL;

	return at ? g_ascii_strtoll(at + strlen(counter->label), NULL, 10) * counter->unit_or_place
		  : -1;
}

static struct readings *read_counters(struct counter_source *source, uint32_t pid, unsigned flags,
				      int64_t now_ns)
{
	g_autofree char *text =
		pid ? file_read_text("/proc/%u/status", pid) : file_read_text("/proc/meminfo");
	g_autofree char *stat = pid ? file_read_text("/proc/%u/stat", pid) : NULL;
	const struct readings *last = g_hash_table_lookup(source->readings, GUINT_TO_POINTER(pid));
	struct readings *readings = g_new(struct readings, 1);

	readings->start = stat_field(stat, STAT_START);
	for (size_t i = 0; i < G_N_ELEMENTS(counters); i++) {
		const struct counter *counter = &counters[i];
		int64_t value = !(counter->flags & flags) ? -1
				: counter->label	  ? labelled_value(text, counter)
						 : stat_field(stat, counter->unit_or_place);

		readings->values[i] = value;
		if (value >= 0 &&
		    (!last || last->start != readings->start || last->values[i] != value))
			write_value(source, now_ns, pid, counter->name, value);
	}
	return readings;
}

void counter_source_poll(struct counter_source *source, int64_t now_ns)
{
	unsigned process_flags = source->flags & (FLAG_MEMINFO_WS | FLAG_PERF_COUNTER);
	g_autoptr(GArray) pids = g_array_new(false, false, sizeof(uint32_t));
	GHashTable *readings = new_readings();

	if (source->flags & FLAG_MEMINFO)
		g_hash_table_insert(readings, NULL, read_counters(source, 0, FLAG_MEMINFO, now_ns));
	if (process_flags)
		processes_list_running(source->processes, pids);
	for (unsigned i = 0; i < pids->len; i++) {
		uint32_t pid = g_array_index(pids, uint32_t, i);

		g_hash_table_insert(readings, GUINT_TO_POINTER(pid),
				    read_counters(source, pid, process_flags, now_ns));
	}
	g_hash_table_unref(source->readings);
	source->readings = readings;
}

void counter_source_write_final(struct counter_source *source, const struct event_record *event)
{
	int64_t time_ns = (int64_t)event->time_ns;

	if (event->final_counts.peak_resident_pages)
		write_value(source, time_ns, event->pid, PEAK_WORKING_SET,
			    (int64_t)event->final_counts.peak_resident_pages * PAGE_BYTES);
	write_value(source, time_ns, event->pid, SOFT_FAULTS,
		    (int64_t)event->final_counts.soft_faults);
	write_value(source, time_ns, event->pid, HARD_FAULTS,
		    (int64_t)event->final_counts.hard_faults);
}
