/* The kernel's records that have no table of their own, and so are shown as a provider's. */
#include "import/etl/providers/providers.h"

#define KERNEL_PROVIDER "Windows Kernel"

/* A field is NAME:TYPE:LENGTH:FORMAT, in the words of an event type. */
#define PORTS " dport:uint16::port sport:uint16::port"
#define CONNECTION_4 "PID:uint32 size:uint32 daddr:uint32::ipv4 saddr:uint32::ipv4" PORTS
#define CONNECTION_6 "PID:uint32 size:uint32 daddr:bytes:16:ipv6 saddr:bytes:16:ipv6" PORTS
#define OPTIONS                                                                                    \
	" mss:uint16 sackopt:uint16 tsopt:uint16 wsopt:uint16 rcvwin:uint32 rcvwinscale:int16"     \
	" sndwinscale:int16"
#define SEQUENCE " seqnum:uint32 connid:pointer"
#define FAULT "VirtualAddress:pointer ProgramCounter:pointer"
#define PRIORITY "ThreadId:uint32 OldPriority:uint8 NewPriority:uint8 Reserved:uint16"
#define KEY "InitialTime:int64 Status:uint32::hex Index:uint32 KeyHandle:pointer KeyName:utf16"

/* clang-format off */
static const struct kernel_type {
	enum etl_group group;
	uint8_t opcode;
	const char *name;
	const char *fields; /* from version 2 on */
} kernel_types[] = {
	{ GROUP_TCP, 12, "Connect", CONNECTION_4 OPTIONS SEQUENCE },
	{ GROUP_TCP, 13, "Disconnect", CONNECTION_4 SEQUENCE },
	{ GROUP_TCP, 14, "Retransmit", CONNECTION_4 SEQUENCE },
	{ GROUP_TCP, 15, "Accept", CONNECTION_4 OPTIONS SEQUENCE },
	{ GROUP_TCP, 16, "Reconnect", CONNECTION_4 SEQUENCE },
	{ GROUP_TCP, 18, "TCPCopy", CONNECTION_4 SEQUENCE },
	{ GROUP_TCP, 28, "Connect", CONNECTION_6 OPTIONS SEQUENCE },
	{ GROUP_TCP, 29, "Disconnect", CONNECTION_6 SEQUENCE },
	{ GROUP_TCP, 30, "Retransmit", CONNECTION_6 SEQUENCE },
	{ GROUP_TCP, 31, "Accept", CONNECTION_6 OPTIONS SEQUENCE },
	{ GROUP_TCP, 32, "Reconnect", CONNECTION_6 SEQUENCE },
	{ GROUP_TCP, 34, "TCPCopy", CONNECTION_6 SEQUENCE },
	{ GROUP_MEMORY, 13, "GuardPageFault", FAULT },
	{ GROUP_MEMORY, 14, "HardPageFault", FAULT },
	{ GROUP_MEMORY, 15, "AccessViolation", FAULT },
	{ GROUP_PERFORMANCE, 47, "PMCSample", "InstructionPointer:pointer ThreadId:uint32 ProfileSource:uint16 Reserved:uint16" },
	{ GROUP_PERFORMANCE, 51, "SysClEnter", "SysCallAddress:pointer" },
	{ GROUP_PERFORMANCE, 52, "SysClExit", "SysCallNtStatus:uint32::hex" },
	{ GROUP_THREAD, 48, "SetPriority", PRIORITY },
	{ GROUP_THREAD, 49, "SetBasePriority", PRIORITY },
	{ GROUP_THREAD, 51, "SetPagePriority", PRIORITY },
	{ GROUP_THREAD, 52, "SetIoPriority", PRIORITY },
	{ GROUP_REGISTRY, 10, "Create", KEY },
	{ GROUP_REGISTRY, 11, "Open", KEY },
	{ GROUP_REGISTRY, 12, "Delete", KEY },
	{ GROUP_REGISTRY, 13, "Query", KEY },
	{ GROUP_REGISTRY, 14, "SetValue", KEY },
	{ GROUP_REGISTRY, 15, "DeleteValue", KEY },
	{ GROUP_REGISTRY, 16, "QueryValue", KEY },
	{ GROUP_REGISTRY, 17, "EnumerateKey", KEY },
	{ GROUP_REGISTRY, 18, "EnumerateValueKey", KEY },
	{ GROUP_REGISTRY, 20, "SetInformation", KEY },
	{ GROUP_REGISTRY, 22, "KCBCreate", KEY },
	{ GROUP_REGISTRY, 23, "KCBDelete", KEY },
	{ GROUP_REGISTRY, 25, "KCBRundownEnd", KEY },
	{ GROUP_REGISTRY, 27, "Close", KEY },
};
/* clang-format on */

/* Takes `type`. */
static struct event_type *add_fields(struct event_type *type, const char *list)
{
	AUTO(event_type) *bare = type;
	g_auto(GStrv) fields = g_strsplit(list, " ", -1);

	bare->is_opaque = false;
	g_autofree char *head = event_type_format(bare);
	g_autoptr(GString) text = g_string_new(head);

	for (char **field = fields; *field; field++) {
		g_auto(GStrv) words = g_strsplit(*field, ":", 3);

		g_string_append_printf(text, "field\t%s\t%s\t\t%s\n", words[0], words[1],
				       words[2] ? g_strdelimit(words[2], ":", '\t') : "");
	}
	return event_type_parse(text->str);
}

struct event_type *kernel_types_complete(struct event_type *type, const struct etl_record *record)
{
	const struct etl_class *class = etl_class_of_group(record->group);
	const struct kernel_type *known = NULL;

	for (size_t i = 0; i < G_N_ELEMENTS(kernel_types); i++)
		if (kernel_types[i].group == record->group &&
		    kernel_types[i].opcode == record->opcode)
			known = &kernel_types[i];
	g_autofree char *group =
		class ? g_strdup(class->name) : g_strdup_printf("Group%u", record->group);
	g_autofree char *name = known ? g_strconcat(group, "/", known->name, NULL)
				      : g_strdup_printf("%s/%u", group, record->opcode);

	type->provider = event_type_keep(type, KERNEL_PROVIDER);
	type->name = event_type_keep(type, name);
	return known && record->version >= 2 ? add_fields(type, known->fields) : type;
}
