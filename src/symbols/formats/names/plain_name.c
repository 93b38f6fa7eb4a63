#include "symbols/formats/names/plain_name.h"

#include <string.h>

#include "symbols/demangle.h"
#include "symbols/formats/names/signature.h"

const char *plain_name_keep(GStringChunk *texts, const char *raw, enum name_style style)
{
	g_autofree char *name = signature_name(raw);

	name[strnlen(name, LONGEST_FUNCTION_NAME)] = '\0';
	return g_string_chunk_insert_const(texts, name);
}
