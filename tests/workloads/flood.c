/* flood MS: sends datagrams into the guest's dummy network card, whose driver is a module. */
#include <arpa/inet.h>
#include <sys/socket.h>

#include "spin.h"

int main(int argc, char **argv)
{
	struct sockaddr_in nowhere = { AF_INET, htons(9), { inet_addr("192.0.2.2") } };
	int out = socket(AF_INET, SOCK_DGRAM, 0);

	if (setsockopt(out, SOL_SOCKET, SO_BINDTODEVICE, "dummy0", sizeof("dummy0")) < 0)
		return 1;
	for (long end = cpu_us() + number(argv[argc - 1]) * 1000; cpu_us() < end;)
		for (int i = 0; i < 50; i++)
			sendto(out, "x", 1, 0, (const struct sockaddr *)&nowhere, sizeof(nowhere));
	return 0;
}
