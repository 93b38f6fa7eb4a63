/* tracerpt: traces to XML or CSV, with a summary and a report. */
#include <glib/gstdio.h>

#include "base/files.h"
#include "base/text.h"
#include "cli/compat/tools.h"
#include "cli/compat/words.h"
#include "cli/console.h"
#include "record/storage/rewriting.h"
#include "report/quality.h"
#include "report/tracerpt/tracerpt.h"

#define HELP                                                                                       \
	"tracerpt [-l] TRACE ... [-o [FILE]] [-of XML|CSV] [-summary [FILE]] [-report [FILE]]\n"   \
	"         [-f XML|HTML] [-import MANIFEST ...] [-rts] [-lr] [-y]\n"                        \
	"  With no output named, it writes dumpfile.xml and summary.txt.\n"

enum output {
	DUMP,
	SUMMARY,
	REPORT,
	OUTPUT_COUNT
};

static const char *const options[] = { "o",   "summary", "report", "l",	 "import", "of",     "f",
				       "rts", "lr",	 "y",	   "rt", "export", "config", NULL };

struct plan {
	GPtrArray *traces; /* this and the next end with NULL */
	GPtrArray *manifests;
	bool is_wanted[OUTPUT_COUNT];
	const char *paths[OUTPUT_COUNT];
	const char *dump_format; /* this and the next are NULL unless they were given */
	const char *report_format;
	bool has_raw_times;
};

static void take_all(struct words *words, GPtrArray *values)
{
	for (const char *value; (value = words_take_value(words));)
		g_ptr_array_add(values, (void *)value);
}

static struct error *read_format(struct words *words, const char *option, const char *other,
				 const char **format)
{
	TRY(words_need_value(words, option, format));
	if (text_equal_nocase(*format, "xml") || text_equal_nocase(*format, other))
		return NULL;
	return error_new(ERROR_USAGE, "-%s takes XML or %s, not '%.80s'%s", option, other, *format,
			 text_equal_nocase(*format, "evtx") ? "; Linux has no event logs" : "");
}

/* What cannot be decoded is always shown as bytes, and nothing ever asks, so -lr and -y are so
 * already. */
static struct error *read_option(struct plan *plan, struct words *words, const char *option)
{
	for (enum output output = 0; output < OUTPUT_COUNT; output++) {
		if (g_str_equal(option, options[output])) {
			plan->is_wanted[output] = true;
			plan->paths[output] = words_take_value(words);
		}
	}
	if (g_str_equal(option, "of"))
		return read_format(words, option, "CSV", &plan->dump_format);
	if (g_str_equal(option, "f"))
		return read_format(words, option, "HTML", &plan->report_format);
	if (g_str_equal(option, "rt"))
		return error_new(
			ERROR_USAGE,
			"there is no -rt; give the file of the session, which can be read as it grows");
	if (g_str_equal(option, "export") || g_str_equal(option, "config"))
		return error_new(ERROR_USAGE, "there is no -%s%s", option,
				 *option == 'e' ? ", since a trace carries its events' schemas"
						: "; give the options themselves");
	if (g_str_equal(option, "import"))
		take_all(words, plan->manifests);
	plan->has_raw_times |= g_str_equal(option, "rts");
	return NULL;
}

static struct error *read_plan(struct plan *plan, struct words *words)
{
	for (take_all(words, plan->traces); *words->next; take_all(words, plan->traces)) {
		const char *option;

		TRY(words_take_option(words, &option));
		TRY(read_option(plan, words, option));
	}
	if (!plan->traces->len)
		return error_new(ERROR_USAGE, "name a trace; `tracerpt -?` gives the usage");
	if (!plan->is_wanted[DUMP] && !plan->is_wanted[SUMMARY] && !plan->is_wanted[REPORT])
		plan->is_wanted[DUMP] = plan->is_wanted[SUMMARY] = true;
	plan->is_wanted[DUMP] |= !!plan->dump_format;
	plan->is_wanted[REPORT] |= !!plan->report_format;
	return NULL;
}

/* The merged file is gone once it is open. */
static struct error *open_traces(const GPtrArray *paths, struct model **model)
{
	g_autoptr(GError) failure = NULL;

	if (paths->len == 1)
		return model_open(paths->pdata[0], (struct import_needs){ TRACE_CHECK_ALL }, NULL,
				  model);
	g_autofree char *folder = g_dir_make_tmp("xlens-XXXXXX", &failure);

