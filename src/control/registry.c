#include "control/registry.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "base/files.h"
#include "base/packet.h"

#define NOTE_SUFFIX ".session"
#define SOCKET_SUFFIX ".socket"
#define INTERVAL_FILE "profile-interval"
#define ROOT_FOLDER "/run/xlens"

struct registration {
	char *note_path; /* NULL once the note is to be left */
	char *socket_path;
	int note;
	int socket;
};

static char *runtime_folder(void)
{
	const char *chosen = g_getenv("XLENS_RUNTIME_DIR");

	if (chosen && *chosen)
		return g_canonicalize_filename(chosen, NULL);
	if (geteuid() == 0)
		return g_strdup(ROOT_FOLDER);
	return g_build_filename(g_get_user_runtime_dir(), "xlens", NULL);
}

/* A name can hold any character, so files are named by its hash. */
static char *session_path(const char *name, const char *suffix)
{
	g_autofree char *folder = runtime_folder();
	g_autofree char *lower = g_ascii_strdown(name, -1);
	g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, lower, -1);

	return g_strdup_printf("%s/%.16s%s", folder, hash, suffix);
}

/* A socket's address is short, so it goes by way of a descriptor of its folder. */
static int attach_socket(const char *path, bool is_server)
{
	g_autofree char *folder_path = g_path_get_dirname(path);
	AUTO_FD folder = open(folder_path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	AUTO_FD fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	const struct sockaddr *generic = (const void *)&address;

	g_snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d%s", folder,
		   strrchr(path, '/'));
	if (!is_server)
		return connect(fd, generic, sizeof(address)) == 0 ? take_fd(fd) : -1;
	/* The socket file gets the mode that the socket has when it is bound. */
	if (fchmod(fd, 0600) < 0 || bind(fd, generic, sizeof(address)) < 0 || listen(fd, 64) < 0)
		return -1;
	return take_fd(fd);
}

static bool is_own_file(int fd)
{
	struct stat status;

	return fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink == 1 &&
	       status.st_uid == geteuid();
}

static struct error *lock_note(const char *name, const char *path, int *out)
{
	/* A recorder that is ending can remove the file between our open and our lock. */
	for (int attempt = 0; attempt < 3; attempt++) {
		struct flock lock = { .l_type = F_WRLCK };
		AUTO_FD note = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);

		if (note < 0)
			return error_advise(error_from_errno("cannot create %s", path),
					    "set XLENS_RUNTIME_DIR to a folder of your own");
		if (fcntl(note, F_OFD_SETLK, &lock) < 0)
			return error_new(
				ERROR_EXISTS,
				"a session named '%s' is already running; stop it, or choose another name",
				name);
		if (is_own_file(note)) {
			*out = take_fd(note);
			return NULL;
		}
	}
	return error_new(ERROR_DENIED,
			 "%s is someone else's; set XLENS_RUNTIME_DIR to a folder of your own",
			 path);
}

struct error *registration_claim(const char *name, struct registration **out)
{
	g_autofree char *folder = runtime_folder();
	g_autofree char *note_path = session_path(name, NOTE_SUFFIX);
	int note = -1;

	if (!*name || strlen(name) > LONGEST_SESSION_NAME)
		return error_new(ERROR_USAGE, "a session's name must have 1 to %d bytes",
				 LONGEST_SESSION_NAME);
	if (g_mkdir_with_parents(folder, 0700) < 0)
		return error_advise(error_from_errno("cannot create %s", folder),
				    "set XLENS_RUNTIME_DIR to a folder of your own");
	TRY(lock_note(name, note_path, &note));
	AUTO(registration) *registration = g_new(struct registration, 1);

	registration->note = note;
	registration->note_path = take(note_path);
	registration->socket_path = session_path(name, SOCKET_SUFFIX);
	unlink(registration->socket_path);
	registration->socket = attach_socket(registration->socket_path, true);
	if (registration->socket < 0)
		return error_from_errno("cannot listen on %s", registration->socket_path);
	*out = take(registration);
	return NULL;
}

int registration_socket(const struct registration *registration)
{
	return registration->socket;
}

void registration_write_note(struct registration *registration, const struct message *status)
{
	g_autoptr(GByteArray) bytes = message_encode(status);

	if (pwrite(registration->note, bytes->data, bytes->len, 0) == bytes->len)
		(void)!ftruncate(registration->note, bytes->len);
}

