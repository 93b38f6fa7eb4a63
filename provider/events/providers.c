/* Registration, and the callbacks that tell a provider what sessions ask of it. */
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "knock.h"
#include "own_area.h"

#define NS_PER_MS INT64_C(1000000)

struct listener {
	struct xlens_provider *provider; /* NULL in a free place */
	xlens_callback *callback;
	void *context;
	struct area_filter filter; /* this and the next two are as it last heard */
	uint32_t sessions;
	uint32_t captures;
};

/* Recursive, so that a callback may register. */
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static struct listener listeners[AREA_PROVIDERS];
static uint32_t handled_changes;

struct call {
	int saved_errno;
	int cancel_state;
};

static struct call call_begin(void)
{
	struct call call = { errno };

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &call.cancel_state);
	pthread_mutex_lock(&lock);
	return call;
}

static int call_end(struct call call, int result)
{
	pthread_mutex_unlock(&lock);
	pthread_setcancelstate(call.cancel_state, NULL);
	errno = call.saved_errno;
	return result;
}

static void before_fork(void)
{
	pthread_mutex_lock(&lock);
}

static void after_fork_in_parent(void)
{
	pthread_mutex_unlock(&lock);
}

static void after_fork_in_child(void)
{
	lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
	if (!own_area)
		return;
	struct call call = call_begin();

	own_area_renew();
	handled_changes = UINT32_MAX;
	knock_on_sessions(own_area);
	call_end(call, 0);
}

