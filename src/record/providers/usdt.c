#include "record/providers/usdt.h"

#include <bpf/libbpf.h>
#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "base/encode.h"
#include "base/files.h"
#include "record/providers/detacher.h"
#include "record/providers/spec.h"
#include "record/providers/usdt_arguments.h"
#include "symbols/usdt_notes.h"

#define CUT_MARKER "\u2026"

enum {
	MOST_BREAKPOINTS = 8192,
	MOST_EARLY_BREAKPOINTS = 32, /* each is slow to take out, and most may never be hit */
	MOST_FILES = 1 << 16,
	EVERY_PROCESS = 0,
};

struct point {
	uint64_t offset;
	uint64_t semaphore;
	uint32_t shape;
};

struct layout {
	struct usdt_layout arguments;
	uint32_t type;
};

/* The probes that are set for one process. */
struct target {
	GHashTable *files; /* their arrays of points */
	GPtrArray *links;
};

struct usdt {
	struct sink *sink;
	bool is_machine_wide;
	GHashTable *files; /* arrays of struct point, by a text that tells one file from another */
	GHashTable *layouts; /* by shape */
	GHashTable *targets; /* by pid */
	unsigned breakpoint_count;
	GByteArray *payload;
};

struct usdt *usdt_new(struct sink *sink, bool is_machine_wide)
{
	struct usdt *usdt = g_new(struct usdt, 1);

	*usdt = (struct usdt){
		sink,
		is_machine_wide,
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
				      (GDestroyNotify)g_array_unref),
		g_hash_table_new_full(NULL, NULL, NULL, g_free),
		g_hash_table_new(NULL, NULL),
		.payload = g_byte_array_new(),
	};
	return usdt;
}

static gboolean drop_target(void *pid, void *value, void *context)
{
	g_autofree struct target *target = value;
	struct usdt *usdt = context;

	usdt->breakpoint_count -= target->links->len;
	for (unsigned i = 0; i < target->links->len; i++)
		detacher_add(target->links->pdata[i]);
	g_ptr_array_unref(target->links);
	g_hash_table_unref(target->files);
	return true;
}

void usdt_free(struct usdt *usdt)
{
	g_hash_table_foreach_remove(usdt->targets, drop_target, usdt);
	g_hash_table_unref(usdt->targets);
	g_hash_table_unref(usdt->layouts);
	g_hash_table_unref(usdt->files);
	g_byte_array_unref(usdt->payload);
	g_free(usdt);
}

void usdt_note_exit(struct usdt *usdt, uint32_t pid)
{
	void *target;

	if (g_hash_table_steal_extended(usdt->targets, GUINT_TO_POINTER(pid), NULL, &target))
		drop_target(NULL, target, usdt);
}

static struct error *add_point(struct usdt *usdt, const struct usdt_probe *probe, bool takes_stacks,
			       GArray *points)
{
	AUTO(event_type) *type =
		event_type_new(probe->provider, guid_of_name(probe->provider), probe->name);
	struct point point = { probe->offset, probe->semaphore };
	struct layout layout = { usdt_describe_arguments(probe, type) };

	layout.arguments.shape.takes_stack = takes_stacks;
	layout.type = sink_define(usdt->sink, type);
	TRY(probes_add_shape(usdt->sink->probes, &layout.arguments.shape, &point.shape));
	g_hash_table_insert(usdt->layouts, GUINT_TO_POINTER(point.shape),
			    g_memdup2(&layout, sizeof(layout)));
	g_array_append_val(points, point);
	if (layout.arguments.left_out)
		return error_new(
			ERROR_FAILED,
			"%s:%s is recorded without %u of its arguments, which are in global "
			"variables or vector registers",
			type->provider, type->name, layout.arguments.left_out);
	return NULL;
}

/* Not by its device, which on overlayfs depends on how it was opened. */
static const GArray *points_of(struct usdt *usdt, const struct elf_file *file)
{
	struct stat status = { 0 };

	fstat(elf_file_fd(file), &status);
	g_autofree char *key =
		g_strdup_printf("%ju %jd %s", (uintmax_t)status.st_ino, (intmax_t)status.st_size,
				elf_file_build_id(file) ?: "");
	GArray *points = g_hash_table_lookup(usdt->files, key);

	if (points)
		return points;
	g_autoptr(GArray) probes = usdt_notes_read(file);
	bool takes_stacks;

	points = g_array_new(false, false, sizeof(struct point));
	for (unsigned i = 0; i < probes->len; i++) {
		const struct usdt_probe *probe = &g_array_index(probes, struct usdt_probe, i);

		if (provider_specs_want_probe(usdt->sink->specs, PROVIDER_USDT, probe->provider,
					      probe->name, &takes_stacks))
			sink_note_trouble(usdt->sink, add_point(usdt, probe, takes_stacks, points));
	}
	if (!points->len && g_hash_table_size(usdt->files) > MOST_FILES) {
		g_array_unref(points);
		return NULL;
	}
	g_hash_table_insert(usdt->files, take(key), points);
	return points;
}

