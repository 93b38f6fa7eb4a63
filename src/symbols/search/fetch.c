#include "symbols/search/fetch.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/threads.h"
#include "symbols/search/caches.h"
#include "symbols/search/debuginfod.h"
#include "symbols/search/http.h"
#include "symbols/search/symbol_server.h"

enum {
	MOST_AT_ONCE = 6,
	PATIENCES_IN_LIMIT = 3, /* so that a server that hangs leaves time for the next */
	PROGRESS_EVERY_US = 2 * G_USEC_PER_SEC,
};

struct job {
	struct wanted_module *module;
	struct candidate *found;
	struct error *uncached;
	bool was_late;
};

struct fetch {
	const struct fetch_request *request;
	struct visit_limits limits;
	struct server *servers;
	unsigned server_count;
	bool has_http;
	char *debuginfod_scratch;
	GArray *jobs;
	atomic_uint next_job;
	GAsyncQueue *finished;
};

bool fetch_could_ask(const struct place *place, const struct wanted_module *module)
{
	if (place->kind == PLACE_DEBUGINFOD)
		return wanted_entry(module, ENTRY_ELF);
	return place->kind == PLACE_SERVER && module->entry_count;
}

/* Of the server as a whole if `module` is NULL. A silence holds only for as long a patience. */
static char *question_of(const struct server *server, const struct wanted_module *module,
			 int64_t patience_ns)
{
	return g_strdup_printf("%d\n%s\n%s\n%s\n%" PRId64, server->place->kind,
			       server->place->address, module ? module->identity.name : "",
			       module ? module->identity.build_id : "", patience_ns);
}

static void remember(const struct server *server, const struct wanted_module *module,
		     int64_t patience_ns, const char *outcome)
{
	g_autofree char *question = question_of(server, module, patience_ns);

	cache_remember_miss(server->place->caches[0], question, outcome);
}

static char *recall(const struct server *server, const struct wanted_module *module,
		    int64_t patience_ns)
{
	g_autofree char *question = question_of(server, module, patience_ns);

	return cache_recall_miss(server->place->caches[0], question);
}

/* NULL if the server is worth asking. */
static char *reason_not_to_ask(const struct fetch *fetch, const struct server *server,
			       const struct wanted_module *module)
{
	const char *given_up = server->given_up;

	if (given_up)
		return g_strconcat("not asked: ", given_up, NULL);
	return recall(server, module, 0) ?: recall(server, module, fetch->limits.patience_ns);
}

static void give_up(struct server *server, const char *reason)
{
	char *copy = g_strdup(reason);
	char *none = NULL;

	if (!atomic_compare_exchange_strong(&server->given_up, &none, copy))
		g_free(copy);
}

/* The last of the attempts from `first` on that says more than that a file is missing. */
static const char *telling_outcome(const struct wanted_module *module, unsigned first)
{
	const struct symbol_attempt *attempts = (const void *)module->attempts->data;
	unsigned last = module->attempts->len - 1;

	while (last > first && g_str_has_prefix(attempts[last].outcome, NOT_FOUND))
		last--;
	return attempts[last].outcome;
}

static void learn_from_miss(const struct visit *visit, const char *outcome)
{
	struct server *server = visit->server;
	bool is_silent = visit->trouble == TROUBLE_SILENT;
	bool is_dead =
		!server->has_answered && (is_silent || visit->trouble == TROUBLE_UNREACHABLE);

	if (is_dead)
		give_up(server, outcome);
	if (is_silent)
		remember(server, is_dead ? NULL : visit->module, visit->limits->patience_ns,
			 outcome);
	else if (!visit->trouble)
		remember(server, visit->module, 0, outcome);
}

static void ask(struct fetch *fetch, struct server *server, struct http *http, struct job *job)
{
	struct visit visit = { server, job->module, &fetch->limits, http };
	g_autofree char *reason = reason_not_to_ask(fetch, server, job->module);
	unsigned first = job->module->attempts->len;

	if (reason || clock_now_ns() >= fetch->limits.deadline_ns) {
		wanted_note(job->module, server->place->label,
			    reason ?: "not asked: the time limit was reached");
		job->was_late |= !reason;
		return;
	}
	if (server->place->kind == PLACE_DEBUGINFOD)
		debuginfod_visit(&visit);
	else
		symbol_server_visit(&visit);
	job->found = visit.found;
	job->was_late |= visit.trouble >= TROUBLE_SILENT;
	if (visit.found)
		job->uncached = caches_keep(server->place->caches, job->module, visit.found);
	else
		learn_from_miss(&visit, telling_outcome(job->module, first));
}

static void *work(void *context)
{
	struct fetch *fetch = context;
	struct http *http = fetch->has_http ? http_new() : NULL;

	for (unsigned index; (index = fetch->next_job++) < fetch->jobs->len;) {
		struct job *job = &g_array_index(fetch->jobs, struct job, index);

		for (unsigned i = 0; i < fetch->server_count && !job->found; i++)
			if (fetch_could_ask(fetch->servers[i].place, job->module))
				ask(fetch, &fetch->servers[i], http, job);
		g_async_queue_push(fetch->finished, job);
	}
	g_clear_pointer(&http, http_free);
	return NULL;
}

