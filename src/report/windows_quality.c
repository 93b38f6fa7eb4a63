#include "report/windows_quality.h"

#include "base/sorted.h"
#include "report/quality.h"
#include "tables/symbols.h"

void windows_quality_of_file(struct table *quality)
{
	const struct trace_source *source = &trace_summary(quality->model->trace)->source;

	quality_add_count(quality, "lost_buffers", (int64_t)source->lost_buffers,
			  "Buffers that Windows lost", WINDOWS_LOSS_REMEDY);
	quality_add_count(quality, "short_records", (int64_t)source->short_records,
			  "Kernel records too short for their kind", "They are left out.");
	if (source->is_overwritten)
		quality_add(
			quality, "overwritten", 1, false,
			"The file is circular, and its oldest events were overwritten.",
			"Times still count from the session's start, so give a --range for true shares of CPUs.");
}

void windows_quality_of_names(struct table *quality)
{
	const struct code *code = model_code(quality->model);
	uint32_t module = 0;
	unsigned count = 0;

	FOR_EACH_IN(const struct code_frame, frame, code->frames) {
		if (frame->has_name ||
		    !module_kind_is_windows(code_module(code, frame->module)->kind))
			continue;
		module = module ?: frame->module;
		count++;
	}
	g_autofree char *message =
		g_strdup_printf("Addresses without names: %u of %u.", count, code->frames->len - 1);

	if (count)
		quality_add(quality, "unnamed_addresses", count, false, message,
			    symbols_remedy(quality->model, module));
}

char *windows_explain_cuts(const struct model *model, enum stack_root root, int64_t module)
{
	if (root == STACK_CUT_LIMIT)
		return g_strdup("Most cut ones are beyond Windows' limit of 192 frames.");
	if (root != STACK_CUT_NO_RULE)
		return g_strdup("Most cut ones are stack keys that the trace never defines.");
	if (!module && !trace_summary(model->trace)->rows[EVENT_IMAGE_LOAD])
		return g_strdup("The trace has no images; merge it with the kernel's session.");
	return g_strdup_printf(
		"Most cut ones stop in %s. Windows cannot walk 32-bit code without frame pointers, or JIT code without unwind data.",
		model_text(model, code_module(model->code, module)->name));
}
