/* One spelling for a function, whichever kind of file or record named it. */
#pragma once

#include <glib.h>

enum name_style {
	NAMES_OF_UNIX,
	NAMES_OF_WINDOWS,
	NAMES_OF_X86_LINKER, /* of Windows, where C names are decorated too: `_f`, `_f@8`, `@f@8` */
};

/* As `ns::Class::method`: undecorated, and without return type or parameters. Never NULL. */
const char *plain_name_keep(GStringChunk *texts, const char *raw, enum name_style style);
