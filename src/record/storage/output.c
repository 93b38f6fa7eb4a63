#include "record/storage/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/invoker.h"
#include "base/text.h"

#define OLDER_SUFFIX ".old"
#define OTHER_PATH "name another file"

struct output {
	int fd;
	uint64_t inode;
	char *path;
	char *default_path;   /* that `path` was chosen from; NULL if it was asked for */
	char *temporary_path; /* NULL once committed */
	uint64_t older_inode; /* of the file that it succeeds, if any */
};

static struct error *unwritable(const char *path)
{
	return error_advise(error_from_errno("cannot write %s", path), OTHER_PATH);
}

static bool is_device(const char *path)
{
	struct stat status;

	return lstat(path, &status) == 0 && S_ISCHR(status.st_mode);
}

static bool is_being_recorded(const char *path)
{
	AUTO_FD existing = file_open_regular(path);

	return existing >= 0 && flock(existing, LOCK_SH | LOCK_NB) < 0 && errno == EWOULDBLOCK;
}

static uint64_t inode_of(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 ? status.st_ino : 0;
}

static bool exists(const char *path)
{
	return access(path, F_OK) == 0;
}

char *output_numbered_path(const char *path, const char *label, unsigned number)
{
	const char *extension = strrchr(text_base_name(path), '.') ?: strchr(path, '\0');

	return g_strdup_printf("%.*s%s%s-%u%s", (int)(extension - path), path, label ? "-" : "",
			       label ?: "", number, extension);
}

char *output_part_path(const char *pattern, unsigned number)
{
	const char *place = strstr(text_base_name(pattern), "%d");

	return place ? g_strdup_printf("%.*s%u%s", (int)(place - pattern), pattern, number,
				       place + 2)
		     : output_numbered_path(pattern, NULL, number);
}

static char *first_free_path(const char *path, bool (*is_taken)(const char *))
{
	char *candidate = g_strdup(path);

	for (unsigned number = 2; is_taken(candidate); number++) {
		g_free(candidate);
		candidate = output_numbered_path(path, NULL, number);
	}
	return candidate;
}

char *output_free_path(const char *path)
{
	return first_free_path(path, exists);
}

/* A root process must not follow, or replace, a link that someone else may have planted. */
struct error *output_check(const char *path)
{
	struct stat status;

	if (lstat(path, &status) < 0)
		return errno == ENOENT ? NULL : unwritable(path);
	if (!S_ISREG(status.st_mode))
		return error_new(ERROR_FAILED, "cannot write %s: it is %s; " OTHER_PATH, path,
				 S_ISDIR(status.st_mode)   ? "a folder"
				 : S_ISLNK(status.st_mode) ? "a symbolic link"
							   : "not a regular file");
	if (is_being_recorded(path))
		return error_new(ERROR_FAILED, "another session is recording to %s; " OTHER_PATH,
				 path);
	return NULL;
}

struct error *output_lock(const char *path, int *fd)
{
	TRY(output_check(path));
	*fd = file_open_regular(path);
	/* Another session has only just taken it, or has it for a moment to check it. */
	for (int ms = 0; ms < 100 && flock(*fd, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK;
	     ms++) {
		TRY(output_check(path));
		g_usleep(1000);
	}
	return NULL;
}

static struct error *create_temporary(struct output *output)
{
	g_autofree char *folder = g_path_get_dirname(output->path);
	g_autofree char *temporary = g_build_filename(folder, ".xlens-XXXXXX", NULL);
	uid_t uid;
	gid_t gid;

	if (!output->older_inode || output->older_inode != inode_of(output->path))
		TRY(output_check(output->path));
	output->fd = g_mkstemp_full(temporary, O_RDWR | O_CLOEXEC, 0600);
	if (output->fd < 0)
		return unwritable(output->path);
	output->inode = inode_of(temporary);
	output->temporary_path = take(temporary);
	flock(output->fd, LOCK_EX | LOCK_NB);
	/* On a file system without owners this fails, and the file is as usable as any there. */
	if (invoker_find(&uid, &gid))
		(void)!fchown(output->fd, uid, gid);
	return NULL;
}

struct error *output_create(const char *path, bool is_default, struct output **out)
{
	AUTO(output) *output = g_new0(struct output, 1);

