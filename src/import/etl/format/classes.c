#include "import/etl/format/classes.h"

#include <glib.h>

/* clang-format off */
static const struct etl_class classes[] = {
	{ GROUP_IMAGE_ID, "ImageID", GUID(0xb3e675d7, 0x2554, 0x4f18, 0x830b2762732560de) },
	{ GROUP_TRACE, "EventTrace", GUID(0x68fdd900, 0x4a3e, 0x11d1, 0x84f40000f80464e3) },
	{ GROUP_DISK, "DiskIo", GUID(0x3d6fa8d4, 0xfe05, 0x11d0, 0x9dda00c04fd7ba7c) },
	{ GROUP_MEMORY, "PageFault", GUID(0x3d6fa8d3, 0xfe05, 0x11d0, 0x9dda00c04fd7ba7c) },
	{ GROUP_PROCESS, "Process", GUID(0x3d6fa8d0, 0xfe05, 0x11d0, 0x9dda00c04fd7ba7c) },
	{ GROUP_FILE, "FileIo", GUID(0x90cbdc39, 0x4a3e, 0x11d1, 0x84f40000f80464e3) },
	{ GROUP_THREAD, "Thread", GUID(0x3d6fa8d1, 0xfe05, 0x11d0, 0x9dda00c04fd7ba7c) },
	{ GROUP_TCP, "TcpIp", GUID(0x9a280ac0, 0xc8e0, 0x11d1, 0x84e200c04fb998a2) },
	{ GROUP_UDP, "UdpIp", GUID(0xbf3a50c5, 0xa9c9, 0x4988, 0xa0052df0b7c80f80) },
	{ GROUP_REGISTRY, "Registry", GUID(0xae53722e, 0xc863, 0x11d2, 0x865900c04fa321a1) },
	{ GROUP_CONFIGURATION, "SystemConfig", GUID(0x01853a65, 0x418f, 0x4f36, 0xaefcdc0f1d2fd235) },
	{ GROUP_PERFORMANCE, "PerfInfo", GUID(0xce1dbfb4, 0x137e, 0x4da6, 0x87b03f59aa102cbc) },
	{ GROUP_IMAGE, "Image", GUID(0x2cb15d1d, 0x5fc1, 0x11d2, 0xabe100a0c911f518) },
	{ GROUP_STACK, "StackWalk", GUID(0xdef2fe46, 0x7bd6, 0x4b80, 0xbd94f57fe20d0ce3) },
	{ GROUP_SYSTEM_FACTS, "SystemPaths", GUID(0x9b79ee91, 0xb5fd, 0x41c0, 0xa2434248e266e9d0) },
	{ GROUP_METADATA, "EventMetadata", GUID(0xbbccf6c1, 0x6cd1, 0x48c4, 0x80ff839482e37671) },
	{ GROUP_ASSESSMENT, "WinSAT", GUID(0xed54dff8, 0xc409, 0x4cf6, 0xbf8305e1e61a09c4) },
};
/* clang-format on */

const struct etl_class *etl_class_of_group(enum etl_group group)
{
	for (size_t i = 0; i < G_N_ELEMENTS(classes); i++)
		if (classes[i].group == group)
			return &classes[i];
	return NULL;
}

enum etl_group etl_group_of_guid(struct guid guid)
{
	static const struct guid start_of_other_xml = GUID(0xbf6ef1cb, 0, 0, 0);

	for (size_t i = 0; i < G_N_ELEMENTS(classes); i++)
		if (guid_equal(classes[i].guid, guid))
			return classes[i].group;
	return memcmp(&guid, &start_of_other_xml, 4) == 0 ? GROUP_ASSESSMENT : GROUP_PROVIDER;
}
