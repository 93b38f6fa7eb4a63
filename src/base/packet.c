#include "base/packet.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

union control {
	struct cmsghdr header;
	char space[CMSG_SPACE(PACKET_MAX_FDS * sizeof(int))];
};

bool packet_send(int socket, const GByteArray *packet, const int *fds, unsigned fd_count)
{
	struct iovec bytes = { packet->data, packet->len };
	struct msghdr message = { .msg_iov = &bytes, .msg_iovlen = 1 };
	union control control = { .space = { 0 } };

	if (fd_count) {
		control.header.cmsg_level = SOL_SOCKET;
		control.header.cmsg_type = SCM_RIGHTS;
		control.header.cmsg_len = CMSG_LEN(fd_count * sizeof(int));
		memcpy(CMSG_DATA(&control.header), fds, fd_count * sizeof(int));
		message.msg_control = &control;
		message.msg_controllen = CMSG_SPACE(fd_count * sizeof(int));
	}
	return TEMP_FAILURE_RETRY(sendmsg(socket, &message, MSG_NOSIGNAL)) >= 0;
}

GBytes *packet_receive(int socket, int *fds)
{
	g_autofree void *buffer = g_malloc(PACKET_MAX_BYTES);
	struct iovec bytes = { buffer, PACKET_MAX_BYTES };
	union control control = { .space = { 0 } };
	struct msghdr message = {
		.msg_iov = &bytes,
		.msg_iovlen = 1,
		.msg_control = fds ? &control : NULL,
		.msg_controllen = fds ? sizeof(control) : 0,
	};

	errno = 0;
	ssize_t size = TEMP_FAILURE_RETRY(recvmsg(socket, &message, MSG_CMSG_CLOEXEC));

	for (int i = 0; fds && i < PACKET_MAX_FDS; i++)
		fds[i] = -1;
	if (size <= 0)
		return NULL;
	if (fds && control.header.cmsg_type == SCM_RIGHTS)
		memcpy(fds, CMSG_DATA(&control.header), control.header.cmsg_len - CMSG_LEN(0));
	return g_bytes_new(buffer, (size_t)size);
}
