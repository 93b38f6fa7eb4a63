#include "record/processes/jit_code.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/id_map.h"
#include "base/text.h"
#include "base/units.h"
#include "record/processes/procfs.h"
#include "symbols/jit_symbols.h"

#define LOOK_FOR_MAP_EVERY_NS (50 * NS_PER_MS)
#define FILE_TIME_SLACK_NS (20 * NS_PER_MS) /* files and /proc both keep coarse times */

enum {
	READS_PER_SAMPLE = 4,
	READS_TO_CATCH_UP = 64
};

struct unnamed_frame {
	uint64_t address;
	uint32_t id;
};

struct jit_code {
	struct trace_writer *writer;
	struct process_origin origin;
	uid_t owner; /* its user now, which a server changes after it starts */
	uint32_t module;
	int root;
	int map;
	int dump;
	int64_t read_ns;
	int64_t looked_for_map_ns;
	struct jit_symbols *symbols;
	struct id_map frames; /* by address and by the serial of the function there */
	GArray *unnamed;
};

struct jit_code *jit_code_new(struct trace_writer *writer, uint32_t pid, uint32_t tid,
			      const struct process_origin *origin)
{
	struct jit_code *code = g_new(struct jit_code, 1);
	g_autofree char *folder = g_strdup_printf("/proc/%u", tid);
	struct stat status;

	*code = (struct jit_code){
		.writer = writer,
		.origin = *origin,
		.owner = stat(folder, &status) == 0 ? status.st_uid : origin->uid,
		.root = procfs_open_root(tid),
		.map = -1,
		.dump = -1,
		.symbols = jit_symbols_new(),
		.unnamed = g_array_new(false, false, sizeof(struct unnamed_frame)),
	};
	/* If it has ended already and was in no container, its /tmp was most likely ours. */
	if (code->root < 0 && origin->inner_pid == pid)
		code->root = procfs_open_root((uint32_t)getpid());
	return code;
}

void jit_code_free(struct jit_code *code)
{
	fd_close(&code->root);
	fd_close(&code->map);
	fd_close(&code->dump);
	jit_symbols_free(code->symbols);
	id_map_clear(&code->frames);
	g_array_unref(code->unnamed);
	g_free(code);
}

bool jit_code_is_dump(const char *path)
{
	return g_str_has_prefix(text_base_name(path), "jit-") && g_str_has_suffix(path, ".dump");
}

void jit_code_set_dump(struct jit_code *code, int fd)
{
	if (code->dump < 0)
		code->dump = fd;
	else
		fd_close(&fd);
}

/* /tmp is open to all, so the map must be no link, not another user's, and not an older one. */
static void look_for_map(struct jit_code *code)
{
	g_autofree char *path = g_strdup_printf("/tmp/perf-%u.map", code->origin.inner_pid);
	AUTO_FD fd = file_open_in_root(code->root, path, O_NOFOLLOW);
	struct stat status;

	if (fd < 0 || fstat(fd, &status) < 0 ||
	    (status.st_uid != code->owner && status.st_uid != code->origin.uid))
		return;
	if (clock_file_time_ns(status.st_mtim) >= code->origin.start_ns - FILE_TIME_SLACK_NS) {
		fd_close(&code->map);
		code->map = take_fd(fd);
	}
}

static void read_names(struct jit_code *code, int64_t time_ns, int most_reads)
{
	uint64_t monotonic_ns = (uint64_t)(time_ns - clock_convert_ns(CLOCK_MONOTONIC, 0));

	code->read_ns = time_ns;
	/* Again and again, since a map can be replaced. */
	if (code->dump < 0 && time_ns - code->looked_for_map_ns >= LOOK_FOR_MAP_EVERY_NS) {
		code->looked_for_map_ns = time_ns;
		look_for_map(code);
	}
	/* A dump says when each function came, so it is preferred to a map. */
	for (int i = 0; i < most_reads; i++)
		if (!(code->dump >= 0
			      ? jit_symbols_read_dump(code->symbols, code->dump, monotonic_ns)
			      : jit_symbols_read_map(code->symbols, code->map)))
			break;
}

static void write_name(struct jit_code *code, uint32_t frame, const struct jit_function *function)
{
	trace_write(code->writer, EVENT_SYMBOL, [SYMBOL_FRAME] = frame,
		    [SYMBOL_FUNCTION] = trace_write_string(code->writer, function->name));
}

uint32_t jit_code_frame(struct jit_code *code, uint64_t address, bool is_return, int64_t time_ns)
{
	if (time_ns != code->read_ns)
		read_names(code, time_ns, READS_PER_SAMPLE);
	const struct jit_function *function = jit_symbols_find(code->symbols, address - is_return);
	uint64_t key = address << 1 | is_return;
	uint32_t serial = function ? function->serial : 0;
	uint32_t frame = id_map_get(&code->frames, key, serial);

	if (frame)
		return frame;
	if (!code->module)
		code->module =
			trace_write_module(code->writer, MODULE_JIT, JIT_MODULE_NAME, NULL, NULL);
	frame = trace_write_frame(code->writer, code->module, address,
				  is_return ? FRAME_TRAIT_RETURN : 0);
	id_map_cache(&code->frames, key, serial, frame);
	if (function)
		write_name(code, frame, function);
	else
		g_array_append_vals(code->unnamed,
				    &(struct unnamed_frame){ address - is_return, frame }, 1);
	return frame;
}

void jit_code_catch_up(struct jit_code *code, int64_t time_ns)
{
	if (!code->unnamed->len)
		return;
	code->looked_for_map_ns = 0;
	read_names(code, time_ns, READS_TO_CATCH_UP);
	for (unsigned i = code->map >= 0 || code->dump >= 0 ? code->unnamed->len : 0; i-- > 0;) {
		const struct unnamed_frame *frame =
			&g_array_index(code->unnamed, struct unnamed_frame, i);
		const struct jit_function *function =
			jit_symbols_find(code->symbols, frame->address);

		if (function) {
			write_name(code, frame->id, function);
			g_array_remove_index_fast(code->unnamed, i);
		}
	}
}

void jit_code_hold(const struct jit_code *code, struct holdings *holdings)
{
	hold(holdings, FIELD_MODULE, code->module);
}

void jit_code_forget(struct jit_code *code, const struct definition_set *kept)
{
	definition_set_prune(kept, FIELD_FRAME, &code->frames);
	for (unsigned i = code->unnamed->len; i-- > 0;)
		if (!definition_set_has(kept, FIELD_FRAME,
					g_array_index(code->unnamed, struct unnamed_frame, i).id))
			g_array_remove_index_fast(code->unnamed, i);
}
