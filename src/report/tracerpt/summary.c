/* How many events there are of each type. */
#include <inttypes.h>

#include "base/text.h"
#include "report/description.h"
#include "report/quality.h"
#include "report/tracerpt/entries.h"
#include "report/tracerpt/tracerpt.h"

#define BY_TASK_FORMAT "%-32s %-24s %-18s %-8s %-38s"
#define BY_ID_FORMAT "%-32s %-8s %-8s %-38s"

struct tally {
	uint64_t count;
	char *by_task; /* this and the next are its rows, without the count */
	char *by_id;
};

struct summary {
	GHashTable *tallies; /* by type */
	uint64_t total;
};

static void free_tally(void *pointer)
{
	struct tally *tally = pointer;

	g_free(tally->by_task);
	g_free(tally->by_id);
	g_free(tally);
}

static void count_entry(void *context, const struct entry *entry)
{
	const struct event_type *type = entry->type;
	struct summary *summary = context;
	struct tally *tally = g_hash_table_lookup(summary->tallies, type);

	if (!tally) {
		g_autofree char *guid = g_strconcat("{", guid_format(type->guid).text, "}", NULL);
		g_autofree char *version = g_strdup_printf("%u", type->version);
		g_autofree char *id = g_strdup_printf("%u", type->id);

		tally = g_new(struct tally, 1);
		*tally = (struct tally){
			0,
			g_strdup_printf(BY_TASK_FORMAT, type->provider, entry_task(type),
					entry_opcode(type), version, guid),
			g_strdup_printf(BY_ID_FORMAT, type->provider, id, version, guid)
		};
		g_hash_table_insert(summary->tallies, (void *)type, tally);
	}
	tally->count++;
	summary->total++;
}

static gboolean write_row(void *row, void *count, void *out)
{
	g_autofree char *printable = text_printable(row);

	fprintf(out, "|%11zu   %s|\n", GPOINTER_TO_SIZE(count), printable);
	return false;
}

/* Takes `heading`. */
static void write_box(FILE *out, const struct summary *summary, char *heading, bool is_by_id)
{
	g_autofree char *title = heading;
	g_autofree char *rule = g_strnfill(strlen(title) + strlen("Event Count   "), '-');
	g_autoptr(GTree) counts = g_tree_new((GCompareFunc)strcmp);
	GHashTableIter each;
	struct tally *tally;

	for (g_hash_table_iter_init(&each, summary->tallies);
	     g_hash_table_iter_next(&each, NULL, (void **)&tally);) {
		char *row = is_by_id ? tally->by_id : tally->by_task;

		g_tree_insert(counts, row,
			      GSIZE_TO_POINTER(GPOINTER_TO_SIZE(g_tree_lookup(counts, row)) +
					       tally->count));
	}
	fprintf(out, "\n+%s+\n|Event Count   %s|\n+%s+\n", rule, title, rule);
	g_tree_foreach(counts, write_row, out);
	fprintf(out, "+%s+\n", rule);
}

void tracerpt_write_summary(const struct tracerpt_request *request)
{
	AUTO(description) *description = description_load(request->model);
	g_autoptr(GHashTable) tallies = g_hash_table_new_full(NULL, NULL, NULL, free_tally);
	const struct trace_summary *trace = trace_summary(request->model->trace);
	int64_t start_ns = description_number(description->session, "start_unix_ns");
	g_autofree char *start = time_format_utc(start_ns);
	g_autofree char *end = time_format_utc(sum_add(start_ns, trace->duration_ns));
	struct summary summary = { tallies };
	FILE *out = request->out;

	entries_list(request->model, count_entry, &summary);
	fputs("Files Processed:\n", out);
	for (const char *const *path = request->paths; *path; path++) {
		g_autofree char *printable = text_printable(*path);

		fprintf(out, "\t%s\n", printable);
	}
	fprintf(out,
		"Total Buffers Processed %" PRIu64 "\nTotal Events  Processed %" PRIu64
		"\nTotal Events  Lost      %" PRId64 "\nStart Time              %s\n"
		"End Time                %s\nElapsed Time            %" PRId64 " sec\n",
		trace->chunks, summary.total, quality_lost_events(request->model), start, end,
		trace->duration_ns / NS_PER_S);
	write_box(
		out, &summary,
		g_strdup_printf(BY_TASK_FORMAT, "Event Name", "Task", "Opcode", "Version", "Guid"),
		false);
	write_box(out, &summary,
		  g_strdup_printf(BY_ID_FORMAT, "Event Name", "Event ID", "Version", "Guid"), true);
}
