#include "rewrite/inputs.h"

#include "base/cpu_list.h"
#include "base/sorted.h"
#include "trace/pauses.h"

#define LONGEST_SHIFT_NS (INT64_C(1) << 60)

enum {
	MOST_PID_SHIFTS = OUTSIDE_PID / PID_SHIFT
};

static void free_input(void *pointer)
{
	struct input *input = pointer;

	copier_free(input->copier);
	lives_free(input->lives);
	g_clear_pointer(&input->recorded, g_array_unref);
	g_ptr_array_unref(input->rivals);
	g_free(input);
}

static struct input *input_new(struct trace *trace, struct trace_writer *writer)
{
	struct input *input = g_new(struct input, 1);

	*input = (struct input){ trace, copier_new(trace, writer, NULL), lives_load(trace),
				 .rivals = g_ptr_array_new() };
	input->session = copier_description(input->copier, EVENT_SESSION);
	input->machine = copier_description(input->copier, EVENT_MACHINE);
	input->is_whole_system =
		g_str_equal(input_text(input, &input->session, SESSION_SCOPE), "system");
	return input;
}

static bool is_same_boot(const struct input *a, const struct input *b)
{
	return g_str_equal(input_text(a, &a->session, SESSION_BOOT_ID),
			   input_text(b, &b->session, SESSION_BOOT_ID));
}

/* A trace may not say which namespace its pids are of. */
static bool has_same_pids(const struct input *a, const struct input *b)
{
	int64_t first = a->session.values[SESSION_PID_NAMESPACE];
	int64_t second = b->session.values[SESSION_PID_NAMESPACE];

	return is_same_boot(a, b) && (first == second || !first || !second);
}

static bool overlap(struct time_range a, struct time_range b)
{
	return a.from_ns < b.to_ns && b.from_ns < a.to_ns;
}

/* When the machine booted, by the wall clock. */
static __int128 boot_time(const struct input *input)
{
	return (__int128)input->session.values[SESSION_WALL_CLOCK] -
	       input->session.values[EVENT_TIME];
}

/* One boot has one clock. Other boots are placed by the wall clock, as exact as that was. */
static void place_in_time(GPtrArray *inputs, struct input *input)
{
	const struct trace_summary *summary = trace_summary(input->trace);
	struct input **first_of_boot = (struct input **)inputs->pdata;

	while (!is_same_boot(*first_of_boot, input))
		first_of_boot++;
	if (boot_time(*first_of_boot) && boot_time(inputs->pdata[0]))
		input->shift_ns =
			(int64_t)CLAMP(boot_time(*first_of_boot) - boot_time(inputs->pdata[0]),
				       -LONGEST_SHIFT_NS, LONGEST_SHIFT_NS);
	int64_t start_ns = summary->start_since_boot_ns + input->shift_ns;
	g_autoptr(GArray) pauses = trace_list_pauses(input->trace);

	input->range = (struct time_range){ start_ns, start_ns + summary->duration_ns };
	for (unsigned i = 0; i < pauses->len; i++) {
		g_array_index(pauses, struct time_range, i).from_ns += start_ns;
		g_array_index(pauses, struct time_range, i).to_ns += start_ns;
	}
	input->recorded = stretches_between(pauses, input->range);
}

static int compare_wall_clocks(const void *a, const void *b)
{
	return COMPARE((*(struct input *const *)a)->session.values[SESSION_WALL_CLOCK],
		       (*(struct input *const *)b)->session.values[SESSION_WALL_CLOCK]);
}

static int compare_starts(const void *a, const void *b)
{
	return COMPARE((*(struct input *const *)a)->range.from_ns,
		       (*(struct input *const *)b)->range.from_ns);
}

/* The life in `other` that has the same id at some time of this one's. */
static const struct life *find_namesake(const struct input *input, const struct life *life,
					const struct input *other)
{
	int64_t shift_ns = input->shift_ns - other->shift_ns;
	const struct life *found =
		lives_find(other->lives, life->is_process, life->id, life->end_ns + shift_ns - 1);

	return found && found->start_ns < life->end_ns + shift_ns &&
			       life->start_ns + shift_ns < found->end_ns
		       ? found
		       : NULL;
}

