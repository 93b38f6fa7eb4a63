/* The tables whose rows are calls: on files, on sockets, on memory, and of any kind. */
#include "base/id_map.h"
#include "tables/actors.h"
#include "tables/io/io_table.h"

enum {
	ENDPOINT = EVENT_MAX_FIELDS
};

static const struct column file_columns[] = {
	IO_TIME_COLUMN,
	IO_BYTES_COLUMN(FILE_BYTES),
	IO_DURATION_COLUMN,
	IO_THREAD_COLUMNS,
	{ "op", COLUMN_KEYWORD, IO_OP },
	{ "call", COLUMN_KEYWORD, FILE_CALL, NULL, COLUMN_DETAIL },
	{ "offset", COLUMN_NUMBER, FILE_OFFSET, if_applicable },
	{ "requested_bytes", COLUMN_NUMBER, FILE_REQUESTED, if_applicable, COLUMN_DETAIL },
	{ "result", COLUMN_NUMBER, FILE_RESULT, NULL, COLUMN_DETAIL },
	{ "error", COLUMN_KEYWORD, FILE_ERROR },
	IO_FILE_COLUMNS(FILE_PATH),
	{ "deleted", COLUMN_BOOLEAN, FILE_IS_DELETED, NULL, COLUMN_DETAIL },
	{ "other_file", COLUMN_TEXT, FILE_OTHER_PATH },
	{ "open_flags", COLUMN_KEYWORD, FILE_OPEN_FLAGS, NULL, COLUMN_DETAIL },
	IO_STACK_COLUMNS,
	{ 0 },
};

static const struct column system_call_columns[] = {
	IO_TIME_COLUMN,
	IO_DURATION_COLUMN,
	IO_THREAD_COLUMNS,
	{ "name", COLUMN_KEYWORD, IO_OP },
	{ "number", COLUMN_NUMBER, CALL_NUMBER, if_applicable, COLUMN_DETAIL },
	{ "result", COLUMN_NUMBER, CALL_RESULT },
	{ "error", COLUMN_KEYWORD, CALL_ERROR },
	IO_STACK_COLUMNS,
	{ 0 },
};

static const struct column network_columns[] = {
	IO_TIME_COLUMN,
	IO_BYTES_COLUMN(NETWORK_BYTES),
	IO_DURATION_COLUMN,
	IO_THREAD_COLUMNS,
	{ "op", COLUMN_KEYWORD, IO_OP },
	{ "protocol", COLUMN_KEYWORD, NETWORK_PROTOCOL },
	{ "local_address", COLUMN_TEXT, NETWORK_LOCAL_ADDRESS, NULL, COLUMN_DETAIL },
	{ "local_port", COLUMN_NUMBER, NETWORK_LOCAL_PORT },
	{ "remote_address", COLUMN_TEXT, NETWORK_REMOTE_ADDRESS, NULL, COLUMN_DETAIL },
	{ "remote_port", COLUMN_NUMBER, NETWORK_REMOTE_PORT, NULL, COLUMN_DETAIL },
	{ "endpoint", COLUMN_TEXT, ENDPOINT },
	IO_STACK_COLUMNS,
	{ 0 },
};

static const struct column allocation_columns[] = {
	IO_TIME_COLUMN,
	IO_BYTES_COLUMN(ALLOCATION_BYTES),
	IO_DURATION_COLUMN,
	IO_THREAD_COLUMNS,
	{ "op", COLUMN_KEYWORD, IO_OP },
	{ "call", COLUMN_KEYWORD, ALLOCATION_CALL },
	{ "address", COLUMN_ADDRESS, ALLOCATION_ADDRESS },
	IO_STACK_COLUMNS,
	{ 0 },
};

static void fill_files(struct table *table, struct time_range range)
{
	io_table_fill(table, EVENT_FILE_IO, range);
}

static void fill_system_calls(struct table *table, struct time_range range)
{
	io_table_fill(table, EVENT_SYSTEM_CALL, range);
}

/* A row has a pid only if its thread is not known. */
static void resolve_threadless(struct table *table)
{
	for (size_t row = 0; row < table->row_count; row++) {
		uint32_t pid = (uint32_t)vector_get(&table->vectors[NETWORK_PID], row);

		if (pid)
			vector_set(&table->vectors[IO_TID], row,
				   actors_process_at(table->model->actors, pid,
						     vector_get(&table->vectors[EVENT_TIME], row)));
	}
}

static void fill_network(struct table *table, struct time_range range)
{
	AUTO_ID_MAP endpoints = { 0 };

	io_table_fill(table, EVENT_NETWORK_IO, range);
	resolve_threadless(table);
	table->vectors[ENDPOINT] = vector_new(table->row_count, false);
	for (size_t row = 0; row < table->row_count; row++) {
		int64_t address = vector_get(&table->vectors[NETWORK_REMOTE_ADDRESS], row);
		uint32_t port = (uint32_t)vector_get(&table->vectors[NETWORK_REMOTE_PORT], row);
		uint32_t id = id_map_get(&endpoints, (uint64_t)address, port);

		if (!id) {
			const char *host = model_text(table->model, address);
			g_autofree char *text = g_strdup_printf(
				strchr(host, ':') ? "[%s]:%u" : "%s:%u", host, port);

			bool is_known = !g_str_equal(host, "0.0.0.0") && !g_str_equal(host, "::");

			id = (uint32_t)model_intern(table->model, is_known ? text : UNKNOWN_NAME);
			id_map_put(&endpoints, (uint64_t)address, port, id);
		}
		vector_set(&table->vectors[ENDPOINT], row, id);
	}
}

static void fill_allocations(struct table *table, struct time_range range)
{
	io_table_fill(table, EVENT_ALLOCATION, range);
}

const struct table_type files_table = { "files", "a file operation", file_columns, fill_files,
					"FILE_IO" };
const struct table_type syscalls_table = { "syscalls", "a system call", system_call_columns,
					   fill_system_calls, "SYSCALL" };
const struct table_type network_table = { "network", "a send or a receive on an internet socket",
					  network_columns, fill_network, "NETWORKTRACE" };
const struct table_type allocations_table = { "allocations",
					      "memory taken from the kernel, or given back",
					      allocation_columns, fill_allocations, "VIRT_ALLOC" };
