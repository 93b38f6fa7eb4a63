#include "record/providers/tracepoints.h"

#include <bpf/libbpf.h>
#include <event-parse.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <sys/syscall.h>

#include "base/encode.h"
#include "record/providers/detacher.h"
#include "record/providers/spec.h"
#include "record/providers/tracefs.h"

#define HIDDEN_NAME "(outside)"

struct tracepoint {
	struct tep_event *format;
	uint32_t type;
};

struct tracepoints {
	struct sink *sink;
	bool hides_outside;
	struct tep_handle *formats;
	GHashTable *by_shape;
	GByteArray *payload;
	GPtrArray *links;
};

/* For a system call, the kernel gives BPF programs the arguments and not the strings that follow.
 */
static bool is_given(const struct tep_format_field *field)
{
	return field && !((field->flags & TEP_FIELD_IS_DYNAMIC) &&
			  g_str_equal(field->event->system, "syscalls"));
}

#define FOR_EACH_FIELD(field, event)                                                               \
	for (struct tep_format_field *field = (event)->format.fields; is_given(field);             \
	     field = field->next)

static bool is_text(const struct tep_format_field *field)
{
	return (field->flags & TEP_FIELD_IS_ARRAY) && strstr(field->type, "char") &&
	       !strstr(field->type, "unsigned");
}

static int item_size(const struct tep_format_field *field)
{
	return field->flags & TEP_FIELD_IS_ARRAY ? (int)field->elementsize : field->size;
}

/* Neither text nor integers, so it is kept as bytes. */
static bool is_opaque(const struct tep_format_field *field)
{
	int size = item_size(field);

	return (field->flags & TEP_FIELD_IS_DYNAMIC) ||
	       (size != 1 && size != 2 && size != 4 && size != 8) ||
	       (size == 1 && field->size > 1) || field->size % size;
}

static bool is_task_id(const struct tep_format_field *field)
{
	return field->size == sizeof(uint32_t) && !(field->flags & TEP_FIELD_IS_ARRAY) &&
	       !g_str_equal(field->event->system,
			    "syscalls") && /* whose ids are the caller's own */
	       (strstr(field->type, "pid_t") || g_str_has_suffix(field->name, "pid") ||
		g_str_has_suffix(field->name, "tgid") || g_str_equal(field->name, "tid"));
}

static void describe_field(struct event_type *type, const struct tep_format_field *format)
{
	struct event_field *field = event_type_add_field(type, format->name, VALUE_BYTES);
	int size = item_size(format);

	if (is_text(format)) {
		field->type = VALUE_STRING;
	} else if (is_opaque(format)) {
		field->length.kind = EXTENT_PREFIXED;
	} else {
		field->type = (format->flags & TEP_FIELD_IS_POINTER) && size == 8 ? VALUE_POINTER
			      : g_str_equal(format->type, "bool") && size == 1
				      ? VALUE_BOOL8
				      : value_type_of_integer((unsigned)size,
							      format->flags & TEP_FIELD_IS_SIGNED);
		if (format->size != size)
			field->count =
				(struct extent){ EXTENT_FIXED, (uint32_t)(format->size / size) };
	}
}

static struct probe_shape shape_of(const struct tep_event *format)
{
	struct probe_shape shape = { 0 };

	FOR_EACH_FIELD(field, format) {
		shape.fixed_bytes = MAX(shape.fixed_bytes, (uint32_t)(field->offset + field->size));
		enum argument_kind kind = is_task_id(field) ? ARGUMENT_TASK_ID
					  : field->flags & TEP_FIELD_IS_RELATIVE
						  ? ARGUMENT_RELATIVE_DATA
						  : ARGUMENT_DATA;

		if ((is_task_id(field) || (field->flags & TEP_FIELD_IS_DYNAMIC)) &&
		    shape.count < MOST_PROBE_ARGUMENTS)
			shape.arguments[shape.count++] =
				(struct probe_argument){ field->offset, kind };
	}
	return shape;
}