static bool clashes(const struct input *input, const struct input *other)
{
	for (unsigned i = 0; i < input->lives->all->len; i++)
		if (find_namesake(input, input->lives->all->pdata[i], other))
			return true;
	return false;
}

static struct error *shift_pids(const GPtrArray *inputs, unsigned index)
{
	struct input *input = inputs->pdata[index];
	bool is_taken[MOST_PID_SHIFTS + 1] = { 0 };
	uint32_t shift = 0;

	for (unsigned i = 0; i < index; i++) {
		const struct input *other = inputs->pdata[i];

		if (has_same_pids(input, other)) {
			input->pid_shift = other->pid_shift;
			return NULL;
		}
	}
	for (unsigned i = 0; i < index; i++) {
		const struct input *other = inputs->pdata[i];

		is_taken[other->pid_shift / PID_SHIFT] |= clashes(input, other);
	}
	while (is_taken[shift])
		shift++;
	input->pid_shift = shift * PID_SHIFT;
	return shift < MOST_PID_SHIFTS
		       ? NULL
		       : error_new(ERROR_USAGE,
				   "the traces are of more than %d machines, the limit",
				   MOST_PID_SHIFTS);
}

/* A machine that ran at the same time as another gets the CPU numbers after that one's. */
static void shift_cpus(const GPtrArray *inputs, unsigned index)
{
	struct input *input = inputs->pdata[index];

	for (unsigned i = 0; i < index; i++) {
		const struct input *other = inputs->pdata[i];

		if (is_same_boot(input, other)) {
			input->cpu_shift = other->cpu_shift;
			return;
		}
		if (overlap(input->range, other->range))
			input->cpu_shift =
				MAX(input->cpu_shift,
				    other->cpu_shift +
					    MIN(other->machine.values[MACHINE_CPUS], MOST_CPUS));
	}
}

/* Notes how much of each life an earlier input has already told. */
static void compare_lives(struct input *input, const struct input *earlier)
{
	bool has_images = trace_summary(earlier->trace)->rows[EVENT_IMAGE_LOAD];

	for (unsigned i = 0; i < input->lives->all->len; i++) {
		struct life *life = input->lives->all->pdata[i];
		const struct life *same = find_namesake(input, life, earlier);

		if (!same)
			continue;
		/* If that saw its end, there is no more to tell. */
		int64_t until_ns = same->end_ns + earlier->shift_ns < earlier->range.to_ns
					   ? INT64_MAX
					   : same->end_ns;

		if (until_ns > life->written_until_ns) {
			life->written_until_ns = until_ns;
			life->written_name = copier_text(
				earlier->copier, life_name_at(same, same->names->len - 1)->name);
		}
		if (has_images)
			life->images_written_until_ns =
				MAX(life->images_written_until_ns, until_ns);
	}
}

struct error *inputs_place(GPtrArray *traces, struct trace_writer *writer, GPtrArray **out)
{
	g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func(free_input);

	for (unsigned i = 0; i < traces->len; i++)
		g_ptr_array_add(inputs, input_new(traces->pdata[i], writer));
	g_ptr_array_sort(inputs, compare_wall_clocks); /* the earliest gives the clock */
	for (unsigned i = 0; i < inputs->len; i++)
		place_in_time(inputs, inputs->pdata[i]);
	g_ptr_array_sort(inputs, compare_starts);
	for (unsigned index = 0; index < inputs->len; index++) {
		struct input *input = inputs->pdata[index];

		input->order = index;
		TRY(shift_pids(inputs, index));
		shift_cpus(inputs, index);
		for (unsigned i = 0; i < index; i++) {
			struct input *earlier = inputs->pdata[i];

			if (!has_same_pids(input, earlier))
				continue;
			compare_lives(input, earlier);
			if (overlap(input->range, earlier->range))
				g_ptr_array_add(input->rivals, earlier);
			/* One that goes on where another ends takes over its threads. */
			if (input->range.from_ns <= earlier->range.to_ns)
				g_ptr_array_add(earlier->rivals, input);
		}
	}
	*out = take(inputs);
	return NULL;
}
