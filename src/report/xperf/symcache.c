/* The identities of a trace's images. With -build, their symbols are fetched and nothing more. */
#include <inttypes.h>

#include "base/text.h"
#include "query/group.h"
#include "report/xperf/actions.h"
#include "report/xperf/layout.h"
#include "tables/code.h"

enum {
	GUID_DIGITS = 32
};

/* Empty if the trace has no identity for it. */
static char *describe_record(const struct model *model, const struct code_module *module)
{
	const char *build_id = model_text(model, module->build_id);
	const char *id = text_base_name(build_id);
	guint64 age;

	if (!module_kind_is_windows(module->kind))
		return g_strconcat(*build_id ? "[ELF] BuildId: " : "", build_id, NULL);
	if (id == build_id || strlen(id) <= GUID_DIGITS ||
	    !g_ascii_string_to_unsigned(id + GUID_DIGITS, 16, 0, UINT32_MAX, &age, NULL))
		return g_strdup("");
	g_autofree char *guid = g_ascii_strdown(id, GUID_DIGITS);

	return g_strdup_printf(
		"[RSDS] PdbSig: {%.8s-%.4s-%.4s-%.4s-%s}; Age: %" PRIu64 "; Pdb: %.*s", guid,
		guid + 8, guid + 12, guid + 16, guid + 20, age, (int)(id - 1 - build_id), build_id);
}

static void write_image(const struct action_request *request, uint64_t shown,
			const struct code_module *module, int64_t size)
{
	g_autofree char *record = describe_record(request->model, module);

	if (!(shown & SWITCH_IMAGE_ID) && !*record)
		return;
	if (shown & SWITCH_IMAGE_ID) {
		/* A trace keeps no link time. */
		fprintf(request->out, "   0x00000000, 0x%08" PRIx64 ", ", (uint64_t)size);
		layout_quoted(request->out, model_text(request->model, module->name));
	}
	if (shown & SWITCH_DEBUG_ID) {
		fputs(shown & SWITCH_IMAGE_ID ? ", " : "", request->out);
		layout_quoted(request->out, record);
	}
	fputc('\n', request->out);
}

void action_symcache(const struct action_request *request)
{
	const struct code *code = model_code(request->model);
	uint64_t shown = request->switches ?: SWITCH_IMAGE_ID | SWITCH_DEBUG_ID;

	if (shown == SWITCH_BUILD)
		return;
	AUTO(rows) *images = query_range(request->model, &images_table, ALL_TIME);
	AUTO(rows) *sizes = rows_group_by(images, "module", "module_id", "size");
	g_autofree bool *is_written = g_new0(bool, code->modules->len);

	rows_sort_by(sizes, table_column(sizes->table, "module"));
	fprintf(request->out, "%s%s%s\n",
		shown & SWITCH_IMAGE_ID ? "TimeDateStamp,  ImageSize, OrigFileName" : "",
		(shown & SWITCH_IMAGE_ID) && (shown & SWITCH_DEBUG_ID) ? ", " : "",
		shown & SWITCH_DEBUG_ID ? "CodeView Record" : "");
	for (size_t row = 0; row < sizes->count; row++) {
		int64_t id = rows_number(sizes, row, "module_id");

		if (!is_written[id])
			write_image(request, shown, code_module(code, id),
				    rows_number(sizes, row, "size"));
		is_written[id] = true;
	}
}
