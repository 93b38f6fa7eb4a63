#include "record/processes/modules.h"

#include <inttypes.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/text.h"
#include "base/units.h"
#include "record/processes/procfs.h"

#define VDSO_NAME "[vdso]"
#define CLOSE_AFTER_NS (10 * NS_PER_S)

enum {
	MOST_CLOSED_MODULES = 1024
};

/* While a module holds a file open, no other file can get that file's numbers. */
struct open_file {
	struct module *module;
	unsigned opening;
	int64_t unchanged_ns; /* when it was last seen not to have been overwritten */
};

struct modules {
	struct trace_writer *writer;
	GHashTable *by_content;
	GHashTable *by_file; /* of struct open_file, by the names that the kernel has for it */
	struct module *vdso;
};

static void close_module(struct module *module)
{
	g_clear_pointer(&module->rules, unwind_rules_free);
	g_clear_pointer(&module->file, elf_file_free);
	module->opening++;
}

static void free_module(void *pointer)
{
	struct module *module = pointer;

	close_module(module);
	g_clear_pointer(&module->unsaved_image, g_bytes_unref);
	g_free(module->path);
	g_free(module);
}

struct modules *modules_new(struct trace_writer *writer)
{
	struct modules *modules = g_new0(struct modules, 1);

	modules->writer = writer;
	modules->by_content = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_module);
	modules->by_file = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	return modules;
}

void modules_free(struct modules *modules)
{
	g_hash_table_unref(modules->by_content);
	g_hash_table_unref(modules->by_file);
	g_free(modules);
}

static struct module *module_for(struct modules *modules, const char *key, enum module_kind kind,
				 const char *path, const char *build_id)
{
	struct module *module = g_hash_table_lookup(modules->by_content, key);

	if (module)
		return module;
	module = g_new0(struct module, 1);
	module->id =
		trace_write_module(modules->writer, kind, text_base_name(path), path, build_id);
	module->path = g_strdup(path);
	g_hash_table_insert(modules->by_content, g_strdup(key), module);
	return module;
}

/* Takes `file`. Without a build id, `fallback_key` says which file it is. */
static struct module *module_with_file(struct modules *modules, const char *path,
				       struct elf_file *file, const char *fallback_key)
{
	const char *build_id = elf_file_build_id(file);
	g_autofree char *key = build_id ? g_strconcat("build ", build_id, " ", path, NULL)
					: g_strdup(fallback_key);
	struct module *module = module_for(modules, key, MODULE_ELF, path, build_id);

	/*
	 * Another copy of it, as in a second container, must not cost the rules worked out so far.
	 */
	if (module->file && !elf_file_has_changed(module->file)) {
		elf_file_free(file);
		return module;
	}
	close_module(module);
	module->file = file;
	module->rules = unwind_rules_new(file);
	return module;
}

static void add_key(struct modules *modules, const char *key, struct module *module)
{
	struct open_file open = { module, module->opening };

	g_hash_table_insert(modules->by_file, g_strdup(key), g_memdup2(&open, sizeof(open)));
}

static gboolean is_closed(void *key, void *value, void *unused)
{
	const struct open_file *open = value;

	return open->opening != open->module->opening;
}

/* The module whose file has that key, and was still as we opened it at `time_ns`. */
static struct module *find_open(struct modules *modules, const char *key, int64_t time_ns)
{
	struct open_file *open = g_hash_table_lookup(modules->by_file, key);

	if (!open || is_closed(NULL, open, NULL))
		return NULL;
	if (open->unchanged_ns < time_ns) {
		int64_t now_ns = clock_now_ns();

		if (elf_file_has_changed(open->module->file))
			return NULL;
		open->unchanged_ns = now_ns;
	}
	return open->module;
}

static struct module *unread_module(struct modules *modules, const struct mapped_code *code)
{
	g_autofree char *key = g_strconcat("unread ", code->path, NULL);

	return module_for(modules, key, MODULE_UNREAD, code->path, NULL);
}

/* Every 64-bit process has the same vDSO, so ours serves for all. */
static struct module *vdso_module(struct modules *modules, const struct mapped_code *code)
{
	const Elf64_Ehdr *header = (const void *)getauxval(AT_SYSINFO_EHDR);

	if (!header || code->start <= UINT32_MAX)
		return unread_module(modules, code);
	if (modules->vdso)
		return modules->vdso;
	size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
	struct elf_file *file = elf_file_open_image(cursor_over(header, size));

	if (!file)
		return unread_module(modules, code);
	modules->vdso = module_with_file(modules, VDSO_NAME, file, VDSO_NAME);
	modules->vdso->unsaved_image = g_bytes_new_static(header, size);
	modules->vdso->mapping_count++; /* so that it is never closed */
	return modules->vdso;
}

static int open_mapping(const struct module_sighting *sighting)
{
	const struct mapped_code *code = sighting->code;
	g_autofree char *link =
		g_strdup_printf("/proc/%u/map_files/%" PRIx64 "-%" PRIx64, sighting->viewers[0],
				code->start, code->start + code->size);
	AUTO_FD fd = file_open_regular(link);
	g_autofree char *target = fd >= 0 ? g_file_read_link(link, NULL) : NULL;
	struct stat status;

	if (!target || fstat(fd, &status) < 0)
		return -1;
	g_autofree char *deleted = g_strconcat(code->path, DELETED_MARKER, NULL);
	bool has_same_path =
		g_str_has_suffix(target, code->path) || g_str_has_suffix(target, deleted);
	bool is_older = clock_file_time_ns(status.st_mtim) <= sighting->time_ns;

	/* By now something else may be mapped at those addresses. Any two signs will do. */
	return (status.st_ino == code->inode) + has_same_path + is_older >= 2 ? take_fd(fd) : -1;
}

