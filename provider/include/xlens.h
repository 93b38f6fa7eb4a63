/*
 * libxlens: a program's own events, and control of xlens's recordings from inside it. For C99 and
 * C++11 or later. Link with -lxlens. No call changes errno.
 *
 *	XLENS_DEFINE_PROVIDER(shop, "Shop", NULL);
 *
 *	xlens_register(&shop);
 *	XLENS_EVENT(shop, "Sold", XLENS_STRING("item", item), XLENS_INT("cents", cents));
 */
#ifndef XLENS_H
#define XLENS_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Control
 *
 * Each call reaches every session of the caller's, and each that was started for this process. It
 * has taken effect when it returns, and gives the number of sessions that it reached. With none
 * running it does nothing. These are safe from any thread and after a fork, but not from a signal
 * handler.
 */

/* Turns events off. Calls do not nest: one resume undoes any number of them. */
int xlens_pause(void);

/* Turns events on, as after `--paused`. */
int xlens_resume(void);

/* Puts a mark in the trace, paused or not. Only the first 4,096 bytes of `text` are kept. */
int xlens_mark(const char *text);

/*
 * Providers
 *
 * These are safe from any thread, but not from a signal handler.
 */

/* Its members are the library's. */
struct xlens_provider {
	const volatile uint32_t *sessions;
	const char *name;
	const char *guid;
	uint32_t no_sessions;
};

/* `guid` is text, with or without braces. If it is NULL, the name gives one, as on Windows. */
#define XLENS_DEFINE_PROVIDER(variable, name, guid)                                                \
	struct xlens_provider variable = { &variable.no_sessions, name, guid, 0 }
#define XLENS_DECLARE_PROVIDER(variable) extern struct xlens_provider variable

/*
 * Once this returns, every session that asks for the provider gets its events. It gives 0, or an
 * errno value: EINVAL for a bad GUID or a name of over 127 bytes, and ENOSPC past 256 providers.
 */
int xlens_register(struct xlens_provider *provider);

/* Needed only before the provider's code is unloaded. */
int xlens_unregister(struct xlens_provider *provider);

enum xlens_request {
	XLENS_DISABLED,	    /* the last session has gone */
	XLENS_ENABLED,	    /* a session has come, or what the sessions ask for has changed */
	XLENS_CAPTURE_STATE /* log the state that you are in, as `xperf -capturestate` asks */
};

typedef void xlens_callback(enum xlens_request request, unsigned level, uint64_t keywords,
			    void *context);

/*
 * For a registered provider. The library has no thread to call it on, so it runs only inside this
 * call, if the provider is enabled already, and inside xlens_poll().
 */
int xlens_set_callback(struct xlens_provider *provider, xlens_callback *callback, void *context);

/*
 * Runs the callbacks that are due, and returns how many. If none is, it first waits for up to
 * `timeout_ms`, or with -1 for ever. With 0 and nothing to do it makes no system call.
 */
int xlens_poll(int timeout_ms);

/*
 * Events
 *
 * These are safe anywhere, signal handlers included, and never wait. Names are string literals, and
 * levels, keywords and opcodes are constants. The fields are evaluated only if a session wants the
 * event.
 */

enum xlens_level {
	XLENS_ALWAYS,
	XLENS_CRITICAL,
	XLENS_ERROR,
	XLENS_WARNING,
	XLENS_INFO,
	XLENS_VERBOSE
};

enum xlens_opcode {
	XLENS_OPCODE_INFO,
	XLENS_OPCODE_START,
	XLENS_OPCODE_STOP
};

/* Each takes the provider, the event's name, and then any fields. */
#define XLENS_EVENT(provider, ...)                                                                 \
	XLENS_LOG(provider, XLENS_INFO, 0, XLENS_OPCODE_INFO, __VA_ARGS__)

/* A start and a stop of one name make a region: on one thread, or anywhere with one activity id. */
#define XLENS_START(provider, ...)                                                                 \
	XLENS_LOG(provider, XLENS_INFO, 0, XLENS_OPCODE_START, __VA_ARGS__)
#define XLENS_STOP(provider, ...) XLENS_LOG(provider, XLENS_INFO, 0, XLENS_OPCODE_STOP, __VA_ARGS__)

#define XLENS_LOG(provider, level, keywords, opcode, ...)                                          \
	XLENS_LOG_(provider, level, keywords, opcode, __VA_ARGS__, XLENS_END_)

