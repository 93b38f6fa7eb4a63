/* An input that is no PDB is taken as a linker's name, which reaches the undecorator far faster. */
#include "symbol_file.h"
#include "symbols/formats/names/plain_name.h"
#include "symbols/formats/pdb/msf.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (msf_sniff(cursor_over(data, size))) {
		look_up_everywhere(data, size);
		return 0;
	}
	g_autoptr(GStringChunk) texts = g_string_chunk_new(64);
	g_autofree char *name = g_strndup((const char *)data, MIN(size, UINT16_MAX));

	check_text(plain_name_keep(texts, name ?: "", NAMES_OF_X86_LINKER));
	return 0;
}