static void __attribute__((constructor)) prepare_providers_for_forks(void)
{
	pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

static bool parse_guid(const char *text, struct xlens_guid *guid)
{
	uint8_t *last = guid->data4;
	int length = 0;

	text += *text == '{';
	sscanf(text, "%8x-%4hx-%4hx-%2hhx%2hhx-%2hhx%2hhx%2hhx%2hhx%2hhx%2hhx%n", &guid->data1,
	       &guid->data2, &guid->data3, last, last + 1, last + 2, last + 3, last + 4, last + 5,
	       last + 6, last + 7, &length);
	return length == 36 && (!text[length] || strcmp(text + length, "}") == 0);
}

/* Each library that defines the same provider shares its entry. NULL if there is no room. */
static struct area_provider *find_or_add_entry(const char *name, const struct xlens_guid *guid)
{
	uint32_t count = own_area->provider_count;
	struct area_provider *entry = own_area->providers;

	for (; entry < own_area->providers + count; entry++)
		if (strcmp(entry->name, name) == 0 &&
		    memcmp(&entry->guid, guid, sizeof(*guid)) == 0)
			return entry;
	if (count == AREA_PROVIDERS)
		return NULL;
	entry->guid = *guid;
	memcpy(entry->name, name, strlen(name) + 1);
	__atomic_store_n(&own_area->provider_count, count + 1, __ATOMIC_RELEASE);
	knock_on_sessions(own_area);
	return entry;
}

static int add_provider(struct xlens_provider *provider)
{
	struct xlens_guid guid = { 0 };

	if (own_entry(provider))
		return 0;
	if (!provider->name || !*provider->name || strlen(provider->name) >= AREA_NAME_BYTES ||
	    (provider->guid && !parse_guid(provider->guid, &guid)))
		return EINVAL;
	int failure = own_area ? 0 : own_area_create();
	struct area_provider *entry = failure ? NULL : find_or_add_entry(provider->name, &guid);

	if (!entry)
		return failure ?: ENOSPC;
	entry->registrations++;
	__atomic_store_n(&provider->sessions, &entry->sessions, __ATOMIC_RELEASE);
	return 0;
}

EXPORTED int xlens_register(struct xlens_provider *provider)
{
	struct call call = call_begin();

	return call_end(call, add_provider(provider));
}

static struct listener *find_listener(const struct xlens_provider *provider)
{
	for (struct listener *each = listeners; each < listeners + AREA_PROVIDERS; each++)
		if (each->provider == provider)
			return each;
	return NULL;
}

static void remove_listener(const struct xlens_provider *provider)
{
	struct listener *listener = find_listener(provider);

	if (listener) {
		own_entry(provider)->callbacks--;
		*listener = (struct listener){ 0 };
	}
}

EXPORTED int xlens_unregister(struct xlens_provider *provider)
{
	struct call call = call_begin();
	struct area_provider *entry = own_entry(provider);

	if (entry) {
		remove_listener(provider);
		entry->registrations--;
		__atomic_store_n(&provider->sessions, &provider->no_sessions, __ATOMIC_RELEASE);
	}
	return call_end(call, 0);
}

/* Returns how many calls it made. A callback may remove its own listener. */
static int notify(struct listener *listener)
{
	struct area_provider *entry = own_entry(listener->provider);
	struct listener heard = *listener;
	int calls = 0;

	listener->sessions = area_slots_of(entry);
	listener->captures = __atomic_load_n(&entry->captures_asked, __ATOMIC_ACQUIRE);
	listener->filter = (struct area_filter){ 0 };
	for (unsigned slot = 0; slot < AREA_SLOTS; slot++) {
		if (!(listener->sessions >> slot & 1))
			continue;
		listener->filter.keywords |= entry->filters[slot].keywords;
		if (entry->filters[slot].level > listener->filter.level)
			listener->filter.level = entry->filters[slot].level;
	}
	struct listener now = *listener;

	if (now.sessions != heard.sessions || now.filter.level != heard.filter.level ||
	    now.filter.keywords != heard.filter.keywords) {
		now.callback(now.sessions ? XLENS_ENABLED : XLENS_DISABLED, now.filter.level,
			     now.filter.keywords, now.context);
		calls++;
	}
	if (now.captures != heard.captures && listener->provider) {
		now.callback(XLENS_CAPTURE_STATE, entry->capture.level, entry->capture.keywords,
			     now.context);
		__atomic_store_n(&entry->captures_done, now.captures, __ATOMIC_RELEASE);
		calls++;
	}
	return calls;
}

static int add_listener(struct xlens_provider *provider, xlens_callback *callback, void *context)
{
	struct area_provider *entry = own_entry(provider);

	if (!entry)
		return EINVAL;
	remove_listener(provider);
	struct listener *listener = find_listener(NULL);

	if (!callback || !listener)
		return callback ? ENOSPC : 0;
	*listener =
		(struct listener){ provider, callback, context, .captures = entry->captures_asked };
	entry->callbacks++;
	notify(listener);
	return 0;
}

EXPORTED int xlens_set_callback(struct xlens_provider *provider, xlens_callback *callback,
				void *context)
{
	struct call call = call_begin();

	return call_end(call, add_listener(provider, callback, context));
}

static int notify_all(uint32_t changes)
{
	struct call call = call_begin();
	int calls = 0;

	__atomic_store_n(&handled_changes, changes, __ATOMIC_RELAXED);
	for (struct listener *each = listeners; each < listeners + AREA_PROVIDERS; each++)
		calls += each->provider ? notify(each) : 0;
	return call_end(call, calls);
}

EXPORTED int xlens_poll(int timeout_ms)
{
	struct area *area = __atomic_load_n(&own_area, __ATOMIC_ACQUIRE);
	int64_t deadline_ns = timeout_ms > 0 ? own_clock_ns() + timeout_ms * NS_PER_MS : 0;
	int saved_errno = errno;
	int calls = 0;

	while (area) {
		uint32_t changes = __atomic_load_n(&area->changes, __ATOMIC_ACQUIRE);

		if (changes != __atomic_load_n(&handled_changes, __ATOMIC_RELAXED))
			calls = notify_all(changes);
		int64_t left_ns = timeout_ms > 0 ? deadline_ns - own_clock_ns() : 0;

		if (calls || (timeout_ms >= 0 && left_ns <= 0))
			break;
		area_await_change(area, changes,
				  timeout_ms < 0 ? -1 : (int)(left_ns / NS_PER_MS) + 1);
	}
	errno = saved_errno;
	return calls;
}
