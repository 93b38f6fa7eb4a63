#include "symbol_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	look_up_everywhere(data, size);
	return 0;
}
