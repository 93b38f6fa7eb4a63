#include "import/etl/code/images.h"

#include "base/id_map.h"
#include "base/sorted.h"
#include "base/text.h"
#include "import/etl/code/stacks.h"
#include "import/etl/machine/paths.h"
#include "import/etl/machine/system.h"
#include "import/etl/machine/tasks.h"

enum {
	OPCODE_UNLOAD = 2,
	OPCODE_LOAD = 10,
	METHOD_BEGINS = 143,
	METHOD_ENDS = 144,
	METHOD_IS_JITTED = 0x8,
};

static const struct guid runtime = GUID(0xe13c0d23, 0xccbc, 0x4e12, 0x931bd9cc2eee27e4);
static const struct guid runtime_rundown = GUID(0xa669021c, 0xc450, 0x4609, 0xa0355af59af4df18);

struct images {
	GArray *lives; /* with a path as identity, and a PDB as detail */
	GArray *methods;
	struct id_map modules;
};

static void begin(struct import *import)
{
	import->images = g_new(struct images, 1);
	*import->images = (struct images){ lives_new(), lives_new() };
}

/* It leaves the payload at the path. */
static struct life read_image(struct etl_record *record)
{
	struct life image = { etl_read_pointer(record),
			      .evidence = evidence_of_opcode(record->opcode), record->time_ns };

	image.size = record->version ? etl_read_pointer(record) : cursor_le32(&record->payload);
	image.id = record->version ? cursor_le32(&record->payload) : record->pid;
	if (record->version >= 2)
		cursor_bytes(&record->payload, 7 * sizeof(uint32_t) + record->pointer_bytes);
	return image;
}

static void survey_image(struct import *import, struct etl_record *record)
{
	struct life image = read_image(record);

	image.identity = import_read_text(import, &record->payload);
	if (record->payload.failed)
		return;
	const char *name = text_windows_base_name(import_text(import, image.identity));

	g_array_append_val(import->images->lives, image);
	tasks_mention(import, image.id, ETL_NOBODY, record->time_ns);
	if (image.id && text_equal_nocase(strrchr(name, '.') ?: "", ".exe"))
		tasks_mention_program(import, image.id, string_pool_intern(import->texts, name),
				      record->time_ns);
}

/* A merge adds this and the next beside each image's record. A filter may have dropped that. */
static void survey_image_id(struct import *import, struct etl_record *record)
{
	struct life image = { etl_read_pointer(record), .evidence = EVIDENCE_MENTION,
			      record->time_ns };

	image.size = etl_read_pointer(record);
	image.id = cursor_le32(&record->payload);
	cursor_le32(&record->payload);
	image.name = import_read_text(import, &record->payload);
	if (!record->payload.failed)
		g_array_append_val(import->images->lives, image);
}

static void survey_pdb(struct import *import, struct etl_record *record)
{
	struct cursor *in = &record->payload;
	struct life image = { etl_read_pointer(record), cursor_le32(in), EVIDENCE_MENTION,
			      record->time_ns };
	struct guid guid = etl_read_guid(in);
	uint32_t age = cursor_le32(in);
	g_autofree char *id = guid_symbol_id(guid, age);
	g_autofree char *key =
		g_strconcat(text_windows_base_name(cursor_string(in)), "/", id, NULL);

	image.detail = string_pool_intern(import->texts, key);
	if (!in->failed)
		g_array_append_val(import->images->lives, image);
}

void images_survey_method(struct import *import, const struct etl_record *record,
			  const struct etl_descriptor *descriptor)
{
	bool is_rundown = guid_equal(descriptor->guid, runtime_rundown);
	struct cursor in = record->payload;

	if ((descriptor->id != METHOD_BEGINS && descriptor->id != METHOD_ENDS) ||
	    (!is_rundown && !guid_equal(descriptor->guid, runtime)))
		return;
	cursor_bytes(&in, 2 * sizeof(uint64_t));
	struct life method = { cursor_le64(&in), record->pid,
			       is_rundown			 ? EVIDENCE_RUNDOWN
			       : descriptor->id == METHOD_BEGINS ? EVIDENCE_START
								 : EVIDENCE_END,
			       record->time_ns };

	method.size = cursor_le32(&in);
	method.identity = cursor_le32(&in) ^ (uint32_t)method.size
						     << 8; /* its token; 0 if dynamic */
	if (!(cursor_le32(&in) & METHOD_IS_JITTED))
		return;
	method.name = import_keep_raw(import, &in, 2);
	g_array_append_val(import->images->methods, method);
}