	if (!folder)
		return error_new(ERROR_FAILED, "%s", failure->message);
	g_autofree char *merged = g_build_filename(folder, "merged", NULL);
	struct error *error =
		rewriting_merge((const char *const *)paths->pdata, merged, NAMES_LEFT_MISSING,
				console_warn)
			?: model_open(merged, (struct import_needs){ TRACE_CHECK_AS_READ }, NULL,
				      model);

	g_unlink(merged);
	g_rmdir(folder);
	return error;
}

/* Without the option, the file's name says. */
static bool is_format(const char *given, const char *path, const char *format)
{
	const char *dot = path ? strrchr(path, '.') : NULL;

	return text_equal_nocase(given ?: dot ? dot + 1 : "", format);
}

struct destination {
	const char *label;
	const char *path;
	void (*write)(const struct tracerpt_request *request);
};

static struct destination destination_of(const struct plan *plan, enum output output)
{
	bool is_csv = is_format(plan->dump_format, plan->paths[DUMP], "csv");
	bool is_html = is_format(plan->report_format, plan->paths[REPORT], "html");
	struct destination usual[OUTPUT_COUNT] = {
		{ "DumpFile:", is_csv ? "dumpfile.csv" : "dumpfile.xml",
		  is_csv ? tracerpt_write_csv : tracerpt_write_xml },
		{ "Summary:", "summary.txt", tracerpt_write_summary },
		{ "Report:", is_html ? "workload.html" : "workload.xml",
		  is_html ? tracerpt_write_html_report : tracerpt_write_xml_report },
	};

	usual[output].path = plan->paths[output] ?: usual[output].path;
	return usual[output];
}

/* Before anything is written: no output may replace an input, or another output. */
static struct error *check_outputs(const struct plan *plan)
{
	g_autoptr(GPtrArray) taken = g_ptr_array_new();

	g_ptr_array_extend(taken, plan->traces, NULL, NULL);
	g_ptr_array_extend(taken, plan->manifests, NULL, NULL);
	for (enum output output = 0; output < OUTPUT_COUNT; output++) {
		const char *path = destination_of(plan, output).path;

		if (!plan->is_wanted[output] || g_str_equal(path, "-") ||
		    g_str_equal(path, "/dev/null"))
			continue;
		for (unsigned i = 0; i < taken->len; i++)
			if (g_str_equal(path, taken->pdata[i]) ||
			    file_is_same(path, taken->pdata[i]))
				return error_new(ERROR_USAGE, "%s is %s; name another file for -%s",
						 path,
						 i < plan->traces->len + plan->manifests->len
							 ? "an input"
							 : "another output",
						 options[output]);
		g_ptr_array_add(taken, (void *)path);
	}
	return NULL;
}

static struct error *write_output(struct tracerpt_request *request, struct destination destination,
				  FILE *notes)
{
	TRY(console_open_output(destination.path, *request->paths, &request->out));
	destination.write(request);
	text_write_line(notes, "%-20s%s", destination.label, destination.path);
	return console_close_output(request->out);
}

/* Standard output, unless an output goes there. */
static FILE *stream_for_notes(const struct plan *plan)
{
	for (enum output output = 0; output < OUTPUT_COUNT; output++)
		if (g_strcmp0(plan->paths[output], "-") == 0)
			return stderr;
	return stdout;
}

static struct error *run(char **arguments)
{
	g_autoptr(GPtrArray) traces = g_ptr_array_new_null_terminated(1, NULL, true);
	g_autoptr(GPtrArray) manifests = g_ptr_array_new_null_terminated(1, NULL, true);
	struct plan plan = { traces, manifests };
	AUTO(model) *model = NULL;

	TRY(read_plan(&plan, &(struct words){ arguments, options }));
	TRY(check_outputs(&plan));
	TRY(open_traces(traces, &model));
	TRY(model_add_manifests(model, (char *const *)manifests->pdata));
	struct tracerpt_request request = { model, (const char *const *)traces->pdata,
					    plan.has_raw_times };

	for (enum output output = 0; output < OUTPUT_COUNT; output++)
		if (plan.is_wanted[output])
			TRY(write_output(&request, destination_of(&plan, output),
					 stream_for_notes(&plan)));
	AUTO(rows) *events = query_range(model, &events_table, ALL_TIME);

	quality_warn(&(struct report_request){ model, .warn = console_warn }, events);
	fputs("The command completed successfully.\n", stream_for_notes(&plan));
	return NULL;
}

int tracerpt_main(char **arguments)
{
	return words_want_help(arguments) ? fputs(HELP, stdout) < 0 : console_fail(run(arguments));
}
