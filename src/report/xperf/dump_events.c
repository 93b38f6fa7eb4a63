/* The dump's rows of providers' events, which are named as Provider/Task/Opcode. */
#include <inttypes.h>

#include "base/text.h"
#include "report/xperf/dump.h"
#include "report/xperf/layout.h"
#include "tables/logged/logged.h"
#include "trace/logged/value_text.h"

/* An event that describes itself has its name as its task, as on Windows. */
static char *name_of(const struct event_type *type)
{
	bool has_own_name = !type->id && !*type->task_name;

	return g_strconcat(type->provider, "/", has_own_name ? type->name : type->task_name, "/",
			   *type->opcode_name ? type->opcode_name
					      : standard_name_of(NAME_OF_OPCODE, type->opcode),
			   NULL);
}

char *dump_event_name(const struct rows *rows, size_t row)
{
	g_autofree char *name =
		name_of(logged_type(rows->table->model, rows_number(rows, row, "fields"))->type);

	return text_printable(name);
}

void dump_event_headings(FILE *out, struct model *model)
{
	g_autoptr(GHashTable) written =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	const GArray *types = model_logged(model)->types;

	for (unsigned i = 0; i < types->len; i++) {
		const struct event_type *type = g_array_index(types, struct logged_type, i).type;
		g_autofree char *name = name_of(type);
		g_autoptr(GString) line = g_string_new(NULL);

		g_string_printf(line,
				"%23s, %10s,     " PROCESS_HEADING
				",   ThreadID, CPU, etw:ActivityId, "
				"etw:Related ActivityId, etw:UserSid, etw:SessionId",
				name, "TimeStamp");
		for (size_t j = 0; j < type->fields->len;
		     j += 1 + event_type_field(type, j)->member_count)
			g_string_append_printf(line, ", %s", event_type_field(type, j)->name);
		char *printable = text_printable(line->str);

		if (g_hash_table_add(written, printable))
			fprintf(out, "%s\n", printable);
	}
}

static void write_activity(FILE *out, const char *text)
{
	fprintf(out, *text ? ", {%s}" : ", %s", text);
}

void dump_event(struct dump *dump, const struct rows *rows, size_t row, enum edge edge)
{
	g_autoptr(GString) text = g_string_new(NULL);

	layout_process(dump->out, rows, row);
	fprintf(dump->out, ", %10" PRId64 ", %3" PRId64, rows_number(rows, row, "tid"),
		rows_number(rows, row, "cpu"));
	write_activity(dump->out, rows_text(rows, row, "activity_id"));
	write_activity(dump->out, rows_text(rows, row, "related_activity_id"));
	fputs(", , ", dump->out);
	struct values values = logged_values(rows->table->model, rows_number(rows, row, "fields"));

	FOR_EACH_VALUE(value, values)
		value_append_quoted(g_string_append(text, ", "), value);
	layout_text(dump->out, 0, text->str);
	dump_stack(dump, rows_number(rows, row, "stack_id"), rows_number(rows, row, "pid"),
		   rows_number(rows, row, "tid"));
}
