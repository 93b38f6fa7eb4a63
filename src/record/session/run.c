#include "record/session/run.h"

#include "base/clock.h"
#include "record/providers/providers.h"
#include "record/session/triggers.h"
#include "record/storage/output.h"
#include "record/storage/storage.h"

#define TIDY_EVERY_NS (500 * NS_PER_MS)

enum {
	SAVE_POLL_MS = 5,
	MOST_SAVES_AT_ONCE = 8,
};

struct pending_save {
	struct save *save;
	char *path;
	save_handler *on_done;
	void *context;
};

/* A trigger that waits for the time after it to be recorded. */
struct due_save {
	enum trigger_kind kind;
	int64_t due_ns;
	uint64_t due_bytes; /* in a flood the ring would lose the moment first */
};

struct run {
	struct recording_options options;
	struct storage *storage;
	struct trace_writer *writer;
	struct recorder *recorder;
	struct error *failure;
	bool is_closed;

	unsigned alarm; /* it only wakes the main loop */
	int64_t alarm_ns;
	int64_t tidied_ns;
	int64_t flushed_ns;

	struct triggers *triggers; /* may be NULL */
	save_handler *on_triggered;
	void *context;
	GArray *due_saves;
	GArray *saves;
};

static void tend_storage(void *context)
{
	struct run *run = context;

	if (!run->failure)
		run->failure = storage_tend(run->storage, run->recorder);
}

struct error *run_open(const struct recording_options *options, bool continues,
		       save_handler *on_triggered, void *context, struct run **out)
{
	AUTO(run) *run = g_new(struct run, 1);

	*run = (struct run){ recording_options_copy(options), .on_triggered = on_triggered,
			     .context = context,
			     .due_saves = g_array_new(false, false, sizeof(struct due_save)),
			     .saves = g_array_new(false, false, sizeof(struct pending_save)) };
	TRY(storage_open(&run->options, continues, &run->storage));
	run->writer = storage_writer(run->storage);
	if (has_triggers(&options->triggers)) {
		struct window *window = storage_window(run->storage);

		run->triggers = triggers_new(&run->options.triggers, window_definitions(window),
					     (unsigned)sysconf(_SC_NPROCESSORS_ONLN));
		window_observe(window, triggers_observe, run->triggers);
	}
	TRY(recorder_start(&run->options, run->writer, tend_storage, run, &run->recorder));
	run->tidied_ns = run->flushed_ns = clock_now_ns();
	*out = take(run);
	return NULL;
}

void run_free(struct run *run)
{
	g_clear_handle_id(&run->alarm, g_source_remove);
	g_clear_pointer(&run->recorder, recorder_free);
	g_clear_pointer(&run->storage, storage_free);
	g_clear_pointer(&run->triggers, triggers_free);
	g_array_unref(run->due_saves);
	g_array_unref(run->saves);
	error_free(run->failure);
	recording_options_clear(&run->options);
	g_free(run);
}

struct recording_options *run_options(struct run *run)
{
	return &run->options;
}

struct recorder *run_recorder(const struct run *run)
{
	return run->recorder;
}

uint64_t run_inode(const struct run *run)
{
	return storage_status(run->storage).inode;
}

struct error *run_commit(struct run *run)
{
	return storage_commit(run->storage);
}

/* Takes `error`. Only the first is kept. */
static void note_failure(struct run *run, struct error *error)
{
	if (run->failure)
		error_free(error);
	else
		run->failure = error;
}

/* Takes `error` and the path. */
static void report_save(struct pending_save pending, uint64_t bytes, struct error *error)
{
	AUTO(message) *result = message_new();

	message_set(result, STATUS_PATH, pending.path);
	message_set_number(result, STATUS_BYTES, (int64_t)bytes);
	if (error)
		message_set(result, STATUS_ERROR, error->message);
	pending.on_done(pending.context, result);
	error_free(error);
	g_free(pending.path);
}

/* In order, so that of two with one name the later one stays. It waits for all but `left`. */
static void end_saves(struct run *run, unsigned left)
{
	while (run->saves->len) {
		struct pending_save pending = g_array_index(run->saves, struct pending_save, 0);
		uint64_t bytes;

		if (run->saves->len <= left && !save_is_done(pending.save))
			return;
		g_array_remove_index(run->saves, 0);
		struct error *error = storage_end_save(run->storage, pending.save, &bytes);

		report_save(pending, bytes, error);
	}
}

