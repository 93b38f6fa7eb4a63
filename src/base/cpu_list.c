#include "base/cpu_list.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#include "base/files.h"
#include "base/scope.h"

GArray *cpu_list_parse(const char *text)
{
	g_autoptr(GArray) cpus = g_array_new(false, false, sizeof(uint32_t));

	for (char *end; g_ascii_isdigit(*text); text = end + 1) {
		unsigned long first = strtoul(text, &end, 10);
		unsigned long last = *end == '-' ? strtoul(end + 1, &end, 10) : first;

		if (first > last || last >= MOST_CPUS || cpus->len > MOST_CPUS)
			return NULL;
		for (uint32_t cpu = (uint32_t)first; cpu <= last; cpu++)
			g_array_append_val(cpus, cpu);
		if (*end != ',')
			return *end ? NULL : take(cpus);
	}
	return NULL;
}

char *cpu_list_online(void)
{
	return file_read_text("/sys/devices/system/cpu/online") ?: g_strdup("");
}