static struct target *target_of(struct usdt *usdt, uint32_t pid)
{
	struct target *target = g_hash_table_lookup(usdt->targets, GUINT_TO_POINTER(pid));

	if (!target) {
		target = g_new(struct target, 1);
		*target = (struct target){ g_hash_table_new(NULL, NULL), g_ptr_array_new() };
		g_hash_table_insert(usdt->targets, GUINT_TO_POINTER(pid), target);
	}
	return target;
}

static struct error *set_probes(struct usdt *usdt, uint32_t pid, const struct elf_file *file)
{
	const GArray *points = points_of(usdt, file);
	struct target *target = points && points->len ? target_of(usdt, pid) : NULL;

	if (!target || !g_hash_table_add(target->files, (void *)points))
		return NULL;
	g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", elf_file_fd(file));

	for (unsigned i = 0; i < points->len; i++) {
		const struct point *point = &g_array_index(points, struct point, i);
		LIBBPF_OPTS(bpf_uprobe_opts, options, .ref_ctr_offset = point->semaphore,
			    .bpf_cookie = point->shape);

		if (usdt->breakpoint_count == MOST_BREAKPOINTS)
			return error_new(ERROR_FAILED, "%d USDT probes are set, the limit",
					 MOST_BREAKPOINTS);
		struct bpf_link *link = bpf_program__attach_uprobe_opts(
			probes_shaped_program(usdt->sink->probes, true), pid ? (pid_t)pid : -1,
			path, point->offset, &options);

		if (!link) /* unless the process has gone */
			return errno == ESRCH ? NULL : error_from_errno("cannot set a USDT probe");
		g_ptr_array_add(target->links, link);
		usdt->breakpoint_count++;
	}
	return NULL;
}

static void meet_file(struct usdt *usdt, uint32_t pid, const struct elf_file *file,
		      const char *path)
{
	struct error *error = set_probes(usdt, usdt->is_machine_wide ? EVERY_PROCESS : pid, file);

	sink_note_trouble(usdt->sink, error_wrap(error, "%s", path));
}

struct preparation {
	struct usdt *usdt;
	uint32_t command;
};

static void prepare_file(void *context, const char *path, const struct elf_file *file)
{
	const struct preparation *preparation = context;
	struct usdt *usdt = preparation->usdt;

	points_of(usdt, file);
	if (usdt->breakpoint_count < MOST_EARLY_BREAKPOINTS &&
	    (usdt->is_machine_wide || (preparation->command && strstr(path, ".so"))))
		meet_file(usdt, preparation->command, file, path);
}

void usdt_prepare(struct usdt *usdt, const char *program, uint32_t command)
{
	AUTO(elf_file) *file =
		program ? elf_file_open(file_open_regular(program), ELF_ACCESS_COPY) : NULL;
	bool has_all = true;

	if (file)
		meet_file(usdt, command, file, program);
	for (unsigned i = 0; i < usdt->sink->specs->len; i++) {
		const struct provider_spec *spec = provider_spec_at(usdt->sink->specs, i);

		has_all &= spec->kind != PROVIDER_USDT || spec->is_found;
	}
	if (!has_all)
		usdt_notes_search_system(prepare_file, &(struct preparation){ usdt, command });
}

void usdt_note_code(struct usdt *usdt, uint32_t pid, const struct module *module)
{
	if (module->file && elf_file_fd(module->file) >= 0)
		meet_file(usdt, pid, module->file, module->path);
}

/* An address that is only guessed to be of text may as well be of a number that looks like a
 * letter. */
static bool looks_like_text(const char *text)
{
	for (const char *at = text; *at; at++)
		if (g_ascii_iscntrl(*at) && !g_ascii_isspace(*at))
			return false;
	return strlen(text) > 1 && g_utf8_validate(text, -1, NULL);
}

static void pack_text(GByteArray *out, const char *text, bool is_guessed)
{
	if (is_guessed && !looks_like_text(text))
		text = "";
	g_byte_array_append(out, (const uint8_t *)text, (unsigned)strlen(text));
	encode_string(out, strlen(text) == USDT_TEXT_BYTES - 1 ? CUT_MARKER : "");
}

void usdt_write(struct usdt *usdt, const struct event_record *event, struct cursor bytes,
		uint32_t stack)
{
	const struct layout *layout =
		g_hash_table_lookup(usdt->layouts, GUINT_TO_POINTER(event->probe.shape));
	const struct probe_shape *shape = &layout->arguments.shape;
	struct cursor numbers = cursor_slice(&bytes, offsetof(struct usdt_values, texts));
	GByteArray *payload = g_byte_array_set_size(usdt->payload, 0);

	for (unsigned i = 0; i < shape->count; i++) {
		unsigned size = layout->arguments.sizes[i];

		encode_le(payload, cursor_le64(&numbers), size);
		if (shape->arguments[i].has_text)
			pack_text(payload, cursor_string(&bytes), size);
	}
	sink_write(usdt->sink, event, stack, layout->type, payload);
}