void registration_leave_note(struct registration *registration)
{
	g_clear_pointer(&registration->note_path, g_free);
}

void registration_free(struct registration *registration)
{
	unlink(registration->socket_path);
	if (registration->note_path)
		unlink(registration->note_path);
	fd_close(&registration->socket);
	fd_close(&registration->note);
	g_free(registration->socket_path);
	g_free(registration->note_path);
	g_free(registration);
}

static struct message *read_note(const char *path, bool *is_live)
{
	AUTO_FD note = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	struct flock lock = { .l_type = F_WRLCK };
	g_autofree char *buffer = g_malloc(PACKET_MAX_BYTES);
	ssize_t size = note >= 0 && is_own_file(note) ? read(note, buffer, PACKET_MAX_BYTES) : 0;

	if (size <= 0)
		return NULL;
	g_autoptr(GBytes) bytes = g_bytes_new_static(buffer, (size_t)size);

	*is_live = fcntl(note, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
	return message_decode(bytes);
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(message_get(*(struct message *const *)a, STATUS_NAME),
		      message_get(*(struct message *const *)b, STATUS_NAME));
}

struct error *registry_list(GPtrArray **out)
{
	g_autofree char *folder = runtime_folder();
	g_autoptr(GError) failure = NULL;
	g_autoptr(GDir) listing = g_dir_open(folder, 0, &failure);

	if (!listing && failure->code != G_FILE_ERROR_NOENT)
		return error_new(ERROR_DENIED, "cannot list the sessions in %s; run as their owner",
				 folder);
	*out = g_ptr_array_new_with_free_func((GDestroyNotify)message_free);
	for (const char *file; listing && (file = g_dir_read_name(listing));) {
		g_autofree char *path = g_build_filename(folder, file, NULL);
		bool is_live;
		struct message *note =
			g_str_has_suffix(file, NOTE_SUFFIX) ? read_note(path, &is_live) : NULL;

		if (note)
			g_ptr_array_add(*out, note);
	}
	g_ptr_array_sort(*out, compare_names);
	return NULL;
}

struct error *registry_find(const char *name, struct message **note, bool *is_live)
{
	g_autofree char *path = session_path(name, NOTE_SUFFIX);

	*note = read_note(path, is_live);
	if (*note)
		return NULL;
	return error_new(ERROR_NOT_FOUND,
			 "no session '%.128s' is running; `%sxlens sessions` lists them", name,
			 geteuid() == 0 ? "" : "sudo ");
}

bool registry_is_live(const char *name)
{
	AUTO(message) *note = NULL;
	bool is_live = false;

	error_free(registry_find(name, &note, &is_live));
	return is_live;
}

void registry_forget(const char *name)
{
	struct registration *registration = NULL;

	/* Claiming the name first makes sure that no new session has taken it. */
	error_free(registration_claim(name, &registration));
	g_clear_pointer(&registration, registration_free);
}

struct error *registry_connect(const char *name, int *socket)
{
	g_autofree char *path = session_path(name, SOCKET_SUFFIX);
	AUTO_FD fd = attach_socket(path, false);

	if (fd < 0)
		return error_from_errno("cannot reach session '%s'", name);
	if (!message_peer_is_trusted(fd))
		return error_new(ERROR_DENIED, "%s is another user's socket", path);
	*socket = take_fd(fd);
	return NULL;
}

int64_t registry_read_interval(void)
{
	g_autofree char *folder = runtime_folder();
	g_autofree char *text = file_read_text("%s/" INTERVAL_FILE, folder);

	return text ? g_ascii_strtoll(text, NULL, 10) : 0;
}

struct error *registry_write_interval(int64_t interval_ns)
{
	g_autofree char *folder = runtime_folder();
	g_autofree char *path = g_build_filename(folder, INTERVAL_FILE, NULL);
	g_autofree char *text = g_strdup_printf("%" G_GINT64_FORMAT, interval_ns);

	unlink(path);
	if (interval_ns &&
	    (g_mkdir_with_parents(folder, 0700) < 0 || !g_file_set_contents(path, text, -1, NULL)))
		return error_from_errno("cannot write %s", path);
	return NULL;
}