static bool is_taken(const struct run *run, const char *path)
{
	for (unsigned i = 0; i < run->saves->len; i++)
		if (g_str_equal(g_array_index(run->saves, struct pending_save, i).path, path))
			return true;
	return access(path, F_OK) == 0;
}

static char *choose_path(const struct run *run, const char *label)
{
	for (unsigned number = 1;; number++) {
		g_autofree char *path = output_numbered_path(run->options.path, label, number);

		if (!is_taken(run, path))
			return take(path);
	}
}

/* Takes the path. */
static void begin_save(struct run *run, struct pending_save pending)
{
	end_saves(run, MOST_SAVES_AT_ONCE - 1);
	if (!run->is_closed)
		recorder_catch_up(run->recorder);
	struct error *error = storage_begin_save(
		run->storage, pending.path, recorder_status(run->recorder).read_ns, &pending.save);

	if (error)
		report_save(pending, 0, error);
	else
		g_array_append_val(run->saves, pending);
}

void run_save(struct run *run, const char *path, save_handler *on_done, void *context)
{
	begin_save(run,
		   (struct pending_save){ NULL, path ? g_strdup(path) : choose_path(run, "saved"),
					  on_done, context });
}

static void follow_triggers(struct run *run)
{
	int64_t read_ns = recorder_status(run->recorder).read_ns;
	int64_t logged_ns = recorder_status(run->recorder).logged_ns;
	uint64_t bytes = trace_writer_totals(run->writer).bytes;

	for (struct firing firing;
	     run->triggers && triggers_take(run->triggers, read_ns, logged_ns, &firing);) {
		g_autofree char *text = firing.text;
		struct due_save due = { firing.kind,
					firing.time_ns + run->options.triggers.after_ns,
					bytes + run->options.ring_bytes / 2 };

		if (text)
			recorder_mark(run->recorder, firing.time_ns, 0, text);
		if (!firing.is_saved)
			continue;
		trace_write(
			run->writer, EVENT_TRIGGER,
			firing.time_ns, [TRIGGER_KIND] = firing.kind, [TRIGGER_TID] = firing.tid,
			[TRIGGER_NAME] = trace_write_string(run->writer, firing.name));
		g_array_append_val(run->due_saves, due);
	}
	while (run->due_saves->len) {
		struct due_save due = g_array_index(run->due_saves, struct due_save, 0);

		if (read_ns < due.due_ns && bytes < due.due_bytes && !run->is_closed)
			return;
		g_array_remove_index(run->due_saves, 0);
		begin_save(run, (struct pending_save){
					NULL, choose_path(run, trigger_kind_name(due.kind)),
					run->on_triggered, run->context });
	}
}

void run_flush(struct run *run)
{
	recorder_catch_up(run->recorder);
	note_failure(run, trace_writer_flush(run->writer));
}

static gboolean on_alarm(void *context)
{
	((struct run *)context)->alarm = 0;
	return G_SOURCE_REMOVE;
}

static void wake_by(struct run *run, int64_t due_ns)
{
	if (run->alarm && run->alarm_ns <= due_ns)
		return;
	g_clear_handle_id(&run->alarm, g_source_remove);
	run->alarm_ns = due_ns;
	run->alarm = g_timeout_add(MAX(due_ns - clock_now_ns(), 0) / NS_PER_MS + 1, on_alarm, run);
}

bool run_tend(struct run *run)
{
	int64_t flush_ns = run->options.flush_ns ?: DEFAULT_FLUSH_NS;
	int64_t now_ns = clock_now_ns();

	if (now_ns - run->tidied_ns >= TIDY_EVERY_NS) {
		run->tidied_ns = now_ns;
		recorder_tidy(run->recorder);
	} else if (now_ns - run->flushed_ns >= flush_ns) {
		recorder_read(run->recorder);
	}
	if (now_ns - run->flushed_ns >= flush_ns) {
		run->flushed_ns = now_ns;
		note_failure(run, trace_writer_flush(run->writer));
	}
	follow_triggers(run);
	end_saves(run, MOST_SAVES_AT_ONCE);
	tend_storage(run);
	wake_by(run,
		run->saves->len ? now_ns + SAVE_POLL_MS * NS_PER_MS : run->flushed_ns + flush_ns);
	return !run->failure && !trace_writer_is_full(run->writer);
}

