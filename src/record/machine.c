#include "record/machine.h"

#include <sys/sysinfo.h>
#include <sys/utsname.h>

#include "base/cpu_list.h"
#include "base/files.h"
#include "base/text.h"

enum {
	SECTOR_BYTES = 512
}; /* what sysfs counts in, whatever the disk's own size */

typedef void device_describer(struct trace_writer *writer, int64_t time_ns, const char *folder);

static uint32_t text_attribute(struct trace_writer *writer, const char *folder, const char *name)
{
	g_autofree char *text = file_read_text("%s/%s", folder, name);

	return trace_write_string(writer, text);
}

static int64_t number_attribute(const char *folder, const char *name)
{
	g_autofree char *text = file_read_text("%s/%s", folder, name);

	return text && *text != '-' ? g_ascii_strtoll(text, NULL, 10) : 0;
}

static void describe_disk(struct trace_writer *writer, int64_t time_ns, const char *folder)
{
	int64_t sectors = number_attribute(folder, "size");

	if (!sectors)
		return;
	trace_write(writer, EVENT_DISK_DEVICE,
		    time_ns, [DISK_NAME] = trace_write_string(writer, text_base_name(folder)),
		    [DISK_DEVICE] = text_attribute(writer, folder, "dev"),
		    [DISK_MODEL] = text_attribute(writer, folder, "device/model"),
		    [DISK_BYTES] = sectors * SECTOR_BYTES,
		    [DISK_IS_ROTATIONAL] = number_attribute(folder, "queue/rotational"));
}

static void describe_card(struct trace_writer *writer, int64_t time_ns, const char *folder)
{
	g_autofree char *link = g_build_filename(folder, "device/driver", NULL);
	g_autofree char *driver = g_file_read_link(link, NULL);
	int64_t mtu = number_attribute(folder, "mtu");

	if (!mtu)
		return;
	trace_write(writer, EVENT_NETWORK_CARD,
		    time_ns, [CARD_NAME] = trace_write_string(writer, text_base_name(folder)),
		    [CARD_DRIVER] = trace_write_string(writer, text_base_name(driver ?: "")),
		    [CARD_STATE] = text_attribute(writer, folder, "operstate"),
		    [CARD_MEGABITS] = number_attribute(folder, "speed"), [CARD_MTU] = mtu);
}

static void describe_devices(struct trace_writer *writer, int64_t time_ns, const char *class_folder,
			     device_describer *describe)
{
	g_autoptr(GDir) listing = g_dir_open(class_folder, 0, NULL);

	for (const char *name; listing && (name = g_dir_read_name(listing));) {
		g_autofree char *folder = g_build_filename(class_folder, name, NULL);

		describe(writer, time_ns, folder);
	}
}

static char *read_cpu_model(void)
{
	g_autofree char *cpus = file_read_text("/proc/cpuinfo");
	const char *label = cpus ? strstr(cpus, "model name") : NULL;
	const char *colon = label ? strchr(label, ':') : NULL;

	return colon ? g_strstrip(g_strndup(colon + 1, strcspn(colon + 1, "\n"))) : NULL;
}

void machine_describe(struct trace_writer *writer, int64_t time_ns)
{
	g_autofree char *os = g_get_os_info(G_OS_INFO_KEY_PRETTY_NAME);
	g_autofree char *cpu_model = read_cpu_model();
	g_autofree char *online = cpu_list_online();
	g_autoptr(GArray) cpus = cpu_list_parse(online);
	struct utsname system;
	struct sysinfo memory;

	uname(&system);
	sysinfo(&memory);
	trace_write(writer, EVENT_MACHINE,
		    time_ns, [MACHINE_HOST] = trace_write_string(writer, system.nodename),
		    [MACHINE_OS] = trace_write_string(writer, os),
		    [MACHINE_KERNEL] = trace_write_string(writer, system.release),
		    [MACHINE_ARCHITECTURE] = trace_write_string(writer, system.machine),
		    [MACHINE_CPU_MODEL] = trace_write_string(writer, cpu_model),
		    [MACHINE_CPUS] = cpus ? cpus->len : 0,
		    [MACHINE_ONLINE_CPUS] = trace_write_string(writer, online),
		    [MACHINE_MEMORY] = (int64_t)memory.totalram * memory.mem_unit);
	describe_devices(writer, time_ns, "/sys/block", describe_disk);
	describe_devices(writer, time_ns, "/sys/class/net", describe_card);
}
