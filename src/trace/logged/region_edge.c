#include "trace/logged/region_edge.h"

#include "base/text.h"

/* `region` is what comes before the word, and may be empty. */
static struct region_edge split_name(const char *name)
{
	static GRegex *pattern;
	g_autoptr(GMatchInfo) match = NULL;

	/* A word begins at a capital or after a separator. A version, as in GCEnd_V1, may follow.
	 */
	if (g_once_init_enter(&pattern))
		g_once_init_leave(
			&pattern,
			g_regex_new("(?:^|[-_ ./]+|(?=[A-Z][a-z]))"
				    "(?i:(start|begin|enter|entry)|stop|end|done|exit|return)"
				    "(?:_V[0-9]+)?$",
				    G_REGEX_RAW, 0, NULL));
	int start;
	int opening = -1;

	if (strlen(name) > 1024 || !g_regex_match(pattern, name, 0, &match) ||
	    !g_match_info_fetch_pos(match, 0, &start, NULL))
		return (struct region_edge){ EDGE_OF_NOTHING };
	g_match_info_fetch_pos(match, 1, &opening, NULL);
	return (struct region_edge){ opening >= 0 ? EDGE_OPENS : EDGE_CLOSES,
				     g_strndup(name, (size_t)start), true };
}

struct region_edge region_edge_of(const struct event_type *type)
{
	bool is_declared = type->opcode == OPCODE_START || type->opcode == OPCODE_STOP;
	struct region_edge by_name = split_name(type->name);
	struct region_edge by_opcode = split_name(is_declared ? "" : type->opcode_name);
	g_autofree char *name_stem = by_name.region;
	g_autofree char *opcode_stem = by_opcode.region;
	struct region_edge edge = by_opcode.side ? by_opcode : by_name;
	const char *name = by_opcode.side ? opcode_stem : name_stem;

	if (is_declared) {
		edge = (struct region_edge){ type->opcode == OPCODE_START ? EDGE_OPENS
									  : EDGE_CLOSES };
		/* Both events of a self-describing pair have the region's own name. */
		name = *type->task_name	       ? type->task_name
		       : type->id && name_stem ? name_stem
					       : type->name;
	}
	if (edge.side)
		edge.region = g_strdup(*name		  ? name
				       : *type->task_name ? type->task_name
							  : type->provider);
	return edge;
}

bool names_event(const char *typed, const char *provider, const char *name)
{
	size_t length = strlen(provider);

	return text_equal_nocase(typed, name) ||
	       (g_ascii_strncasecmp(typed, provider, length) == 0 && typed[length] == ':' &&
		text_equal_nocase(typed + length + 1, name));
}
