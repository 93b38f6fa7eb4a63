#include "record/sources/io/calls.h"

#include <arpa/inet.h>
#include <errno.h>
#include <seccomp.h>
#include <sys/syscall.h>

#include "base/id_map.h"
#include "record/sources/io/call_rows.h"
#include "record/sources/io/uring_ops.h"
#include "trace/io_words.h"

enum {
	/* A signal came. The program sees EINTR, or else the call is made again. */
	FIRST_RESTART_ERROR = 512,
	LAST_RESTART_ERROR = 516,
};

struct call_source {
	struct trace_writer *writer;
	struct names *names;
	unsigned flags;
	struct id_map call_names; /* strings, by number */
	struct id_map addresses;  /* strings, by IPv4 address */
};

struct call_source *call_source_new(struct trace_writer *writer, struct names *names,
				    unsigned flags)
{
	struct call_source *source = g_new(struct call_source, 1);

	*source = (struct call_source){ writer, names, flags };
	return source;
}

void call_source_free(struct call_source *source)
{
	id_map_clear(&source->call_names);
	id_map_clear(&source->addresses);
	g_free(source);
}

static uint32_t name_system_call(struct call_source *source, int number)
{
	uint32_t id = id_map_get(&source->call_names, (uint64_t)number, 0);

	if (id)
		return id;
	g_autofree char *name = number < 0 ? g_strdup("(32-bit)")
					   : seccomp_syscall_resolve_num_arch(SCMP_ARCH_NATIVE, number)
						     ?: g_strdup_printf("syscall_%d", number);

	id = trace_write_string(source->writer, name);
	id_map_put(&source->call_names, (uint64_t)number, 0, id);
	return id;
}

/* NULL for success. */
static const char *name_error(int64_t result)
{
	if (result == RESULT_UNSEEN)
		return OUTCOME_UNFINISHED;
	if (result >= 0 || result < -MOST_ERROR_NUMBER)
		return NULL;
	bool is_restart = -result >= FIRST_RESTART_ERROR && -result <= LAST_RESTART_ERROR;

	return strerrorname_np(is_restart ? EINTR : (int)-result) ?: "error";
}

static uint32_t name_address(struct call_source *source, int family, const uint8_t *bytes)
{
	char text[INET6_ADDRSTRLEN];
	struct in6_addr address;

	memcpy(&address, bytes, sizeof(address));
	if (family == AF_INET6 && !IN6_IS_ADDR_V4MAPPED(&address))
		return trace_write_string(source->writer,
					  inet_ntop(family, bytes, text, sizeof(text)));
	uint32_t short_address = address.s6_addr32[family == AF_INET ? 0 : 3];
	uint32_t id = id_map_get(&source->addresses, short_address, 0);

	if (!id) {
		id = trace_write_string(source->writer,
					inet_ntop(AF_INET, &short_address, text, sizeof(text)));
		id_map_cache(&source->addresses, short_address, 0, id);
	}
	return id;
}

static const char *name_protocol(int protocol)
{
	switch (protocol) {
	case IPPROTO_TCP:
		return "tcp";
	case IPPROTO_UDP:
		return "udp";
	case IPPROTO_ICMP:
	case IPPROTO_ICMPV6:
		return "icmp";
	case IPPROTO_SCTP:
		return "sctp";
	default:
		return "other";
	}
}

static void write_network_row(struct call_source *source, const struct finished_call *call)
{
	const struct socket_use *socket = &call->detail->socket;
	const struct call *made = &call->event->call;
	bool is_batch = call->event->kind == RECORD_CALL &&
			(made->number == SYS_sendmmsg || made->number == SYS_recvmmsg);

	trace_write(source->writer, EVENT_NETWORK_IO,
		    CALL_ROW(call, trace_write_word(source->writer,
						    socket->is_sending ? "send" : "receive")),
		    [NETWORK_PROTOCOL] =
			    trace_write_word(source->writer, name_protocol(socket->protocol)),
		    [NETWORK_BYTES] = is_batch ? call->detail->size : made->result,
		    [NETWORK_LOCAL_ADDRESS] =
			    name_address(source, socket->family, socket->local_address),
		    [NETWORK_LOCAL_PORT] = ntohs(socket->local_port),
		    [NETWORK_REMOTE_ADDRESS] =
			    name_address(source, socket->family, socket->remote_address),
		    [NETWORK_REMOTE_PORT] = ntohs(socket->remote_port));
}

void call_source_write(struct call_source *source, const struct event_record *event,
		       const struct call_detail *detail, uint32_t stack)
{
	const struct call *made = &event->call;
	bool is_system_call = event->kind == RECORD_CALL;
	struct finished_call call = {
		source->writer,
		event,
		detail,
		stack,
		is_system_call ? name_system_call(source, made->number)
			       : trace_write_word(source->writer, uring_ops[made->number].name),
		trace_write_word(source->writer, name_error(made->result)),
	};

	if (made->op >= OP_RESERVE)
		call_write_memory_rows(&call);
	else if (is_file_op_in(source->flags, made->op))
		call_write_file_rows(&call, source->names);
	if (detail->socket.family && made->result > 0)
		write_network_row(source, &call);
	if (is_system_call && (source->flags & FLAG_SYSCALL))
		trace_write(source->writer, EVENT_SYSTEM_CALL, CALL_ROW(&call, call.name),
			    [CALL_NUMBER] = MAX(made->number, NOT_APPLICABLE),
			    [CALL_RESULT] = made->result, [CALL_ERROR] = call.error);
}

void call_source_forget(struct call_source *source, const struct definition_set *kept)
{
	definition_set_prune(kept, FIELD_STRING, &source->call_names);
	definition_set_prune(kept, FIELD_STRING, &source->addresses);
}
