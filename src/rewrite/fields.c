#include "rewrite/fields.h"

#include <glib.h>

struct task_fields task_fields_of(enum event_kind kind)
{
	struct task_fields found = { 0 };

	for (unsigned i = event_field_count(kind); i-- > 1;) {
		const char *name = event_schemas[kind].fields[i].name;

		if (g_str_equal(name, "tid") || g_str_equal(name, "pid")) {
			found.subject = i;
			found.is_of_process = g_str_equal(name, "pid");
		}
		if (g_str_has_suffix(name, "tid") || g_str_has_suffix(name, "pid") ||
		    g_str_equal(name, "subject"))
			found.all |= 1U << i;
		if (g_str_equal(name, "cpu"))
			found.cpu = i;
		if (event_schemas[kind].fields[i].type == FIELD_STACK)
			found.stack = i;
	}
	return found;
}
