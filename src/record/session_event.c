#include "record/session_event.h"

#include <sys/stat.h>

#include "base/clock.h"
#include "base/files.h"
#include "record/sources/samples.h"

void session_event_write(struct trace_writer *writer, const struct recording_options *options,
			 int64_t start_ns)
{
	bool is_sampled = options->flags.events & FLAG_PROFILE;
	g_autofree char *scope = scope_describe(&options->scope);
	g_autofree char *flags = flags_format(kernel_flags, options->flags.events);
	g_autofree char *stacks = flags_format(stackwalk_flags, options->flags.stacks);
	g_autofree char *boot_id = file_read_text("/proc/sys/kernel/random/boot_id");
	struct stat namespace = { 0 };

	stat("/proc/self/ns/pid", &namespace);
	trace_write(writer, EVENT_SESSION,
		    start_ns, [SESSION_NAME] = trace_write_string(writer, options->name),
		    [SESSION_SCOPE] = trace_write_string(writer, scope),
		    [SESSION_FLAGS] = trace_write_string(writer, flags),
		    [SESSION_LEFT_OUT] = trace_write_string(writer, options->flags.left_out),
		    [SESSION_STACKS] = trace_write_string(writer, stacks),
		    [SESSION_SAMPLER] = is_sampled ? trace_write_string(writer, SAMPLER_NAME) : 0,
		    [SESSION_INTERVAL] = is_sampled ? options->interval_ns : 0,
		    [SESSION_WALL_CLOCK] = start_ns - clock_convert_ns(CLOCK_REALTIME, 0),
		    [SESSION_BOOT_ID] = trace_write_string(writer, boot_id),
		    [SESSION_RECORDER] = trace_write_string(writer, "xlens " XLENS_VERSION),
		    [SESSION_PROVIDERS] = trace_write_string(writer, options->flags.providers),
		    [SESSION_PID_NAMESPACE] = (uint32_t) namespace.st_ino);
}