/* The program runs on every CPU, whichever the event is opened for. */
static struct error *attach_program(struct tracepoints *tracepoints, uint64_t id, uint32_t shape)
{
	struct perf_event_attr attributes = { PERF_TYPE_TRACEPOINT, sizeof(attributes), id };
	AUTO_FD event = (int)syscall(SYS_perf_event_open, &attributes, -1, sched_getcpu(), -1,
				     PERF_FLAG_FD_CLOEXEC);
	LIBBPF_OPTS(bpf_perf_event_opts, options, .bpf_cookie = shape);
	struct bpf_link *link =
		event < 0 ? NULL
			  : bpf_program__attach_perf_event_opts(
				    probes_shaped_program(tracepoints->sink->probes, false), event,
				    &options);

	if (!link)
		return error_from_errno("the kernel refused to attach to it");
	take_fd(event); /* the link has it */
	g_ptr_array_add(tracepoints->links, link);
	return NULL;
}

static struct error *attach(struct tracepoints *tracepoints, const char *system, const char *name,
			    bool takes_stacks)
{
	g_autofree char *text = tracefs_read_format(system, name);
	AUTO(event_type) *type = event_type_new(system, guid_of_name(system), name);
	struct tracepoint point = { 0 };
	uint32_t number;

	if (text) /* it fails too if only the part for printing is beyond it */
		tep_parse_format(tracepoints->formats, &point.format, text, strlen(text), system);
	point.format = point.format ?: tep_find_event_by_name(tracepoints->formats, system, name);
	if (!point.format)
		return error_new(ERROR_FAILED, "cannot read its format");
	FOR_EACH_FIELD(field, point.format) {
		if (g_str_equal(field->type,
				"int")) { /* a call's argument comes as a whole register */
			field->size = sizeof(int);
			field->flags |= TEP_FIELD_IS_SIGNED;
		}
		describe_field(type, field);
	}
	struct probe_shape shape = shape_of(point.format);

	shape.takes_stack = takes_stacks;
	point.type = sink_define(tracepoints->sink, type);
	TRY(probes_add_shape(tracepoints->sink->probes, &shape, &number));
	g_hash_table_insert(tracepoints->by_shape, GUINT_TO_POINTER(number),
			    g_memdup2(&point, sizeof(point)));
	return attach_program(tracepoints, (uint64_t)point.format->id, number);
}

/* Of those that a pattern names, one that the kernel refuses is only a warning. */
static struct error *attach_system(struct tracepoints *tracepoints,
				   const struct provider_spec *spec, GHashTable *attached)
{
	g_autoptr(GPtrArray) names = tracefs_list(spec->name);
	struct sink *sink = tracepoints->sink;
	bool takes_stacks;

	for (unsigned i = 0; i < names->len; i++) {
		const char *name = names->pdata[i];

		if (!provider_specs_want_probe(sink->specs, PROVIDER_TRACEPOINT, spec->name, name,
					       &takes_stacks) ||
		    !g_hash_table_add(attached, g_strconcat(spec->name, ":", name, NULL)))
			continue;
		struct error *error =
			error_wrap(attach(tracepoints, spec->name, name, takes_stacks), "%s:%s",
				   spec->name, name);

		if (error && !strpbrk(spec->probe, "*?["))
			return error;
		sink_note_trouble(sink, error);
	}
	return NULL;
}

struct error *tracepoints_attach(struct sink *sink, bool hides_outside, struct tracepoints **out)
{
	AUTO(tracepoints) *tracepoints = g_new(struct tracepoints, 1);
	g_autoptr(GHashTable) attached =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	*tracepoints = (struct tracepoints){ sink,
					     hides_outside,
					     tep_alloc(),
					     g_hash_table_new_full(NULL, NULL, NULL, g_free),
					     g_byte_array_new(),
					     g_ptr_array_new() };
	tep_set_loglevel(TEP_LOG_NONE);
	tep_set_long_size(tracepoints->formats, sizeof(long));
	for (unsigned i = 0; i < sink->specs->len; i++)
		if (provider_spec_at(sink->specs, i)->kind == PROVIDER_TRACEPOINT)
			TRY(attach_system(tracepoints, provider_spec_at(sink->specs, i), attached));
	*out = take(tracepoints);
	return NULL;
}