/*
 * The file must be older than the mapping, since a deleted one's inode number soon goes to another.
 * Seen from anyone else's root, its inode must agree as well. Device numbers are never compared:
 * on overlayfs and btrfs a mapping's differs from the file's.
 */
static int open_by_path(const struct module_sighting *sighting, uint32_t viewer)
{
	AUTO_FD root = procfs_open_root(viewer);
	AUTO_FD fd = file_open_in_root(root, sighting->code->path, 0);
	struct stat status;

	if (fd < 0 || fstat(fd, &status) < 0 ||
	    clock_file_time_ns(status.st_ctim) > sighting->time_ns)
		return -1;
	bool is_own_view = viewer == sighting->viewers[0] && !sighting->code->is_deleted;

	return is_own_view || (uint32_t)status.st_ino == (uint32_t)sighting->code->inode
		       ? take_fd(fd)
		       : -1;
}

int module_sighting_open(const struct module_sighting *sighting)
{
	int fd = open_mapping(sighting);

	for (size_t i = 0; fd < 0 && i < G_N_ELEMENTS(sighting->viewers) && sighting->viewers[i];
	     i++)
		fd = open_by_path(sighting, sighting->viewers[i]);
	return fd >= 0 ? fd : open_by_path(sighting, (uint32_t)getpid());
}

static bool is_in_file(const struct mapped_code *code)
{
	return code->path[0] == '/' && !g_str_has_prefix(code->path, "//anon") &&
	       !g_str_equal(code->path, "/dev/zero");
}

/* Takes `fd`. NULL if it is not an ELF file. */
static struct module *module_of_fd(struct modules *modules, const char *path, int fd,
				   const char *mapping_key)
{
	AUTO_FD owned = fd;
	struct stat status = { 0 };
	struct stat held = { 0 };

	fstat(fd, &status);
	g_autofree char *key =
		g_strdup_printf("file %lx %lx %lx.%lx %s", status.st_dev, status.st_ino,
				status.st_mtim.tv_sec, status.st_mtim.tv_nsec, path);
	struct module *module = find_open(modules, key, INT64_MAX);

	if (!module) {
		struct elf_file *file = elf_file_open(take_fd(owned), ELF_ACCESS_COPY);

		if (!file)
			return NULL;
		module = module_with_file(modules, path, file, key);
	}
	fstat(elf_file_fd(module->file), &held);
	if (held.st_dev == status.st_dev && held.st_ino == status.st_ino) {
		add_key(modules, key, module);
		add_key(modules, mapping_key, module);
	}
	return module;
}

static struct module *file_module(struct modules *modules, const struct module_sighting *sighting)
{
	const struct mapped_code *code = sighting->code;
	g_autofree char *key =
		g_strdup_printf("mapped %" PRIx64 " %" PRIx64 " %" PRIx64 " %s", code->device,
				code->inode, code->generation, code->path);
	struct module *module = find_open(modules, key, sighting->time_ns);

	/* Without the generation, files in two btrfs subvolumes can look the same. */
	if (module && code->has_generation)
		return module;
	int fd = module_sighting_open(sighting);

	if (fd < 0)
		return module ?: unread_module(modules, code);
	return module_of_fd(modules, code->path, fd, key);
}

struct module *modules_resolve(struct modules *modules, const struct module_sighting *sighting)
{
	struct module *module = NULL;

	if (g_str_equal(sighting->code->path, VDSO_NAME))
		module = vdso_module(modules, sighting->code);
	else if (is_in_file(sighting->code))
		module = file_module(modules, sighting);
	if (module)
		module->mapped_ns = sighting->time_ns;
	return module;
}

static gboolean is_unused(void *key, void *value, void *now_ns)
{
	const struct module *module = value;

	return !module->mapping_count && *(int64_t *)now_ns - module->mapped_ns > CLOSE_AFTER_NS;
}

void modules_close_unused(struct modules *modules, int64_t now_ns)
{
	GHashTableIter each;
	struct module *module;
	unsigned closed = 0;

	for (g_hash_table_iter_init(&each, modules->by_content);
	     g_hash_table_iter_next(&each, NULL, (void **)&module);) {
		if (module->mapping_count)
			module->mapped_ns = now_ns;
		if (is_unused(NULL, module, &now_ns)) {
			close_module(module);
			closed++;
		}
	}
	g_hash_table_foreach_remove(modules->by_file, is_closed, NULL);
	if (closed > MOST_CLOSED_MODULES)
		g_hash_table_foreach_remove(modules->by_content, is_unused, &now_ns);
}

void modules_hold(const struct modules *modules, struct holdings *holdings)
{
	GHashTableIter each;
	const struct module *module;

	for (g_hash_table_iter_init(&each, modules->by_content);
	     g_hash_table_iter_next(&each, NULL, (void **)&module);)
		hold(holdings, FIELD_MODULE, module->id);
}
