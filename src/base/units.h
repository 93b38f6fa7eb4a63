/* Times and sizes as people type and read them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

#define NS_PER_US INT64_C(1000)
#define NS_PER_MS INT64_C(1000000)
#define NS_PER_S INT64_C(1000000000)

#define BYTES_PER_KB UINT64_C(1024)
#define BYTES_PER_MB (1024 * BYTES_PER_KB)
#define BYTES_PER_GB (1024 * BYTES_PER_MB)

/* Half-open: it holds `from_ns` but not `to_ns`. */
struct time_range {
	int64_t from_ns;
	int64_t to_ns;
};

#define ALL_TIME ((struct time_range){ INT64_MIN, INT64_MAX })

/*
 * Reads "1.5s", "200ms", "300us", "40ns", "2m" or "1h". A bare number counts in `bare_unit_ns`;
 * if that is 0, only zero may go without a unit.
 */
struct error *time_parse(const char *text, int64_t bare_unit_ns, int64_t *out_ns);

/* Such as "1.50 s" or "250 us". */
char *time_format(int64_t ns);

/* A wall-clock time, as "2026-01-31T09:30:00.123456Z". */
char *time_format_utc(int64_t unix_ns);

/* Windows counts time in 100 ns since 1601. Past what nanoseconds can hold, the second clamps. */
int64_t time_for_windows(int64_t unix_ns);
int64_t time_of_windows(uint64_t file_time);

/* Reads "512K", "1.5M" or "2G", in powers of two; also as "2GB" or "2GiB". It is never 0. */
struct error *size_parse(const char *text, uint64_t *out_bytes);

/* Such as "512 KB" or "1.5 MB". */
char *size_format(uint64_t bytes);

static inline double percent_of(double part, double whole)
{
	return whole > 0 ? 100 * part / whole : 0;
}
