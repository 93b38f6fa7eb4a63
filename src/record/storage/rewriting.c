#include "record/storage/rewriting.h"

#include "base/files.h"
#include "import/open.h"
#include "record/storage/output.h"
#include "rewrite/merge.h"

struct error *rewriting_check_output(const char *const *inputs, const char *output)
{
	if (!*output || g_str_equal(output, "-"))
		return error_new(ERROR_USAGE, "a trace needs a file; give its name");
	for (; *inputs; inputs++)
		if (file_is_same(*inputs, output))
			return error_new(
				ERROR_USAGE,
				"%s is one of the inputs; name another file for the output",
				output);
	return NULL;
}

void rewriting_assess_input(const struct trace *trace, const char *path, input_warning *warn)
{
	const struct trace_summary *summary = trace_summary(trace);
	g_autofree char *message =
		g_strdup_printf("%s is %s; what can be read of it is used", path,
				summary->damaged_chunks ? "damaged" : "incomplete");

	if (warn && (summary->damaged_chunks || !summary->is_complete))
		warn(message);
}

/* The inputs may be removed next, or be what it replaces. */
static struct error *commit_durably(struct output *output)
{
	fsync(output_fd(output));
	return output_commit(output);
}

struct error *rewriting_merge(const char *const *inputs, const char *path,
			      struct symbol_search *search, input_warning *warn)
{
	g_autoptr(GPtrArray) traces = NULL;
	AUTO(output) *output = NULL;

	TRY(import_open_all(inputs, (struct import_needs){ TRACE_CHECK_ALL }, &traces));
	for (unsigned i = 0; i < traces->len;) {
		const struct trace_summary *summary = trace_summary(traces->pdata[i]);

		rewriting_assess_input(traces->pdata[i], summary->path, warn);
		if (summary->events)
			i++;
		else
			g_ptr_array_remove_index(traces, i); /* it has no time either */
	}
	if (!traces->len)
		return error_new(ERROR_FAILED, "none of the traces has an event");
	TRY(output_create(path, false, &output));
	AUTO(trace_writer) *writer = trace_writer_new(output_fd(output));

	TRY(merge_traces(traces, search, writer));
	return commit_durably(output);
}

struct error *rewriting_cut(struct trace *trace, const struct cut_request *request,
			    const char *path)
{
	AUTO(output) *output = NULL;

	TRY(output_create(path, false, &output));
	AUTO(trace_writer) *writer = trace_writer_new(output_fd(output));

	TRY(cut_trace(trace, request, writer));
	return commit_durably(output);
}
