/* Every event on a line, padded with spaces, and with its values trailing. */
#include <inttypes.h>

#include "report/formats/sheet.h"
#include "report/tracerpt/entries.h"
#include "report/tracerpt/tracerpt.h"

#define PLAIN_LETTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-./ "

/* A reader honours quotes only at a field's very start, so what needs them is not padded. */
static void append_name(GString *line, int width, const char *name)
{
	if (!*name || (g_ascii_isalnum(*name) && !name[strspn(name, PLAIN_LETTERS)]))
		g_string_append_printf(line, "%*s", width, name);
	else
		csv_append_text(line, name, true);
}

static void write_entry(void *out, const struct entry *entry)
{
	const struct event_type *type = entry->type;
	g_autoptr(GString) line = g_string_new(NULL);
	bool is_related = !guid_is_zero(entry->payload.related_activity);

	/* A manifest's events go by their provider's name, and so do those that have none. */
	append_name(line, 12, type->id || !*entry_task(type) ? type->provider : entry_task(type));
	append_name(g_string_append_c(line, ','), 11, entry_opcode(type));
	g_string_append_printf(line,
			       ", %10u, %10u, %10u, %10u, %10u, %10u, 0x%016" PRIX64
			       ", 0x%08X, 0x%08X, %20u, %12s, %20s,"
			       " {%s}, %s%36s%s, %20" PRId64 ", %10u, %10u",
			       type->id, type->version, 0, type->level, type->opcode, type->task,
			       type->keywords, entry->pid, entry->tid, entry->cpu, "", "",
			       guid_format(entry->payload.activity).text, is_related ? "{" : " ",
			       is_related ? guid_format(entry->payload.related_activity).text : "",
			       is_related ? "}" : " ", time_for_windows(entry->unix_ns), 0, 0);
	for (size_t i = 0; i < entry->value_count; i++) {
		if (entry->values[i].is_text)
			csv_append_text(g_string_append_c(line, ','), entry->values[i].text->str,
					true);
		else
			g_string_append_printf(line, ", %8s", entry->values[i].text->str);
	}
	fprintf(out, "%s\n", line->str);
}

void tracerpt_write_csv(const struct tracerpt_request *request)
{
	fprintf(request->out,
		"%12s, %10s, %10s, %10s, %10s, %10s, %10s, %10s, %18s, %10s, %10s, %20s, %12s, %20s, %38s,"
		" %38s, %20s, %10s, %10s, %s\n",
		"Event Name", "Type", "Event ID", "Version", "Channel", "Level", "Opcode", "Task",
		"Keyword", "PID", "TID", "Processor Number", "Instance ID", "Parent Instance ID",
		"Activity ID", "Related Activity ID", "Clock-Time", "Kernel(ms)", "User(ms)",
		"User Data");
	entries_list(request->model, write_entry, request->out);
}
