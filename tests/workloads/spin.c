/* spin MS: spins in one function, whose name -DSPINNER changes. */
#include "spin.h"

#ifndef SPINNER
#define SPINNER spinner
#endif

KEPT void SPINNER(long ms)
{
	SPIN(ms);
}

int main(int argc, char **argv)
{
	SPINNER(number(argv[argc - 1]));
	STAY();
	return 0;
}
