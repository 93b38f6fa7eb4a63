/* USDT probes, as SystemTap's own header places them, with arguments of each form. */
#include <stdint.h>
#include <sys/sdt.h>

static volatile int16_t global = -3;

__attribute__((noinline)) void pass(int64_t large, uint8_t small, const char *text)
{
	DTRACE_PROBE5(probed, passed, large, small, text, 42, global);
}

int main(void)
{
	static char text[16] = "in memory";

	*(volatile char *)text = 'I';
	pass(-5000000000, 200, text);
	return 0;
}
