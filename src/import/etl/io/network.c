/* Sends and receives. Windows logs them wherever its stack runs, so they say only their process. */
#include <arpa/inet.h>

#include "import/etl/code/stacks.h"
#include "import/etl/io/io.h"
#include "import/etl/machine/tasks.h"
#include "import/etl/schedule/schedule.h"

enum {
	OPCODE_SEND = 10,     /* the next is a receive */
	OPCODE_FOR_IPV6 = 16, /* is added to both */
};

static uint32_t read_address(struct import *import, struct cursor *in, bool is_ipv6)
{
	const uint8_t *bytes = cursor_bytes(in, is_ipv6 ? 16 : 4);
	char text[INET6_ADDRSTRLEN];

	return trace_write_string(
		import->writer,
		bytes ? inet_ntop(is_ipv6 ? AF_INET6 : AF_INET, bytes, text, sizeof(text)) : NULL);
}

static void survey_traffic(struct import *import, struct etl_record *record)
{
	tasks_mention(import, cursor_le32(&record->payload), ETL_NOBODY, record->time_ns);
}

static void convert_traffic(struct import *import, struct etl_record *record)
{
	struct cursor *in = &record->payload;
	bool is_ipv6 = record->opcode > OPCODE_FOR_IPV6;
	bool is_send = record->opcode % OPCODE_FOR_IPV6 == OPCODE_SEND;
	/* TCP calls its peer the destination either way, and UDP goes by the packet. */
	size_t remote = record->group == GROUP_UDP && !is_send;
	uint32_t pid = cursor_le32(in);
	uint32_t bytes = cursor_le32(in);
	uint32_t tid = switches_thread_of(import, record);
	bool is_its_own = tid != ETL_NOBODY && tasks_pid_of(import, tid, record->time_ns) == pid;
	uint32_t addresses[2];
	uint16_t ports[2];

	for (size_t i = 0; i < 2; i++)
		addresses[i] = read_address(import, in, is_ipv6);
	for (size_t i = 0; i < 2; i++)
		ports[i] = ntohs(cursor_le16(in));
	if (in->failed)
		return;
	trace_write(
		import->writer, EVENT_NETWORK_IO,
		record->time_ns, [IO_CPU] = record->cpu, [IO_TID] = is_its_own ? tid : 0,
		[IO_STACK] = is_its_own ? etl_stack_write_own(import, record, tid) : 0,
		[IO_OP] = trace_write_word(import->writer, is_send ? "send" : "receive"),
		[NETWORK_PROTOCOL] = trace_write_word(import->writer,
						      record->group == GROUP_TCP ? "tcp" : "udp"),
		[NETWORK_BYTES] = bytes, [NETWORK_LOCAL_ADDRESS] = addresses[!remote],
		[NETWORK_LOCAL_PORT] = ports[!remote], [NETWORK_REMOTE_ADDRESS] = addresses[remote],
		[NETWORK_REMOTE_PORT] = ports[remote], [NETWORK_PID] = is_its_own ? 0 : pid);
}

#define TRAFFIC(group, first)                                                                      \
	{                                                                                          \
		group, first, (first) + 1, survey_traffic, convert_traffic, "NETWORKTRACE"         \
	}

static const struct hook hooks[] = {
	TRAFFIC(GROUP_TCP, OPCODE_SEND),
	TRAFFIC(GROUP_TCP, OPCODE_SEND + OPCODE_FOR_IPV6),
	TRAFFIC(GROUP_UDP, OPCODE_SEND),
	TRAFFIC(GROUP_UDP, OPCODE_SEND + OPCODE_FOR_IPV6),
	END_OF_HOOKS,
};

const struct area network_area = { hooks };