static uint32_t write_module(struct import *import, const struct life *image, bool is_in_kernel)
{
	uint32_t text = image->identity ?: image->name;
	uint64_t key = (uint64_t)text << 32 | image->detail;
	uint32_t module = id_map_get(&import->images->modules, key, is_in_kernel);

	if (module)
		return module;
	g_autofree char *path = paths_for_people(import, import_text(import, text));

	module = trace_write_module(
		import->writer, is_in_kernel ? MODULE_WINDOWS_KERNEL : MODULE_WINDOWS,
		text_windows_base_name(path), path, import_text(import, image->detail));
	id_map_put(&import->images->modules, key, is_in_kernel, module);
	return module;
}

static void write_image(struct import *import, struct life *image)
{
	bool is_in_kernel = !image->id || image->address >= system_kernel_addresses(import);
	int64_t unload_ns = image->to_ns;

	life_confine(image, tasks_process_at(import, image->id, image->seen_ns));
	image->module = write_module(import, image, is_in_kernel);
	trace_write(
		import->writer, EVENT_IMAGE_LOAD,
		image->from_ns, [IMAGE_PID] = image->id, [IMAGE_START] = (int64_t)image->address,
		[IMAGE_SIZE] = (int64_t)image->size, [IMAGE_MODULE] = image->module);
	/* At one time, an unload is taken to be of the image before. */
	if (unload_ns != NEVER_ENDS)
		trace_write(import->writer, EVENT_IMAGE_UNLOAD, MAX(unload_ns, image->from_ns + 1),
			    [IMAGE_PID] = image->id, [IMAGE_START] = (int64_t)image->address);
}

static void prepare(struct import *import)
{
	lives_settle(import->images->lives, import_before_ns(import));
	lives_settle(import->images->methods, import_before_ns(import));
	FOR_EACH_IN(struct life, image, import->images->lives)
		if (image->size)
			write_image(import, image);
	FOR_EACH_IN(struct life, method, import->images->methods)
		life_confine(method, tasks_process_at(import, method->id, method->seen_ns));
}

static void convert_edge(struct import *import, struct etl_record *record)
{
	struct life image = read_image(record);

	etl_stack_write_edge(import, record,
			     record->opcode == OPCODE_UNLOAD ? IMAGE_UNLOADED : IMAGE_LOADED,
			     image.id, image.address);
}

uint32_t images_write_method_name(struct import *import, const struct life *method)
{
	struct cursor in = import_raw(import, method->name);
	g_autoptr(GString) name = g_string_new(NULL);

	text_append_utf16(name, etl_read_wide(&in));
	text_append_utf16(g_string_append_c(name, '.'), etl_read_wide(&in));
	return trace_write_string(import->writer, name->str);
}

const GArray *images_list(const struct import *import)
{
	return import->images->lives;
}

const GArray *images_list_methods(const struct import *import)
{
	return import->images->methods;
}

static void finish(struct import *import)
{
	g_array_unref(import->images->lives);
	g_array_unref(import->images->methods);
	id_map_clear(&import->images->modules);
	g_free(import->images);
}

static const struct hook hooks[] = {
	{ GROUP_PROCESS, OPCODE_LOAD, OPCODE_LOAD, survey_image, convert_edge, "LOADER",
	  "ImageLoad" },
	{ GROUP_IMAGE, OPCODE_LOAD, OPCODE_LOAD, survey_image, convert_edge, "LOADER",
	  "ImageLoad" },
	{ GROUP_IMAGE, OPCODE_UNLOAD, OPCODE_UNLOAD, survey_image, convert_edge, "LOADER",
	  "ImageUnload" },
	{ GROUP_IMAGE, 3, 4, survey_image, NULL, "LOADER" },
	{ GROUP_IMAGE, 33, 34 }, /* the kernel's base, and its page of hypercalls */
	{ GROUP_IMAGE_ID, 0, UINT8_MAX },
	{ GROUP_IMAGE_ID, 0, 0, survey_image_id },
	{ GROUP_IMAGE_ID, 36, 36, survey_pdb },
	END_OF_HOOKS,
};

const struct area images_area = { hooks, begin, prepare, finish };