/* For work that is needed only to log. */
#define XLENS_ENABLED_FOR(provider, level, keywords)                                               \
	(__builtin_expect(*(provider).sessions > 256U * (level), 0) &&                             \
	 ((keywords) == 0 || xlens_is_enabled(&(provider), level, keywords)))

#define XLENS_INT(name, value) xlens_number_("" name, XLENS_TYPE_INT64, (uint64_t)(int64_t)(value))
#define XLENS_UINT(name, value) xlens_number_("" name, XLENS_TYPE_UINT64, (uint64_t)(value))
#define XLENS_BOOL(name, value) xlens_number_("" name, XLENS_TYPE_BOOL, (value) ? 1 : 0)
#define XLENS_POINTER(name, value) xlens_number_("" name, XLENS_TYPE_POINTER, (uintptr_t)(value))
#define XLENS_DOUBLE(name, value) xlens_real_("" name, XLENS_TYPE_DOUBLE, (double)(value))

/* UTF-8, up to its NUL; and the same, but of at most `length` bytes. NULL is "". */
#define XLENS_STRING(name, text) xlens_text_("" name, text, SIZE_MAX)
#define XLENS_TEXT(name, text, length) xlens_text_("" name, text, length)

#define XLENS_BYTES(name, bytes, size) xlens_memory_("" name, XLENS_TYPE_BYTES, bytes, size)
#define XLENS_GUID(name, guid) xlens_guid_("" name, XLENS_TYPE_GUID, guid)

