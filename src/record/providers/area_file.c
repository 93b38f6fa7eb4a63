#include "record/providers/area_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "base/files.h"
#include "record/processes/procfs.h"

enum {
	MOST_AREAS_PER_PROCESS = 16 /* one for each copy of the library */
};

GArray *area_file_list_addresses(uint32_t tid)
{
	GArray *addresses = g_array_new(false, false, sizeof(uint64_t));
	g_autofree char *maps = file_read_text("/proc/%u/maps", tid);

	for (char *rest = maps, *line;
	     addresses->len < MOST_AREAS_PER_PROCESS && (line = strsep(&rest, "\n"));) {
		uint64_t start = g_ascii_strtoull(line, NULL, 16);

		if (strstr(line, " rw-s 00000000 ") && strstr(line, "/memfd:" AREA_NAME))
			g_array_append_val(addresses, start);
	}
	return addresses;
}

/* It must be memory that the process could write itself, or it could have us write for it. */
static int open_own_memory(const char *path)
{
	AUTO_FD handle = open(path, O_PATH | O_CLOEXEC);
	g_autofree char *again = g_strdup_printf("/proc/self/fd/%d", handle);
	g_autofree char *name = handle < 0 ? NULL : g_file_read_link(again, NULL);
	struct statfs filesystem;
	struct stat link;

	if (!name || lstat(path, &link) < 0 || fstatfs(handle, &filesystem) < 0)
		return -1;
	errno = EINVAL;
	if (!(link.st_mode & S_IWUSR) || filesystem.f_type != TMPFS_MAGIC ||
	    !g_str_equal(name, "/memfd:" AREA_NAME DELETED_MARKER))
		return -1;
	return open(again, O_RDWR | O_CLOEXEC | O_NONBLOCK);
}

struct error *area_file_open(uint32_t tid, uint64_t address, struct area_file *out)
{
	g_autofree char *path = g_strdup_printf("/proc/%u/map_files/%" PRIx64 "-%" PRIx64, tid,
						address, address + sizeof(struct area));
	AUTO_FD fd = open_own_memory(path);
	struct stat status;

	if (fd < 0 && (errno == ENOENT || errno == ESRCH))
		return error_new(ERROR_NOT_FOUND, "it has gone");
	if (fd < 0)
		return error_from_errno("cannot open its memory");
	int seals = fcntl(fd, F_GET_SEALS);

	if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstat(fd, &status) < 0 ||
	    status.st_size < (off_t)sizeof(struct area))
		return error_new(ERROR_FAILED, "its memory is not libxlens's");
	*out = (struct area_file){ -1, mmap(NULL, sizeof(struct area), PROT_READ | PROT_WRITE,
					    MAP_SHARED, fd, 0) };
	if (out->area == MAP_FAILED) {
		out->area = NULL;
		return error_from_errno("cannot map its memory");
	}
	out->fd = take_fd(fd);
	out->inode = status.st_ino;
	bool is_known = out->area->magic == AREA_MAGIC;

	if (is_known && out->area->address == address)
		return NULL;
	area_file_close(out);
	if (is_known)
		return error_new(ERROR_NOT_FOUND, "the memory is another process's");
	return error_new(ERROR_FAILED,
			 "its libxlens is of a later release, or its memory is damaged");
}

void area_file_close(struct area_file *file)
{
	if (file->area)
		munmap(take(file->area), sizeof(struct area));
	fd_close(&file->fd);
}

struct provider_identity area_provider_identity(const struct area *area, unsigned index)
{
	struct provider_identity identity = { 0 };

	memcpy(&identity.guid, &area->providers[index].guid, sizeof(identity.guid));
	memcpy(identity.name, area->providers[index].name, sizeof(identity.name) - 1);
	if (guid_is_zero(identity.guid))
		identity.guid = guid_of_name(identity.name);
	return identity;
}

static void list_process(uint32_t pid, GArray *found)
{
	g_autoptr(GArray) addresses = area_file_list_addresses(pid);

	for (unsigned i = 0; i < addresses->len; i++) {
		struct area_file file = { -1 };

		error_free(area_file_open(pid, g_array_index(addresses, uint64_t, i), &file));
		for (unsigned j = 0; file.area && j < area_provider_count(file.area); j++) {
			struct provider_identity identity = area_provider_identity(file.area, j);

			identity.pid = pid;
			if (file.area->providers[j].registrations)
				g_array_append_val(found, identity);
		}
		area_file_close(&file);
	}
}

GArray *area_list_registered(uint32_t pid)
{
	GArray *found = g_array_new(false, false, sizeof(struct provider_identity));
	g_autoptr(GArray) pids = pid ? NULL : procfs_list_processes();

	for (unsigned i = 0; i < (pids ? pids->len : 1); i++)
		list_process(pids ? g_array_index(pids, uint32_t, i) : pid, found);
	return found;
}
