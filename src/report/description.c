#include "report/description.h"

#include "tables/catalog.h"

struct description *description_load(struct model *model)
{
	struct description *description = g_new(struct description, 1);

	*description = (struct description){
		.session = rows_adopt(table_of_events(model, EVENT_SESSION)),
		.machine = rows_adopt(table_of_events(model, EVENT_MACHINE)),
		.disks = rows_adopt(table_of_events(model, EVENT_DISK_DEVICE)),
		.network_cards = rows_adopt(table_of_events(model, EVENT_NETWORK_CARD)),
	};
	return description;
}

void description_free(struct description *description)
{
	rows_free(description->session);
	rows_free(description->machine);
	rows_free(description->disks);
	rows_free(description->network_cards);
	g_free(description);
}

const char *description_text(const struct rows *part, const char *column)
{
	return part->count ? rows_text(part, 0, column) : "";
}

int64_t description_number(const struct rows *part, const char *column)
{
	return part->count ? rows_number(part, 0, column) : 0;
}

int description_pointer_bytes(const struct description *description)
{
	const char *architecture = description_text(description->machine, "architecture");

	return g_str_equal(architecture, ARCHITECTURE_OF_32_BITS) ? 4 : 8;
}
