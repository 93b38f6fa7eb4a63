/* Ordering and searching of arrays of structs by a leading integer. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <string.h>

/* -1, 0 or 1, for comparison functions. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* For an array of pointers to text. */
static inline int compare_texts(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* For structs whose first member is a uint64_t address. */
static inline int compare_by_start(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* A time as such a first member. */
static inline uint64_t time_key(int64_t time_ns)
{
	return (uint64_t)time_ns ^ (UINT64_C(1) << 63);
}

static inline int64_t time_of_key(uint64_t key)
{
	return (int64_t)(key ^ (UINT64_C(1) << 63));
}

/* In an array ordered by compare_by_start(), counts the elements that start at or before `key`. */
static inline size_t sorted_count_up_to(GArray *array, uint64_t key)
{
	size_t stride = g_array_get_element_size(array);
	size_t low = 0;
	size_t high = array->len;

	while (low < high) {
		size_t middle = (low + high) / 2;
		uint64_t start;

		memcpy(&start, array->data + middle * stride, sizeof(start));
		if (start <= key)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* The last element that starts at or before `key`, or NULL. */
static inline void *sorted_floor(GArray *array, uint64_t key)
{
	size_t count = sorted_count_up_to(array, key);

	return count ? array->data + (count - 1) * g_array_get_element_size(array) : NULL;
}

/* Of some int64_t in order: the least that at least this share of them do not exceed. */
static inline int64_t sorted_percentile(const GArray *values, uint64_t percent)
{
	return g_array_index(values, int64_t, (values->len * percent + 99) / 100 - 1);
}

/* In an array ordered by `compare`, counts the elements that come before `probe`. */
static inline size_t sorted_count_before(const GArray *array, const void *probe,
					 GCompareFunc compare)
{
	size_t stride = g_array_get_element_size((GArray *)array);
	size_t low = 0;

	for (size_t high = array->len; low < high;) {
		size_t middle = (low + high) / 2;

		if (compare(array->data + middle * stride, probe) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* The first element that starts at or after `key`, or NULL. */
static inline void *sorted_ceiling(GArray *array, uint64_t key)
{
	size_t before = key ? sorted_count_up_to(array, key - 1) : 0;

	return before < array->len ? array->data + before * g_array_get_element_size(array) : NULL;
}

/* A variable `each` for every element of a GArray that does not change meanwhile. */
#define FOR_EACH_IN(type, each, array)                                                             \
	for (type *each = (type *)(array)->data;                                                   \
	     each && each < (type *)(array)->data + (array)->len; each++)
