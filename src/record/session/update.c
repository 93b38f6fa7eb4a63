#include "record/session/update.h"

#include "record/providers/providers.h"

static uint64_t number_or(const struct message *request, const char *name, uint64_t otherwise)
{
	return (uint64_t)message_get_number(request, name) ?: otherwise;
}

static struct error *read_request(const struct message *request, struct recording_options *options)
{
	const char *events = message_get(request, UPDATE_EVENTS);
	const char *stacks = message_get(request, UPDATE_STACKS);

	if (message_get_number(request, UPDATE_RING) && !options->ring_bytes)
		return error_new(
			ERROR_USAGE,
			"it has no ring, and cannot be given one; stop it and start another");
	if (*events) {
		options->flags.events = 0;
		options->flags.is_for_kernel = false;
		g_clear_pointer(&options->flags.left_out, g_free);
		g_clear_pointer(&options->flags.providers, g_free);
		TRY(flag_set_add_events(&options->flags, events));
	}
	if (*stacks) {
		options->flags.stacks = 0;
		TRY(flag_set_add_stacks(&options->flags, stacks));
	}
	if (*message_get(request, STATUS_PATH)) {
		g_free(options->path);
		options->path = g_strdup(message_get(request, STATUS_PATH));
		options->is_path_default = false;
	}
	options->interval_ns = (int64_t)number_or(request, STATUS_INTERVAL, options->interval_ns);
	options->flush_ns = (int64_t)number_or(request, STATUS_FLUSH, options->flush_ns);
	options->most_file_bytes = number_or(request, UPDATE_MOST_FILE, options->most_file_bytes);
	options->ring_bytes = number_or(request, UPDATE_RING, options->ring_bytes);
	options->buffer_bytes = number_or(request, STATUS_BUFFER, options->buffer_bytes);
	if (message_get_number(request, options->ring_bytes ? UPDATE_RING : STATUS_BUFFER))
		options->buffers = (struct buffer_counts){ 0 };
	recording_options_count_buffers(
		options, (struct buffer_counts){ number_or(request, STATUS_BUFFER_KB, 0),
						 number_or(request, STATUS_FEWEST_BUFFERS, 0),
						 number_or(request, STATUS_MOST_BUFFERS, 0) });
	return recording_options_check(options);
}

static struct error *change_in_place(struct run *run, struct recording_options *wanted)
{
	struct recording_options *options = run_options(run);
	struct recording_options former = *options;

	if (wanted->interval_ns != options->interval_ns)
		TRY(recorder_set_interval(run_recorder(run), wanted->interval_ns));
	if (g_strcmp0(wanted->flags.providers, options->flags.providers) != 0)
		TRY(providers_change(recorder_providers(run_recorder(run)),
				     wanted->flags.providers));
	options->flags.providers = wanted->flags.providers;
	wanted->flags.providers = former.flags.providers;
	/* Another thread reads the scope, so that stays where it is. */
	options->interval_ns = wanted->interval_ns;
	options->flush_ns = wanted->flush_ns;
	options->most_file_bytes = wanted->most_file_bytes;
	options->ring_bytes = wanted->ring_bytes;
	options->buffers = wanted->buffers;
	options->is_path_default = wanted->is_path_default;
	options->path = wanted->path;
	wanted->path = former.path;
	return NULL;
}

/* Only the old programs know which processes have descended from the first ones. */
static struct error *inherit_tree(struct recorder *recorder, struct scope *scope)
{
	recorder_read(recorder);
	g_autoptr(GArray) pids = recorder_list_processes(recorder);

	if (!pids->len || pids->len > MOST_ROOTS)
		return error_new(ERROR_FAILED,
				 "it follows %u processes, and can go on with 1 to %d", pids->len,
				 MOST_ROOTS);
	memcpy(scope->pids, pids->data, pids->len * sizeof(uint32_t));
	scope->pid_count = pids->len;
	scope->is_command = false;
	return NULL;
}

/* What happened while the new programs were being loaded. */
static void hand_over(struct recorder *old, struct recorder *new, bool is_tree)
{
	recorder_read(old);
	g_autoptr(GArray) pids = recorder_list_processes(old);

	if (is_tree)
		recorder_follow(new, pids);
	recorder_set_paused(new, recorder_status(old).is_paused);
}

struct error *update_run(struct run *run, const struct message *request, save_handler *on_triggered,
			 void *context, struct run **next)
{
	const struct recording_options *old = run_options(run);
	AUTO_OPTIONS wanted = recording_options_copy(old);
	AUTO(message) *status = message_new();
	AUTO(run) *started = NULL;

	TRY(read_request(request, &wanted));
	bool has_new_file = !old->ring_bytes && !g_str_equal(wanted.path, old->path);
	/* What is asked of programs can change as it goes, but probes are attached at the start. */
	bool has_new_probes = (wanted.flags.events & (FLAG_TRACEPOINTS | FLAG_USDT)) &&
			      g_strcmp0(wanted.flags.providers, old->flags.providers) != 0;

	if (!has_new_file && !has_new_probes && wanted.flags.events == old->flags.events &&
	    wanted.flags.stacks == old->flags.stacks && wanted.buffer_bytes == old->buffer_bytes)
		return change_in_place(run, &wanted);
	if (old->ring_bytes)
		return error_new(
			ERROR_USAGE,
			"a ring's flags and buffers cannot change; save it and start another");
	if (!has_new_file && (old->file_mode == MODE_CIRCULAR || old->file_mode == MODE_NEW_FILE))
		return error_new(ERROR_USAGE,
				 "in the file mode %s, new flags or buffers need a new file too",
				 file_mode_names[old->file_mode]);
	run_describe(run, status);
	/* It may have had to take another name. */
	if (!has_new_file && old->is_path_default && old->file_mode != MODE_APPEND) {
		g_free(wanted.path);
		wanted.path = g_strdup(message_get(status, STATUS_PATH));
		wanted.is_path_default = false;
	}
	if (wanted.scope.pid_count)
		TRY(inherit_tree(run_recorder(run), &wanted.scope));
	wanted.command_pid = 0;
	wanted.is_paused = message_get_number(status, STATUS_IS_PAUSED);
	TRY(run_open(&wanted, !has_new_file, on_triggered, context, &started));
	TRY(run_commit(started));
	hand_over(run_recorder(run), run_recorder(started), wanted.scope.pid_count);
	*next = take(started);
	return NULL;
}
