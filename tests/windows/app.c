/* A small Windows module: `run` calls `parse` and `draw`, and `mix` is inlined into `parse`. */
static volatile int sink;

static inline __attribute__((always_inline)) void mix(int value)
{
	sink = sink * 31 + value;
}

__attribute__((noinline)) void parse(int count)
{
	for (int i = 0; i < count; i++)
		mix(i);
}

static __attribute__((noinline)) void draw(int count)
{
	while (count--)
		sink = count;
}

int run(int count)
{
	parse(count);
	draw(count);
	return sink;
}
