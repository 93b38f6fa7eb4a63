#include "cli/provider_lists.h"

#include "base/files.h"
#include "base/text.h"
#include "manifest/installed.h"
#include "record/providers/area_file.h"
#include "record/providers/tracefs.h"
#include "symbols/usdt_notes.h"

void list_flags(FILE *out, const struct flag *table)
{
	for (const struct flag *flag = table; flag->name; flag++)
		if (flag->bit)
			fprintf(out, "  %-*s : %s\n", table == stackwalk_flags ? 20 : 15,
				flag->name, flag->description);
}

void list_groups(FILE *out)
{
	for (const struct flag_group *group = flag_groups; group->name; group++) {
		struct flag_set members = { 0 };

		error_free(flag_set_add_events(&members, group->members));
		g_autofree char *recorded = flags_format(kernel_flags, members.events);
		g_autofree char *left_out = members.left_out;

		fprintf(out, "  %-15s : %s", group->name, recorded);
		if (left_out)
			fprintf(out, " (left out: %s)", left_out);
		fputc('\n', out);
	}
}

void list_installed(FILE *out)
{
	AUTO(known_providers) *known = known_providers_new();
	const GPtrArray *schemas = known_providers_list(known);

	for (unsigned i = 0; i < schemas->len; i++) {
		const struct schema *schema = schemas->pdata[i];

		text_write_line(out, "  %-36s : %s, %u event%s", schema->name,
				guid_format(schema->guid).text, schema->events->len,
				schema->events->len == 1 ? "" : "s");
	}
}

void list_registered(FILE *out)
{
	g_autoptr(GArray) found = area_list_registered(0);

	for (unsigned i = 0; i < found->len; i++) {
		const struct provider_identity *each =
			&g_array_index(found, struct provider_identity, i);
		g_autofree char *program = file_read_text("/proc/%u/comm", each->pid);

		text_write_line(out, "  %-36s : %s, in %s (%u)", each->name,
				guid_format(each->guid).text, program ?: "", each->pid);
	}
}

void list_tracepoints(FILE *out)
{
	g_autoptr(GPtrArray) systems = tracefs_list(NULL);

	for (unsigned i = 0; i < systems->len; i++) {
		g_autoptr(GPtrArray) events = tracefs_list(systems->pdata[i]);

		for (unsigned j = 0; j < events->len; j++)
			fprintf(out, "  %s:%s\n", (char *)systems->pdata[i],
				(char *)events->pdata[j]);
	}
}

/* False if the file has none. */
static bool list_probes(FILE *out, const char *path, const struct elf_file *file)
{
	g_autoptr(GHashTable) listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GArray) probes = usdt_notes_read(file);

	for (unsigned i = 0; i < probes->len; i++) {
		const struct usdt_probe *probe = &g_array_index(probes, struct usdt_probe, i);
		char *name = g_strconcat(probe->provider, ":", probe->name, NULL);

		if (g_hash_table_add(listed, name))
			text_write_line(out, "  %-36s : %s", name, path);
	}
	return probes->len;
}

static void list_system_file(void *out, const char *path, const struct elf_file *file)
{
	list_probes(out, path, file);
}

struct error *list_usdt(FILE *out, const char *path)
{
	AUTO(elf_file) *file =
		path ? elf_file_open(file_open_regular(path), ELF_ACCESS_COPY) : NULL;

	if (path && !file)
		return error_new(ERROR_FAILED, "%s is no program or library that can be read",
				 path);
	if (!file)
		usdt_notes_search_system(list_system_file, out);
	else if (!list_probes(out, path, file))
		text_write_line(out, "%s has no USDT probes", path);
	return NULL;
}
