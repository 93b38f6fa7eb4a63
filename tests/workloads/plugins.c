/*
 * plugins MS LIBRARY...: runs each library's main() for that long and unloads it; then spins by
 * itself.
 */
#include <dlfcn.h>

#include "spin.h"

int main(int argc, char **argv)
{
	for (int i = 2; i < argc; i++) {
		void *library = dlopen(argv[i], RTLD_NOW);

		if (!library)
			return 1;
		((int (*)(int, char **))dlsym(library, "main"))(1, argv + 1);
		dlclose(library);
	}
	SPIN(600);
	return 0;
}
