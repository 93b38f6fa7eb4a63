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

struct modules {
	struct trace_writer *writer;
	GPtrArray *all;
	GHashTable *by_key; /* a module can have several keys */
	struct module *vdso;
};

static void close_module(struct module *module)
{
	g_clear_pointer(&module->rules, unwind_rules_free);
	g_clear_pointer(&module->file, elf_file_free);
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
	modules->all = g_ptr_array_new_with_free_func(free_module);
	modules->by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	return modules;
}

void modules_free(struct modules *modules)
{
	g_hash_table_unref(modules->by_key);
	g_ptr_array_unref(modules->all);
	g_free(modules);
}

static struct module *module_for(struct modules *modules, const char *key, enum module_kind kind,
				 const char *path, const char *build_id)
{
	struct module *module = g_hash_table_lookup(modules->by_key, key);

	if (module)
		return module;
	module = g_new0(struct module, 1);
	module->id =
		trace_write_module(modules->writer, kind, text_base_name(path), path, build_id);
	module->path = g_strdup(path);
	g_ptr_array_add(modules->all, module);
	g_hash_table_insert(modules->by_key, g_strdup(key), module);
	return module;
}

static char *build_key(const char *build_id, const char *path)
{
	return g_strconcat("build ", build_id, " ", path, NULL);
}

/* Takes `file`. Without a build id, `fallback_key` says which file it is. */
static struct module *module_with_file(struct modules *modules, const char *path,
				       struct elf_file *file, const char *fallback_key)
{
	const char *build_id = elf_file_build_id(file);
	g_autofree char *key = build_id ? build_key(build_id, path) : g_strdup(fallback_key);
	struct module *module = module_for(modules, key, MODULE_ELF, path, build_id);

	close_module(module);
	module->file = file;
	module->rules = unwind_rules_new(file);
	return module;
}

static struct module *find_open(struct modules *modules, const char *key)
{
	struct module *module = g_hash_table_lookup(modules->by_key, key);

	return module && module->file && !elf_file_has_changed(module->file) ? module : NULL;
}

static struct module *unread_module(struct modules *modules, const struct mapped_code *code)
{
	g_autofree char *key = g_strdup_printf("unread %s %s", code->build_id ?: "", code->path);

	return module_for(modules, key, MODULE_UNREAD, code->path, code->build_id);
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

/*
 * Whether `fd` is the file that was mapped. Device numbers are never compared: on overlayfs and
 * btrfs a mapping's differs from the file's.
 */
static bool is_mapped_file(const struct module_sighting *sighting, int fd, bool is_by_path)
{
	const struct mapped_code *code = sighting->code;
	struct stat status;

	if (fd < 0 || fstat(fd, &status) < 0)
		return false;
	if (code->build_id) {
		AUTO(elf_file) *file = elf_file_open(dup(fd), ELF_ACCESS_COPY);

		return file && !g_strcmp0(elf_file_build_id(file), code->build_id);
	}
	int64_t changed_ns = status.st_ctim.tv_sec * NS_PER_S + status.st_ctim.tv_nsec;

	/* A deleted file's inode number soon goes to another, but that one is newer. */
	return !is_by_path || ((uint32_t)status.st_ino == (uint32_t)code->inode &&
			       clock_convert_ns(CLOCK_REALTIME, changed_ns) <= sighting->time_ns);
}

static int open_mapping(const struct module_sighting *sighting)
{
	const struct mapped_code *code = sighting->code;
	g_autofree char *link =
		g_strdup_printf("/proc/%u/map_files/%" PRIx64 "-%" PRIx64, sighting->viewers[0],
				code->start, code->start + code->size);
	AUTO_FD fd = file_open_regular(link);
	g_autofree char *target = fd >= 0 ? g_file_read_link(link, NULL) : NULL;

	/* By now something else may be mapped at those addresses. */
	if (!target || !is_mapped_file(sighting, fd, false))
		return -1;
	if (code->build_id || g_str_has_prefix(text_base_name(target), text_base_name(code->path)))
		return take_fd(fd);
	return is_mapped_file(sighting, fd, true) ? take_fd(fd) : -1;
}

static int open_by_path(const struct module_sighting *sighting, uint32_t viewer)
{
	AUTO_FD root = procfs_open_root(viewer);
	AUTO_FD fd = file_open_in_root(root, sighting->code->path, 0);

	return is_mapped_file(sighting, fd, true) ? take_fd(fd) : -1;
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
static struct module *module_of_fd(struct modules *modules, const char *path, int fd)
{
	AUTO_FD owned = fd;
	struct stat status = { 0 };

	fstat(fd, &status);
	g_autofree char *key =
		g_strdup_printf("file %lx %lx %lx.%lx %s", status.st_dev, status.st_ino,
				status.st_mtim.tv_sec, status.st_mtim.tv_nsec, path);
	struct module *module = find_open(modules, key);
	struct elf_file *file = module ? NULL : elf_file_open(take_fd(owned), ELF_ACCESS_COPY);

	if (file) {
		module = module_with_file(modules, path, file, key);
		g_hash_table_insert(modules->by_key, take(key), module);
	}
	return module;
}

static struct module *file_module(struct modules *modules, const struct module_sighting *sighting)
{
	const struct mapped_code *code = sighting->code;
	g_autofree char *key =
		code->build_id
			? build_key(code->build_id, code->path)
			: g_strdup_printf("mapped %" PRIx64 " %" PRIx64 " %" PRIx64 " %s",
					  code->device, code->inode, code->generation, code->path);
	struct module *known = find_open(modules, key);

	/* An inode number is not proof, and is trusted only when the file cannot be reached. */
	if (known && code->build_id)
		return known;
	int fd = module_sighting_open(sighting);

	if (fd < 0)
		return known ?: unread_module(modules, code);
	struct module *module = module_of_fd(modules, code->path, fd);

	if (module)
		g_hash_table_insert(modules->by_key, take(key), module);
	return module;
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

void modules_close_unused(struct modules *modules, int64_t now_ns)
{
	for (unsigned i = 0; i < modules->all->len; i++) {
		struct module *module = modules->all->pdata[i];

		if (module->mapping_count)
			module->mapped_ns = now_ns;
		else if (now_ns - module->mapped_ns > CLOSE_AFTER_NS)
			close_module(module);
	}
}
