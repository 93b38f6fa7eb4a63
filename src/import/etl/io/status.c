#include "import/etl/io/status.h"

enum {
	SEVERITY_ERROR = 3
};

static const struct {
	uint32_t status;
	const char *name;
} errors[] = {
	{ 0xc0000001, "STATUS_UNSUCCESSFUL" },
	{ 0xc000000d, "STATUS_INVALID_PARAMETER" },
	{ 0xc000000f, "STATUS_NO_SUCH_FILE" },
	{ 0xc0000010, "STATUS_INVALID_DEVICE_REQUEST" },
	{ 0xc0000011, "STATUS_END_OF_FILE" },
	{ 0xc0000022, "STATUS_ACCESS_DENIED" },
	{ 0xc0000023, "STATUS_BUFFER_TOO_SMALL" },
	{ 0xc0000033, "STATUS_OBJECT_NAME_INVALID" },
	{ 0xc0000034, "STATUS_OBJECT_NAME_NOT_FOUND" },
	{ 0xc0000035, "STATUS_OBJECT_NAME_COLLISION" },
	{ 0xc000003a, "STATUS_OBJECT_PATH_NOT_FOUND" },
	{ 0xc0000043, "STATUS_SHARING_VIOLATION" },
	{ 0xc0000056, "STATUS_DELETE_PENDING" },
	{ 0xc000007f, "STATUS_DISK_FULL" },
	{ 0xc00000ba, "STATUS_FILE_IS_A_DIRECTORY" },
	{ 0xc00000bb, "STATUS_NOT_SUPPORTED" },
	{ 0xc0000101, "STATUS_DIRECTORY_NOT_EMPTY" },
	{ 0xc0000103, "STATUS_NOT_A_DIRECTORY" },
	{ 0xc0000120, "STATUS_CANCELLED" },
	{ 0xc0000121, "STATUS_CANNOT_DELETE" },
	{ 0xc0000275, "STATUS_NOT_A_REPARSE_POINT" },
};

uint32_t status_write_error(struct trace_writer *writer, uint32_t status)
{
	char number[sizeof("0xc0000000")];

	if (status >> 30 != SEVERITY_ERROR)
		return 0;
	for (size_t i = 0; i < G_N_ELEMENTS(errors); i++)
		if (errors[i].status == status)
			return trace_write_word(writer, errors[i].name);
	g_snprintf(number, sizeof(number), "0x%08x", status);
	return trace_write_string(writer, number);
}
