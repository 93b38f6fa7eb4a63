/* What nearly every file includes, for the builds that compile it only once. */
#include <glib.h>