	output->fd = -1;
	output->path = is_default ? first_free_path(path, is_being_recorded) : g_strdup(path);
	output->default_path = is_default ? g_strdup(path) : NULL;
	if (!is_device(output->path))
		TRY(create_temporary(output));
	else if ((output->fd = open(path, O_WRONLY | O_NOFOLLOW | O_NOCTTY | O_CLOEXEC)) < 0)
		return unwritable(path);
	output->inode = output->inode ?: inode_of(output->path);
	*out = take(output);
	return NULL;
}

struct error *output_create_successor(const struct output *older, struct output **out)
{
	AUTO(output) *output = g_new(struct output, 1);

	*output = (struct output){ .fd = -1,
				   .path = g_strdup(older->path),
				   .older_inode = older->inode };
	TRY(create_temporary(output));
	*out = take(output);
	return NULL;
}

const char *output_path(const struct output *output)
{
	return output->path;
}

uint64_t output_inode(const struct output *output)
{
	return output->inode;
}

uint64_t output_bytes(const struct output *output)
{
	struct stat status;

	return fstat(output->fd, &status) == 0 ? (uint64_t)status.st_size : 0;
}

void output_follow(struct output *output, const char *path)
{
	g_free(output->path);
	fd_close(&output->fd);
	output->path = g_strdup(path);
	output->inode = inode_of(path);
	output->fd = file_open_regular(path);
}

int output_fd(const struct output *output)
{
	return output->fd;
}

/* Makes sessions that start together take turns. Anyone can hold the lock, so it gives up soon. */
static int lock_folder_of(const char *path)
{
	g_autofree char *folder = g_path_get_dirname(path);
	int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	for (int ms = 0; ms < 100 && flock(fd, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK; ms++)
		g_usleep(1000);
	return fd;
}

struct error *output_commit(struct output *output)
{
	if (!output->temporary_path)
		return NULL;
	G_GNUC_UNUSED AUTO_FD turn = lock_folder_of(output->path);

	if (output->default_path) {
		g_free(output->path);
		output->path = first_free_path(output->default_path, is_being_recorded);
	}
	if (!output->older_inode || output->older_inode != inode_of(output->path))
		TRY(output_check(output->path));
	g_autofree char *older = g_strconcat(output->path, OLDER_SUFFIX, NULL);

	if (output->default_path)
		rename(output->path, older);
	if (rename(output->temporary_path, output->path) < 0)
		return unwritable(output->path);
	g_clear_pointer(&output->temporary_path, g_free);
	return NULL;
}

void output_free(struct output *output)
{
	if (output->temporary_path)
		unlink(output->temporary_path);
	fd_close(&output->fd);
	g_free(output->temporary_path);
	g_free(output->default_path);
	g_free(output->path);
	g_free(output);
}

static struct error *copy_trace(int source, const char *to)
{
	AUTO(output) *output = NULL;
	off_t offset = 0;
	ssize_t copied;
	struct error *error = output_create(to, false, &output);

	if (!output)
		return error;
	while ((copied = sendfile(output->fd, source, &offset, 1 << 30)) > 0)
		;
	if (copied < 0 || (output->temporary_path && fsync(output->fd) < 0))
		return error_from_errno("cannot write %s", to);
	return output_commit(output);
}

static bool has_inode(const char *path, uint64_t inode)
{
	return path && inode_of(path) == inode;
}

struct error *output_settle(struct output *output)
{
	if (has_inode(output->path, output->inode))
		return NULL;
	g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", output->fd);
	g_autofree char *renamed = g_file_read_link(link, NULL);
	g_autofree char *before = output->path;
	g_autofree char *folder = g_path_get_dirname(before);

	if (has_inode(renamed, output->inode)) {
		output->path = take(renamed);
		return NULL;
	}
	output->path = output_free_path(before);
	g_mkdir_with_parents(folder, 0755);
	TRY(error_wrap(copy_trace(output->fd, output->path), "the trace was deleted"));
	output->inode = inode_of(output->path);
	return NULL;
}

char *output_locate(const char *path, uint64_t inode)
{
	g_autofree char *older = g_strconcat(path, OLDER_SUFFIX, NULL);

	if (has_inode(path, inode))
		return g_strdup(path);
	return has_inode(older, inode) ? take(older) : NULL;
}

struct error *output_move(const char *from, const char *to)
{
	AUTO_FD source = open(from, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	struct stat status;

	if (source < 0 || fstat(source, &status) < 0 || !S_ISREG(status.st_mode))
		return error_new(ERROR_FAILED, "%s is not a file that can be moved", from);
	if (!is_device(to)) {
		TRY(output_check(to));
		if (rename(from, to) == 0)
			return NULL;
		if (errno != EXDEV)
			return error_from_errno("cannot write %s", to);
	}
	TRY(copy_trace(source, to));
	unlink(from);
	return NULL;
}
