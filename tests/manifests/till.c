/* Packs its own values: for the classes of till.mof, and for an event of shop.man. */
#include <xlens.h>

#define DRAWER "{C48F2B67-0E93-45A1-8D5C-3B7E6A90F124}"

XLENS_DEFINE_PROVIDER(till, "Till", "{7A3C9E05-61D4-4B8F-B2A7-E90C15F3D846}");
XLENS_DEFINE_PROVIDER(shop, "Corner Shop", "{5B0E7C11-3A52-4D6E-9F10-7C2A81D4E6B3}");

int main(void)
{
	static const uint8_t moved[] = {
		0xef, 0xbe, 0, 0, 'B', 0, 'o', 0, 0, 0, 2, 2, 5, 0, 0xff, 0xff, 192, 0, 2, 1,
	};
	static const uint8_t sale[] = { 'e', 0, 0, 0, 99, 0, 0, 0, 2, 0, 0, 0, 4, 0, 0, 0 };

	if (xlens_register(&till) != 0 || xlens_register(&shop) != 0)
		return 1;
	XLENS_CLASSIC(till, DRAWER, 11, 2, XLENS_INFO, moved, sizeof(moved));
	XLENS_CLASSIC(till, DRAWER, 10, 1, XLENS_INFO, moved, 4);
	XLENS_CLASSIC(till, DRAWER, 12, 2, XLENS_INFO, moved, 2); /* no class has this type */
	XLENS_PACKED(shop, 1, 2, XLENS_INFO, 1, sale, sizeof(sale));
	XLENS_PACKED(shop, 1, 2, XLENS_INFO, 1, sale, 10); /* it ends inside its third field */
	return 0;
}