void tracepoints_free(struct tracepoints *tracepoints)
{
	for (unsigned i = 0; i < tracepoints->links->len; i++)
		detacher_add(tracepoints->links->pdata[i]);
	g_ptr_array_unref(tracepoints->links);
	g_byte_array_unref(tracepoints->payload);
	g_hash_table_unref(tracepoints->by_shape);
	tep_free(tracepoints->formats);
	g_free(tracepoints);
}

static struct cursor bytes_of(struct cursor record, const struct tep_format_field *field)
{
	struct cursor in = record;

	cursor_bytes(&in, (uint64_t)field->offset);
	if (!(field->flags & TEP_FIELD_IS_DYNAMIC))
		return cursor_slice(&in, (uint64_t)field->size);
	uint32_t place = cursor_le32(&in); /* a size, and an offset */

	in = field->flags & TEP_FIELD_IS_RELATIVE ? in : record;
	cursor_bytes(&in, place & 0xffff);
	return cursor_slice(&in, place >> 16);
}

static uint32_t visible_id(const struct tracepoints *tracepoints, struct cursor record,
			   const struct tep_format_field *field)
{
	struct cursor in = bytes_of(record, field);
	uint32_t id = cursor_le32(&in);

	return (int32_t)id > 0 ? thread_ids_of_kernels(tracepoints->sink->thread_ids, id) : id;
}

/* The name next_comm goes with next_pid. One without an id of its own goes with all of them. */
static bool is_hidden_name(const struct tracepoints *tracepoints, struct cursor record,
			   const struct tep_format_field *name)
{
	bool has_outsider = false;

	if (!g_str_has_suffix(name->name, "comm"))
		return false;
	size_t stem = strlen(name->name) - strlen("comm");

	FOR_EACH_FIELD(id, name->event) {
		bool is_outside =
			is_task_id(id) && visible_id(tracepoints, record, id) == OUTSIDE_ID;

		if (strncmp(id->name, name->name, stem) == 0 && g_str_equal(id->name + stem, "pid"))
			return is_outside;
		has_outsider |= is_outside;
	}
	return has_outsider;
}

static void pack_field(struct tracepoints *tracepoints, struct cursor record,
		       const struct tep_format_field *field)
{
	struct cursor in = bytes_of(record, field);
	GByteArray *out = tracepoints->payload;
	size_t size = cursor_left(&in);

	if (tracepoints->hides_outside && is_task_id(field)) {
		encode_le(out, visible_id(tracepoints, record, field), sizeof(uint32_t));
	} else if (tracepoints->hides_outside && is_text(field) &&
		   is_hidden_name(tracepoints, record, field)) {
		encode_string(out, HIDDEN_NAME);
	} else if (is_text(field)) {
		g_byte_array_append(out, in.at,
				    size ? (unsigned)strnlen((const char *)in.at, size) : 0);
		encode_le(out, 0, 1);
	} else {
		encode_le(out, size, is_opaque(field) ? sizeof(uint16_t) : 0);
		g_byte_array_append(out, in.at, (unsigned)size);
	}
}

void tracepoints_write(struct tracepoints *tracepoints, const struct event_record *event,
		       struct cursor bytes, uint32_t stack)
{
	const struct tracepoint *point =
		g_hash_table_lookup(tracepoints->by_shape, GUINT_TO_POINTER(event->probe.shape));
	GByteArray *payload = g_byte_array_set_size(tracepoints->payload, 0);

	FOR_EACH_FIELD(field, point->format)
		pack_field(tracepoints, bytes, field);
	sink_write(tracepoints->sink, event, stack, point->type, payload);
}