/* If no server is worth asking for the module, this notes why. */
static bool is_worth_asking(const struct fetch *fetch, struct wanted_module *module)
{
	unsigned first = module->attempts->len;

	for (unsigned i = 0; i < fetch->server_count; i++) {
		const struct server *server = &fetch->servers[i];

		if (!fetch_could_ask(server->place, module))
			continue;
		g_autofree char *reason = reason_not_to_ask(fetch, server, module);

		if (!reason) {
			g_array_set_size(module->attempts, first);
			return true;
		}
		wanted_note(module, server->place->label, reason);
	}
	return false;
}

static void start_client(struct fetch *fetch, struct server *server)
{
	bool is_http = server->place->kind == PLACE_SERVER;
	AUTO(error) *error = is_http ? http_start()
				     : debuginfod_start(server->place, &fetch->debuginfod_scratch);

	fetch->has_http |= is_http && !error;
	if (error)
		give_up(server, error->message);
}

static struct job *await_job(struct fetch *fetch, unsigned finished)
{
	struct job *job;

	while (!(job = g_async_queue_timeout_pop(fetch->finished, PROGRESS_EVERY_US))) {
		g_autofree char *size = size_format(fetch->limits.received_bytes);

		fetch->request->say("symbols: %u of %u modules done, %s received", finished,
				    fetch->jobs->len, size);
	}
	return job;
}

static void collect_jobs(struct fetch *fetch)
{
	const struct fetch_request *request = fetch->request;
	unsigned found_count = 0;
	unsigned late_count = 0;

	for (unsigned i = 0; i < fetch->jobs->len; i++) {
		struct job *job = await_job(fetch, i);
		AUTO(candidate) *found = job->found;
		AUTO(error) *uncached = job->uncached;
		g_autofree char *size = found ? size_format(g_bytes_get_size(found->bytes)) : NULL;

		if (found)
			request->say("symbols: fetched those of %s, %s", job->module->identity.name,
				     size);
		if (uncached)
			request->say("warning: %s", uncached->message);
		found_count += found != NULL;
		late_count += !found && job->was_late;
		request->handle(request->context, job->module, found);
	}
	request->say("symbols: found those of %u of %u modules", found_count, fetch->jobs->len);
	if (late_count)
		request->say(
			"warning: symbols: servers were too slow for %u of them; raise --symbol-timeout or XLENS_SYMBOL_TIMEOUT",
			late_count);
}

static void run_jobs(struct fetch *fetch)
{
	g_autofree char *limit = time_format(fetch->request->left_ns);
	GThread *threads[MOST_AT_ONCE];
	unsigned thread_count = MIN(fetch->jobs->len, MOST_AT_ONCE);

	fetch->request->say("symbols: asking servers for those of %u module%s, for at most %s",
			    fetch->jobs->len, fetch->jobs->len == 1 ? "" : "s", limit);
	for (unsigned i = 0; i < fetch->server_count; i++) {
		cache_drop_old_misses(fetch->servers[i].place->caches[0]);
		start_client(fetch, &fetch->servers[i]);
	}
	fetch->limits.deadline_ns = clock_now_ns() + MIN(fetch->request->left_ns, INT64_MAX / 2);
	fetch->finished = g_async_queue_new();
	for (unsigned i = 0; i < thread_count; i++)
		threads[i] = thread_start(work, fetch);
	collect_jobs(fetch);
	for (unsigned i = 0; i < thread_count; i++)
		g_thread_join(threads[i]);
	g_async_queue_unref(fetch->finished);
	if (fetch->debuginfod_scratch)
		debuginfod_finish(fetch->debuginfod_scratch);
	g_free(fetch->debuginfod_scratch);
}

static int compare_by_heat(const void *a, const void *b)
{
	const struct module_identity *first = &(*(struct wanted_module *const *)a)->identity;
	const struct module_identity *second = &(*(struct wanted_module *const *)b)->identity;

	if (first->samples != second->samples)
		return first->samples < second->samples ? 1 : -1;
	return (first->stacks < second->stacks) - (first->stacks > second->stacks);
}

static void list_servers(struct fetch *fetch, const GPtrArray *modules)
{
	const GPtrArray *places = fetch->request->path->places;

	for (unsigned i = 0; i < places->len; i++) {
		struct server *server = &fetch->servers[fetch->server_count];
		bool is_of_use = false;

		for (unsigned j = 0; j < modules->len && !is_of_use; j++)
			is_of_use = fetch_could_ask(places->pdata[i], modules->pdata[j]);
		if (!is_of_use)
			continue;
		server->place = places->pdata[i];
		server->given_up = recall(server, NULL, fetch->limits.patience_ns);
		fetch->server_count++;
	}
}

void fetch_modules(const struct fetch_request *request, GPtrArray *modules)
{
	g_autofree struct server *servers = g_new0(struct server, request->path->places->len);
	g_autoptr(GArray) jobs = g_array_new(false, false, sizeof(struct job));
	struct fetch fetch = { request,
			       .limits.patience_ns = request->limit_ns / PATIENCES_IN_LIMIT,
			       .servers = servers, .jobs = jobs };

	list_servers(&fetch, modules);
	g_ptr_array_sort(modules, compare_by_heat);
	for (unsigned i = 0; i < modules->len; i++) {
		struct job job = { modules->pdata[i] };

		if (is_worth_asking(&fetch, job.module))
			g_array_append_val(jobs, job);
		else
			request->handle(request->context, job.module, NULL);
	}
	if (jobs->len)
		run_jobs(&fetch);
	for (unsigned i = 0; i < fetch.server_count; i++) {
		g_autofree char *given_up = servers[i].given_up;

		if (given_up)
			request->say("warning: symbols: %s: %s", servers[i].place->label, given_up);
	}
}
