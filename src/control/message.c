#include "control/message.h"

#include <inttypes.h>
#include <sys/socket.h>

#include "base/cursor.h"
#include "base/encode.h"
#include "base/packet.h"

struct message {
	GHashTable *values;
};

struct message *message_new(void)
{
	struct message *message = g_new(struct message, 1);

	message->values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	return message;
}

void message_free(struct message *message)
{
	g_hash_table_unref(message->values);
	g_free(message);
}

void message_set(struct message *message, const char *name, const char *value)
{
	g_hash_table_insert(message->values, g_strdup(name), g_strdup(value));
}

void message_set_number(struct message *message, const char *name, int64_t value)
{
	g_hash_table_insert(message->values, g_strdup(name), g_strdup_printf("%" PRId64, value));
}

const char *message_get(const struct message *message, const char *name)
{
	return g_hash_table_lookup(message->values, name) ?: "";
}

int64_t message_get_number(const struct message *message, const char *name)
{
	return g_ascii_strtoll(message_get(message, name), NULL, 10);
}

struct message *message_of_error(struct error *error)
{
	struct message *message = message_new();

	message_set(message, STATUS_ERROR, error->message);
	message_set_number(message, STATUS_ERROR_KIND, error->kind);
	error_free(error);
	return message;
}

struct error *message_error(const struct message *message)
{
	const char *text = message_get(message, STATUS_ERROR);

	return *text ? error_new((enum error_kind)message_get_number(message, STATUS_ERROR_KIND),
				 "%s", text)
		     : NULL;
}

static void encode_pair(void *name, void *value, void *out)
{
	encode_string(out, name);
	encode_string(out, value);
}

GByteArray *message_encode(const struct message *message)
{
	GByteArray *out = g_byte_array_new();

	g_hash_table_foreach(message->values, encode_pair, out);
	return out;
}

struct message *message_decode(GBytes *bytes)
{
	struct message *message = message_new();

	for (struct cursor in = cursor_over_bytes(bytes); cursor_left(&in);) {
		const char *name = cursor_string(&in);

		message_set(message, name, cursor_string(&in));
	}
	return message;
}

bool message_send(int socket, const struct message *message)
{
	g_autoptr(GByteArray) packet = message_encode(message);

	return packet_send(socket, packet, NULL, 0);
}

struct message *message_receive(int socket)
{
	g_autoptr(GBytes) packet = packet_receive(socket, NULL);

	return packet ? message_decode(packet) : NULL;
}

static bool find_peer(int socket, struct ucred *peer)
{
	socklen_t size = sizeof(*peer);

	return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, peer, &size) == 0;
}

bool message_peer_is_trusted(int socket)
{
	struct ucred peer;

	return find_peer(socket, &peer) && (peer.uid == 0 || peer.uid == geteuid());
}

uint32_t message_peer_pid(int socket)
{
	struct ucred peer;

	return find_peer(socket, &peer) ? (uint32_t)peer.pid : 0;
}
