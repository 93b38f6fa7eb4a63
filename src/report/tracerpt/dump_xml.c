/* Every event, in the schema of Windows' event log. */
#include <inttypes.h>

#include "manifest/schema.h"
#include "report/formats/markup.h"
#include "report/tracerpt/entries.h"
#include "report/tracerpt/tracerpt.h"

enum {
	ERROR_NO_DESCRIPTION = 15003 /* ERROR_EVT_EVENT_TEMPLATE_NOT_FOUND */
};

struct dump {
	const struct tracerpt_request *request;
	const char *host;
};

static void write_time(const struct tracerpt_request *request, int64_t unix_ns)
{
	g_autofree char *second = time_format_utc(unix_ns - unix_ns % NS_PER_S);

	if (request->has_raw_times)
		fprintf(request->out, "\t\t<TimeCreated RawTime=\"%" PRId64 "\" />\n",
			time_for_windows(unix_ns));
	else
		fprintf(request->out, "\t\t<TimeCreated SystemTime=\"%.19s.%09" PRId64 "Z\" />\n",
			second, ABS(unix_ns % NS_PER_S));
}

static void write_system(const struct dump *dump, const struct entry *entry)
{
	const struct event_type *type = entry->type;
	FILE *out = dump->request->out;

	markup_write(out, "\t<System>\n\t\t<Provider Name=\"", type->provider, "\"");
	fprintf(out,
		" Guid=\"{%s}\" />\n\t\t<EventID>%u</EventID>\n\t\t<Version>%u</Version>\n"
		"\t\t<Level>%u</Level>\n\t\t<Task>%u</Task>\n\t\t<Opcode>%u</Opcode>\n"
		"\t\t<Keywords>0x%" PRIX64 "</Keywords>\n",
		guid_format(type->guid).text, type->id, type->version, type->level, type->task,
		type->opcode, type->keywords);
	write_time(dump->request, entry->unix_ns);
	fprintf(out, "\t\t<Correlation ActivityID=\"{%s}\"",
		guid_format(entry->payload.activity).text);
	if (!guid_is_zero(entry->payload.related_activity))
		fprintf(out, " RelatedActivityID=\"{%s}\"",
			guid_format(entry->payload.related_activity).text);
	fprintf(out,
		" />\n\t\t<Execution ProcessID=\"%u\" ThreadID=\"%u\" ProcessorID=\"%u\" KernelTime=\"0\""
		" UserTime=\"0\" />\n",
		entry->pid, entry->tid, entry->cpu);
	markup_write(out, "\t\t<Channel>", type->channel, "</Channel>\n");
	markup_write(out, "\t\t<Computer>", dump->host, "</Computer>\n\t</System>\n");
}

static void write_data(FILE *out, const struct entry *entry)
{
	if (entry->type->is_opaque) {
		fprintf(out,
			"\t<ProcessingErrorData>\n\t\t<ErrorCode>%d</ErrorCode>\n\t\t<DataItemName />\n",
			ERROR_NO_DESCRIPTION);
		markup_write(out, "\t\t<EventPayload>",
			     entry->value_count ? entry->values->text->str : "",
			     "</EventPayload>\n\t</ProcessingErrorData>\n");
		return;
	}
	fputs("\t<EventData>\n", out);
	for (size_t i = 0; i < entry->value_count; i++) {
		markup_write(out, "\t\t<Data Name=\"", entry->values[i].name, "\">");
		markup_write(out, "", entry->values[i].text->str, "</Data>\n");
	}
	fputs("\t</EventData>\n", out);
}

static void write_rendering(FILE *out, const struct entry *entry)
{
	const struct event_type *type = entry->type;
	const char *level = standard_name_of(NAME_OF_LEVEL, type->level);
	g_autofree char *title = event_type_title(type);
	const char *const parts[][2] = {
		{ "Level", *level ? level + strlen("win:") : "" },
		{ "Opcode", entry_opcode(type) },
		{ "Task", entry_task(type) },
		{ "Message", entry->message },
		{ "Channel", type->channel },
		{ "Provider", type->provider },
		{ "EventName", title },
	};

	fputs("\t<RenderingInfo Culture=\"en-US\">\n", out);
	for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
		if (!*parts[i][1])
			continue;
		fprintf(out, "\t\t<%s>", parts[i][0]);
		markup_write(out, "", parts[i][1], "");
		fprintf(out, "</%s>\n", parts[i][0]);
	}
	fputs("\t</RenderingInfo>\n", out);
}

static void write_entry(void *context, const struct entry *entry)
{
	const struct dump *dump = context;
	FILE *out = dump->request->out;

	fputs("<Event xmlns=\"http://schemas.microsoft.com/win/2004/08/events/event\">\n", out);
	write_system(dump, entry);
	write_data(out, entry);
	write_rendering(out, entry);
	if (!guid_is_zero(entry->type->class_guid))
		fprintf(out,
			"\t<ExtendedTracingInfo xmlns=\"http://schemas.microsoft.com/win/2004/08/events/trace\">\n"
			"\t\t<EventGuid>{%s}</EventGuid>\n\t</ExtendedTracingInfo>\n",
			guid_format(entry->type->class_guid).text);
	fputs("</Event>\n", out);
}

void tracerpt_write_xml(const struct tracerpt_request *request)
{
	fputs("<Events>\n", request->out);
	entries_list(request->model, write_entry,
		     &(struct dump){ request, model_described(request->model, EVENT_MACHINE,
							      MACHINE_HOST) });
	fputs("</Events>\n", request->out);
}
