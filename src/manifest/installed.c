#include "manifest/installed.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/text.h"

#define DEFAULT_DATA_FOLDER "/var/lib/xlens"
#define MANIFEST_FOLDER "manifests"
#define DENIED_REMEDY "run it with sudo, or set XLENS_DATA_DIR to a folder of your own"

struct known_providers {
	GPtrArray *schemas;
	bool has_installed;
};

char *data_path(const char *name)
{
	const char *folder = g_getenv("XLENS_DATA_DIR");

	return g_build_filename(folder && *folder ? folder : DEFAULT_DATA_FOLDER, name, NULL);
}

static struct error *advise_if_denied(struct error *error)
{
	return error->kind == ERROR_DENIED ? error_advise(error, DENIED_REMEDY) : error;
}

struct error *data_write(const char *path, GBytes *bytes)
{
	g_autofree char *folder = g_path_get_dirname(path);
	g_autoptr(GError) failure = NULL;
	mode_t mask = umask(022); /* every user reads traces with them */
	struct error *error = NULL;

	if (g_mkdir_with_parents(folder, 0755) < 0 || access(folder, W_OK) < 0)
		error = advise_if_denied(error_from_errno("cannot write in %s", folder));
	else if (!g_file_set_contents(path, g_bytes_get_data(bytes, NULL),
				      (gssize)g_bytes_get_size(bytes), &failure))
		error = error_new(ERROR_FAILED, "%s", failure->message);
	umask(mask);
	return error;
}

static char *path_of(const struct schema *schema, bool is_mof)
{
	g_autofree char *name = g_strconcat(MANIFEST_FOLDER "/", guid_format(schema->guid).text,
					    is_mof ? ".mof" : ".man", NULL);

	return data_path(name);
}

struct error *installed_add(const char *path, bool is_mof, GPtrArray *schemas)
{
	g_autoptr(GBytes) bytes = NULL;

	TRY(is_mof ? mof_read(path, schemas) : manifest_read(path, schemas));
	TRY(file_read_limited(path, LARGEST_MANIFEST_MB, &bytes));
	for (unsigned i = 0; i < schemas->len; i++) {
		g_autofree char *copy = path_of(schemas->pdata[i], is_mof);
		g_autofree char *other = path_of(schemas->pdata[i], !is_mof);

		TRY(data_write(copy, bytes));
		unlink(other);
	}
	return NULL;
}

struct error *installed_remove(const char *path, bool is_mof, GPtrArray *schemas)
{
	TRY(is_mof ? mof_read(path, schemas) : manifest_read(path, schemas));
	for (unsigned i = schemas->len; i-- > 0;) {
		g_autofree char *copy = path_of(schemas->pdata[i], is_mof);

		if (unlink(copy) == 0)
			continue;
		if (errno != ENOENT)
			return advise_if_denied(error_from_errno("cannot remove %s", copy));
		g_ptr_array_remove_index(schemas, i);
	}
	return NULL;
}

struct known_providers *known_providers_new(void)
{
	return g_memdup2(&(struct known_providers){ schema_list_new() },
			 sizeof(struct known_providers));
}

void known_providers_free(struct known_providers *known)
{
	g_ptr_array_unref(known->schemas);
	g_free(known);
}

struct error *known_providers_add_file(struct known_providers *known, const char *path)
{
	return schemas_read(path, known->schemas);
}

static int compare_names(const void *a, const void *b)
{
	return g_ascii_strcasecmp((*(struct schema *const *)a)->name,
				  (*(struct schema *const *)b)->name);
}

/* One that cannot be read was sound when it was installed, and is left out. */
static void read_installed(const char *folder, const char *name, GPtrArray *installed)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);
	g_autoptr(GPtrArray) schemas = schema_list_new();

	if (!g_str_has_suffix(name, ".man") && !g_str_has_suffix(name, ".mof"))
		return;
	error_free(schemas_read(path, schemas));
	for (unsigned i = schemas->len; i-- > 0;)
		if (g_str_has_prefix(name,
				     guid_format(((struct schema *)schemas->pdata[i])->guid).text))
			g_ptr_array_add(installed, g_ptr_array_steal_index(schemas, i));
}

const GPtrArray *known_providers_list(struct known_providers *known)
{
	if (known->has_installed)
		return known->schemas;
	g_autofree char *folder = data_path(MANIFEST_FOLDER);
	g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
	GPtrArray *installed = schema_list_new();

	for (const char *name; listing && (name = g_dir_read_name(listing));)
		read_installed(folder, name, installed);
	g_ptr_array_sort(installed, compare_names);
	g_ptr_array_extend_and_steal(known->schemas, installed);
	known->has_installed = true;
	return known->schemas;
}

const struct schema *known_providers_find(struct known_providers *known, const char *name)
{
	const GPtrArray *schemas = known_providers_list(known);
	struct guid guid;
	bool is_guid = guid_parse(name, &guid);

	for (unsigned i = 0; i < schemas->len; i++) {
		const struct schema *schema = schemas->pdata[i];

		if (is_guid ? guid_equal(schema->guid, guid)
			    : text_equal_nocase(schema->name, name))
			return schema;
	}
	return NULL;
}

struct event_type *known_providers_complete(struct known_providers *known, struct event_type *type)
{
	bool lacks_name = g_str_equal(type->provider, guid_format(type->guid).text);

	return type->is_opaque || lacks_name ? schemas_complete(known_providers_list(known), type)
					     : type;
}