/* `type` is INT8 to UINT64, FLOAT, DOUBLE, BOOL, POINTER, GUID or STRING. */
#define XLENS_ARRAY(name, type, items, count)                                                      \
	xlens_memory_("" name, XLENS_TYPE_##type | XLENS_TYPE_ARRAY, items, count)

/* Among the fields, these give the event's activity id, and that of the activity behind it. */
#define XLENS_ACTIVITY(guid) xlens_guid_("", XLENS_TYPE_ACTIVITY, guid)
#define XLENS_RELATED_ACTIVITY(guid) xlens_guid_("", XLENS_TYPE_RELATED_ACTIVITY, guid)

/* As on Windows. */
struct xlens_guid {
	uint32_t data1;
	uint16_t data2;
	uint16_t data3;
	uint8_t data4[8];
};

/* An id that no other activity on this machine has. */
struct xlens_guid xlens_new_activity(void);

/* Gives this thread's events that id from now on, or with NULL none. Returns the former one. */
struct xlens_guid xlens_set_activity(const struct xlens_guid *activity);

/*
 * For code that packs its values itself, as for Windows' EventWrite() and TraceEvent(). An
 * installed manifest describes the first kind by its id, and a MOF class the second by its GUID,
 * which is a literal, and its type.
 */
#define XLENS_PACKED(provider, id, version, level, keywords, bytes, size)                          \
	XLENS_WRITE_(provider, level, keywords, "", 0, version, id, "opaque\n",                    \
		     xlens_memory_("", XLENS_TYPE_PACKED, bytes, size), XLENS_END_)
#define XLENS_CLASSIC(provider, guid, type, version, level, bytes, size)                           \
	XLENS_WRITE_(provider, level, 0, "", type, version, 0, "class\t" guid "\nopaque\n",        \
		     xlens_memory_("", XLENS_TYPE_PACKED, bytes, size), XLENS_END_)

/*
 * The rest is for the macros above, and for the headers that `xlens manifest compile` writes.
 */

enum xlens_type {
	XLENS_TYPE_END,
	XLENS_TYPE_INT8,
	XLENS_TYPE_UINT8,
	XLENS_TYPE_INT16,
	XLENS_TYPE_UINT16,
	XLENS_TYPE_INT32,
	XLENS_TYPE_UINT32,
	XLENS_TYPE_INT64,
	XLENS_TYPE_UINT64,
	XLENS_TYPE_FLOAT,
	XLENS_TYPE_DOUBLE,
	XLENS_TYPE_BOOL,
	XLENS_TYPE_POINTER,
	XLENS_TYPE_GUID,
	XLENS_TYPE_STRING,
	XLENS_TYPE_UTF16, /* this and the next are logged as UTF-8 */
	XLENS_TYPE_UTF32,
	XLENS_TYPE_BYTES,
	XLENS_TYPE_PACKED, /* bytes without their count */
	XLENS_TYPE_ACTIVITY,
	XLENS_TYPE_RELATED_ACTIVITY,
	XLENS_TYPE_ARRAY = 0x80
};

struct xlens_field {
	const char *name;
	unsigned type;
	size_t count;
	union {
		uint64_t number;
		double real;
		const void *address;
	} value;
};

/* One place that logs. */
struct xlens_event {
	const char *name;
	const char *layout; /* its type's other lines, or NULL if the fields describe themselves */
	uint64_t keywords;
	uint16_t id;
	uint16_t task;
	uint8_t level;
	uint8_t opcode;
	uint8_t version;
	uint32_t type; /* the library's */
};

int xlens_is_enabled(const struct xlens_provider *provider, unsigned level, uint64_t keywords);

/* `fields` ends with XLENS_END_. It gives 0, or ENOBUFS or EMSGSIZE if the event was dropped. */
int xlens_write(const struct xlens_provider *provider, struct xlens_event *event,
		const struct xlens_field *fields);

#define XLENS_INLINE_ static inline __attribute__((always_inline, unused))

XLENS_INLINE_ struct xlens_field xlens_number_(const char *name, unsigned type, uint64_t number)
{
	struct xlens_field field = { name, type, 0, { number } };

	return field;
}

XLENS_INLINE_ struct xlens_field xlens_real_(const char *name, unsigned type, double real)
{
	struct xlens_field field = { name, type, 0, { 0 } };

	field.value.real = real;
	return field;
}

XLENS_INLINE_ struct xlens_field xlens_memory_(const char *name, unsigned type, const void *address,
					       size_t count)
{
	struct xlens_field field = { name, type, count, { 0 } };

	field.value.address = address;
	return field;
}

XLENS_INLINE_ struct xlens_field xlens_text_(const char *name, const char *text, size_t length)
{
	return xlens_memory_(name, XLENS_TYPE_STRING, text, length);
}

XLENS_INLINE_ struct xlens_field xlens_guid_(const char *name, unsigned type,
					     const struct xlens_guid *guid)
{
	return xlens_memory_(name, type, guid, 0);
}

#define XLENS_END_ xlens_number_("", XLENS_TYPE_END, 0)

#define XLENS_LOG_(provider, level, keywords, opcode, name, ...)                                   \
	XLENS_WRITE_(provider, level, keywords, "" name, opcode, 0, 0, NULL, __VA_ARGS__)

#define XLENS_WRITE_(provider, level, keywords, name, opcode, version, id, layout, ...)            \
	do {                                                                                       \
		static struct xlens_event xlens_event_ = {                                         \
			name, layout, keywords, id, 0, level, opcode, version, 0,                  \
		};                                                                                 \
		if (XLENS_ENABLED_FOR(provider, level, keywords))                                  \
			xlens_write(&(provider), &xlens_event_, XLENS_LIST_(__VA_ARGS__));         \
	} while (0)

/* Windows' wide strings are UTF-16 and Linux's UTF-32, so such a field takes any kind of text. */
struct xlens_any_text {
	const void *address;
	unsigned type;
};

XLENS_INLINE_ struct xlens_any_text xlens_any_text_(const void *address, size_t unit)
{
	struct xlens_any_text text = { address, XLENS_TYPE_STRING };

	if (unit > 1)
		text.type = unit == 2 ? XLENS_TYPE_UTF16 : XLENS_TYPE_UTF32;
	return text;
}

#ifdef __cplusplus
}

extern "C++" {
/* One expression, so that the temporaries of the fields outlive the call. */
template <size_t count>
XLENS_INLINE_ const xlens_field *xlens_list_(const xlens_field (&fields)[count])
{
	return fields;
}

template <typename unit> XLENS_INLINE_ xlens_any_text xlens_text_of_(const unit *text)
{
	return xlens_any_text_(text, sizeof(unit));
}

XLENS_INLINE_ xlens_any_text xlens_text_of_(const char *text)
{
	return xlens_any_text_(text, 1);
}
}

#define XLENS_LIST_(...) xlens_list_({ __VA_ARGS__ })
#define XLENS_ANY_TEXT_(text) xlens_text_of_(text)
#else
#define XLENS_LIST_(...) ((const struct xlens_field[]){ __VA_ARGS__ })
/* To GCC and clang, what a plain NULL points at has one byte. */
#define XLENS_ANY_TEXT_(text) xlens_any_text_(text, __extension__ sizeof(*(text)))
#endif

#endif
