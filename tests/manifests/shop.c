/* Logs each event of shop.man, and a sale for each argument. It is both C99 and C++11. */
#include "shop.h"

static void sell(void)
{
	static const uint16_t utf16[] = { 't', 0xe9, 0xd83c, 0xdf75, 0 };

	EventWriteServeStart("Ada");
	EventWriteSold(L"caf\u00e9", 250, 1, 5);
	EventWriteSold(utf16, -1, 2, 9);
	EventWriteSold(NULL, 0, 7, 0);
	EventWriteServeStop();
}

static void count(void)
{
	static const uint16_t heights[] = { 30, 45 };
	static const struct {
		uint32_t row;
		int32_t tins[2];
	} shelves[] = { { 1, { 2, 3 } }, { 4, { 5, -6 } } };
	static const char labels[] = "top\0bottom";

	EventWriteCounted(2, heights, sizeof(shelves[0]), shelves, sizeof(labels), labels, 2,
			  "\xca\xfe", "ABCDEF", 9);
	EventWriteShop_EVENT_0x0();
}

static void audit(void)
{
	static const struct xlens_guid guid = { 1, 2, 3, { 4, 5, 6, 7, 8, 9, 10, 11 } };
	static const uint64_t filetime = UINT64_C(116444736010000000);
	static const uint16_t systemtime[] = { 2001, 2, 6, 3, 4, 5, 6, 7 };
	static const uint8_t sid[] = { 1, 1, 0, 0, 0, 0, 0, 5, 18, 0, 0, 0 };
	static const uint8_t ipv6[16] = { 0x20, 0x01, 0x0d, 0xb8 };
	static const uint8_t peer[] = { 2, 0, 0x1f, 0x90, 192, 0, 2, 7 };

	EventWriteNumbers(-8, 65535, INT64_MIN, UINT64_MAX, 0.1f, 2.5, 1, (void *)0x1000, 0xbeef);
	EventWriteWindows(&guid, &filetime, systemtime, sid, 0x010200c0, 0x5000, ipv6, peer, 2,
			  L"abc", 3, "\1\2\3");
}

int main(int argc, char **argv)
{
	if (SHOP_STOCK != 2 || SHOP_CHATTY != 16 || SHOP_SERVE != 1)
		return 1;
	if (EventRegisterShop() != 0 || EventRegisterShop_Door() != 0)
		return 2;
	EventWriteOpened();
	sell();
	if (EventEnabledCounted())
		count();
	audit();
	for (int i = 1; i < argc; i++)
		EventWriteSold(argv[i], i, 1, 0);
	return EventUnregisterShop();
}