void run_close(struct run *run, const char *ring_path)
{
	run->is_closed = true;
	recorder_finish(run->recorder);
	follow_triggers(run);
	end_saves(run, 0);
	note_failure(run, storage_close(run->storage, run->recorder, ring_path, run->failure));
}

static void describe_options(const struct recording_options *options, struct message *status)
{
	g_autofree char *flags = flags_format(kernel_flags, options->flags.events);
	struct buffer_counts counts = buffer_counts_complete(options->buffers);
	bool has_counts =
		options->buffers.kilobytes || options->buffers.fewest || options->buffers.most;

	message_set(status, STATUS_FLAGS, flags);
	message_set(status, STATUS_PROVIDERS, options->flags.providers ?: "");
	message_set(status, STATUS_MODE,
		    options->ring_bytes ? MODE_RING : file_mode_names[options->file_mode]);
	message_set_number(status, STATUS_LIMIT,
			   (int64_t)(options->ring_bytes ?: options->most_file_bytes));
	message_set_number(status, STATUS_INTERVAL, options->interval_ns);
	message_set_number(status, STATUS_FLUSH, options->flush_ns ?: DEFAULT_FLUSH_NS);
	message_set(status, STATUS_PATTERN, options->path);
	message_set_number(status, STATUS_BUFFER_KB, has_counts ? (int64_t)counts.kilobytes : 0);
	message_set_number(status, STATUS_FEWEST_BUFFERS, has_counts ? (int64_t)counts.fewest : 0);
	message_set_number(status, STATUS_MOST_BUFFERS, has_counts ? (int64_t)counts.most : 0);
}

void run_describe(const struct run *run, struct message *status)
{
	struct recorder_status recorder = recorder_status(run->recorder);
	struct storage_status storage = storage_status(run->storage);
	struct trace_writer_totals totals = trace_writer_totals(run->writer);

	g_autofree char *untriggered = run->triggers ? triggers_explain(run->triggers) : NULL;
	const struct providers *providers = recorder_providers(run->recorder);
	g_autofree char *warnings =
		providers ? providers_explain(providers, !run->is_closed) : NULL;

	describe_options(&run->options, status);
	message_set(status, STATUS_PROVIDER_WARNINGS, warnings ?: "");
	message_set(status, STATUS_PATH, storage.path);
	message_set_number(status, STATUS_INODE, (int64_t)storage.inode);
	message_set_number(status, STATUS_BYTES, (int64_t)storage.bytes);
	message_set(status, STATUS_WHOLE_PATH, storage.whole_path ?: "");
	message_set_number(status, STATUS_KEPT,
			   storage.window_start_ns ? recorder.read_ns - storage.window_start_ns
						   : 0);
	message_set_number(status, STATUS_WAS_NEVER_RESUMED,
			   run->options.is_paused && !recorder.has_resumed);
	message_set(status, STATUS_UNTRIGGERED, untriggered ?: "");
	message_set_number(status, STATUS_PART, storage.part);
	message_set_number(status, STATUS_IS_FULL, storage.is_full);
	message_set_number(status, STATUS_ELAPSED,
			   (run->is_closed ? recorder.read_ns : clock_now_ns()) -
				   recorder.start_ns);
	message_set_number(status, STATUS_EVENTS, (int64_t)totals.events);
	message_set_number(status, STATUS_LOST, (int64_t)totals.lost_events);
	message_set_number(status, STATUS_OVERSIZED, (int64_t)totals.oversized_events);
	message_set_number(status, STATUS_LOST_STACKS, (int64_t)totals.lost_stacks);
	message_set_number(status, STATUS_CHUNKS, (int64_t)totals.chunks);
	message_set_number(status, STATUS_BUFFER, (int64_t)recorder.buffer_bytes);
	message_set_number(status, STATUS_FREE_BUFFER, (int64_t)recorder.free_buffer_bytes);
	message_set_number(status, STATUS_IS_PAUSED, recorder.is_paused);
	message_set_number(status, STATUS_IS_REACHABLE, recorder.has_programs_door);
	if (run->failure)
		message_set(status, STATUS_ERROR, run->failure->message);
}
