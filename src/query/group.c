#include "query/group.h"

#include "base/id_map.h"

static bool is_key(const struct grouping *grouping, const struct column *column)
{
	for (size_t i = 0; i < grouping->key_count; i++)
		if (grouping->keys[i] == column)
			return true;
	return false;
}

struct error *grouping_parse(const struct table *table, const char *names, struct grouping *out)
{
	g_auto(GStrv) words = g_strsplit_set(names, ", ", -1);

	*out = (struct grouping){ 0 };
	for (char **word = words; *word; word++) {
		const struct column *column;

		if (!**word)
			continue;
		TRY(table_find_column(table, *word, &column));
		if (is_key(out, column))
			continue;
		if (out->key_count == MOST_GROUP_KEYS)
			return error_new(ERROR_USAGE, "--by takes at most %d columns",
					 MOST_GROUP_KEYS);
		out->keys[out->key_count++] = column;
	}
	return out->key_count ? NULL : error_new(ERROR_USAGE, "--by names no column");
}

/* `measures` gets the columns that are summed, and ends with NULL. */
static struct table *result_table(const struct rows *rows, const struct grouping *grouping,
				  const struct column **measures)
{
	struct column columns[TABLE_MAX_COLUMNS + 1] = { 0 };
	unsigned count = 0;

	for (; count < grouping->key_count; count++)
		columns[count] = (struct column){ grouping->keys[count]->name,
						  grouping->keys[count]->type, count };
	columns[count] = (struct column){ "count", COLUMN_NUMBER, count };
	for (const struct column *column = rows->table->columns; column->name; column++) {
		if (column->role != COLUMN_MEASURE || is_key(grouping, column))
			continue;
		*measures++ = column;
		count++;
		columns[count] =
			(struct column){ column->name, column->type, count, NULL, COLUMN_MEASURE };
	}
	return table_new(rows->table->model, columns);
}

static int64_t key_value(const struct rows *rows, size_t row, const struct grouping *grouping,
			 const struct column *key)
{
	int64_t value = rows_get(rows, row, key);

	if (key != rows->time || !grouping->time_step_ns)
		return value;
	return value - (value - grouping->time_origin_ns) % grouping->time_step_ns;
}

struct rows *rows_group(const struct rows *rows, const struct grouping *grouping)
{
	const struct column *measures[TABLE_MAX_COLUMNS] = { 0 };
	struct table *table = result_table(rows, grouping, measures);
	/* Each key's map numbers the combinations so far, so the last one numbers the groups. */
	struct id_map combinations[MOST_GROUP_KEYS] = { 0 };
	size_t vector_count = 0;

	while (table->columns[vector_count].name)
		vector_count++;
	for (size_t row = 0; row < rows->count; row++) {
		int64_t values[TABLE_MAX_COLUMNS];
		uint32_t id = 1;

		for (size_t i = 0; i < grouping->key_count; i++) {
			uint32_t before = id;

			values[i] = key_value(rows, row, grouping, grouping->keys[i]);
			id = id_map_get(&combinations[i], (uint64_t)values[i], before);
			if (!id) {
				id = (uint32_t)combinations[i].count + 1;
				id_map_put(&combinations[i], (uint64_t)values[i], before, id);
			}
		}
		if (id > table->row_count) {
			memset(&values[grouping->key_count], 0,
			       (vector_count - grouping->key_count) * sizeof(*values));
			table_append_values(table, values, vector_count);
		}
		const struct vector *sum = &table->vectors[grouping->key_count];

		if (grouping->group_of_row)
			grouping->group_of_row[row] = id - 1;

		vector_set(sum, id - 1, vector_get(sum, id - 1) + 1);
		for (const struct column **measure = measures; sum++, *measure; measure++)
			vector_set(sum, id - 1,
				   sum_add(vector_get(sum, id - 1), rows_get(rows, row, *measure)));
	}
	for (size_t i = 0; i < grouping->key_count; i++)
		id_map_clear(&combinations[i]);
	struct rows *groups = rows_adopt(table);

	rows_sort_by_measure(groups, rows_weight_column(groups));
	return groups;
}

struct rows *rows_group_by_names(const struct rows *rows, const char *const *names)
{
	struct grouping grouping = { 0 };

	for (; *names; names++)
		grouping.keys[grouping.key_count++] = table_column(rows->table, *names);
	return rows_group(rows, &grouping);
}

const struct column *rows_weight_column(const struct rows *groups)
{
	const struct column *count = table_column(groups->table, "count");

	return count[1].role == COLUMN_MEASURE ? &count[1] : count;
}

int64_t share_of(int64_t part, int64_t total)
{
	return (int64_t)CLAMP(percent_of((double)part, (double)total) * 100 + 0.5, 0, 1e9);
}

int64_t *rows_add_column(struct rows *groups, const char *name, enum column_type type)
{
	struct table *table = groups->owned_table;
	unsigned last = 0;

	while (table->columns[last].name)
		last++;
	table->columns[last] = (struct column){ name, type, last };
	table->vectors[last] = vector_new(table->row_count, true);
	return table->vectors[last].values;
}

void rows_add_percent(struct rows *groups, int64_t total)
{
	const struct column *weight = rows_weight_column(groups);
	int64_t *shares = rows_add_column(groups, "percent", COLUMN_PERCENT);

	for (size_t row = 0; row < groups->table->row_count; row++)
		shares[row] = share_of(table_get(groups->table, row, weight), total);
}

void rows_hide(struct rows *groups, const char *const *names)
{
	for (struct column *column = groups->owned_table->columns; column->name; column++)
		if (g_strv_contains(names, column->name))
			column->role = COLUMN_INTERNAL;
}
