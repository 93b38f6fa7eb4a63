/* scatter FILE: a thousand small writes at offsets that do not compress. */
#include <fcntl.h>
#include <unistd.h>

#include "expect.h"
#include "spin.h"

static KEPT void scatter(int fd)
{
	unsigned long state = (unsigned long)getpid();

	for (int i = 0; i < 1000; i++) {
		state = state * 6364136223846793005UL + 1442695040888963407UL;
		MUST(pwrite(fd, "", 1, (off_t)(state >> 48)));
		if (i % 100 == 0) /* lets the recorder keep up */
			usleep(2000);
	}
	STAY();
}

int main(int argc, char **argv)
{
	scatter((int)MUST(open(argv[argc - 1], O_WRONLY | O_CREAT, 0600)));
	return 0;
}
