#include "harness.h"

#include <sys/mman.h>

#include "base/files.h"

enum {
	MOST_TESTS = 256
};

static struct {
	const char *path;
	void (*run)(void);
} tests[MOST_TESTS];
static size_t test_count;

void harness_register(const char *path, void (*test)(void))
{
	tests[test_count].path = path;
	tests[test_count++].run = test;
}

void assert_fails_with(struct error *error, const char *part_of_message)
{
	if (!error || !strstr(error->message, part_of_message))
		g_error("expected an error with '%s', not '%s'", part_of_message,
			error ? error->message : "success");
	error_free(error);
}

GRand *harness_random(void)
{
	return g_rand_new_with_seed(g_ascii_strtoull(g_getenv("XLENS_TEST_SEED") ?: "1", NULL, 10));
}

int harness_file(const void *bytes, size_t size)
{
	int fd = memfd_create("test", 0);

	g_assert_true(file_write_all(fd, bytes, size));
	return fd;
}

GBytes *harness_read(int fd)
{
	size_t size = (size_t)lseek(fd, 0, SEEK_END);
	void *bytes = g_malloc(size);

	g_assert_cmpint(pread(fd, bytes, size, 0), ==, size);
	return g_bytes_new_take(bytes, size);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	for (size_t i = 0; i < test_count; i++)
		g_test_add_func(tests[i].path, tests[i].run);
	return g_test_run();
}
