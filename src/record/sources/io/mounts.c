#include "record/sources/io/mounts.h"

#include <stdbool.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/units.h"
#include "record/sources/kernel_numbers.h"

#define STAYS_FRESH_NS (100 * NS_PER_MS)

enum {
	/* The places of a line's fields. */
	LINE_DEVICE = 2,
	LINE_ROOT,
	LINE_MOUNT_POINT,
	LINE_FIELDS,
};

/* Neither path ends in a slash, so a root is empty. */
struct mount {
	char *device;
	char *root; /* the folder of the file system that it shows */
	char *point;
};

struct mounts {
	const char *list_path;
	GArray *all;
	int64_t read_ns;
};

static void clear_mount(void *pointer)
{
	struct mount *mount = pointer;

	g_free(mount->device);
	g_free(mount->root);
	g_free(mount->point);
}

struct mounts *mounts_new(const char *list_path)
{
	struct mounts *mounts = g_new(struct mounts, 1);

	*mounts = (struct mounts){ list_path, g_array_new(false, false, sizeof(struct mount)) };
	g_array_set_clear_func(mounts->all, clear_mount);
	return mounts;
}

void mounts_free(struct mounts *mounts)
{
	g_array_unref(mounts->all);
	g_free(mounts);
}

static char *unescape(const char *path)
{
	return g_strcompress(g_str_equal(path, "/") ? "" : path);
}

static void read_list(struct mounts *mounts)
{
	g_autofree char *list = file_read_text("%s", mounts->list_path);
	g_auto(GStrv) lines = g_strsplit(list ?: "", "\n", -1);

	mounts->read_ns = clock_now_ns();
	g_array_set_size(mounts->all, 0);
	for (char **line = lines; *line; line++) {
		g_auto(GStrv) fields = g_strsplit(*line, " ", LINE_FIELDS + 1);

		if (g_strv_length(fields) < LINE_FIELDS)
			continue;
		struct mount mount = { g_strdup(fields[LINE_DEVICE]), unescape(fields[LINE_ROOT]),
				       unescape(fields[LINE_MOUNT_POINT]) };

		g_array_append_val(mounts->all, mount);
	}
}

static bool shows(const struct mount *mount, const char *device, const char *path)
{
	return g_str_equal(mount->device, device) && g_str_has_prefix(path, mount->root) &&
	       strchr("/", path[strlen(mount->root)]);
}

void mounts_place(struct mounts *mounts, uint32_t device, GString *path)
{
	g_autofree char *number = g_strdup_printf("%u:%u", device >> DEVICE_MINOR_BITS,
						  device % (1U << DEVICE_MINOR_BITS));
	const struct mount *widest = NULL;

	if (clock_now_ns() - mounts->read_ns > STAYS_FRESH_NS)
		read_list(mounts);
	for (unsigned i = 0; i < mounts->all->len; i++) {
		const struct mount *mount = &g_array_index(mounts->all, struct mount, i);

		if (shows(mount, number, path->str) &&
		    (!widest || strlen(mount->root) < strlen(widest->root)))
			widest = mount;
	}
	g_autofree char *start = widest ? g_strdup(widest->point) : g_strdup_printf("(%s)", number);

	g_string_erase(path, 0, widest ? (gssize)strlen(widest->root) : 0);
	g_string_prepend(path, start);
}
