#include "record/stacks/user_recipes.h"

#include "base/id_map.h"

enum {
	MOST_RESULTS = 80000
};

struct user_recipes {
	struct recipe_book *book;
	struct user_stacks *stacks;
	struct id_map results; /* stacks, by the version of the code and the recipe's position */
	struct walk_inputs inputs;
	struct recipe recipe;
	/* All zeros, but while a recipe's words are laid out in it to be walked. */
	uint64_t replica[(UNWIND_RED_ZONE + MOST_STACK_BYTES) / sizeof(uint64_t)];
};

G_STATIC_ASSERT(MOST_INPUT_WORDS <= G_N_ELEMENTS(((struct recipe *)NULL)->words));

struct user_recipes *user_recipes_new(struct recipe_book *book, struct user_stacks *stacks)
{
	struct user_recipes *recipes = g_new0(struct user_recipes, 1);

	recipes->book = book;
	recipes->stacks = stacks;
	return recipes;
}

void user_recipes_free(struct user_recipes *recipes)
{
	id_map_clear(&recipes->results);
	g_free(recipes);
}

void user_recipes_watch(struct user_recipes *recipes, struct snapshot *snapshot)
{
	memset(&recipes->inputs, 0, offsetof(struct walk_inputs, words));
	snapshot->inputs = &recipes->inputs;
}

/* The other ends depend on how much of the stack was copied. */
static bool is_repeatable(const struct user_recipes *recipes, struct user_walk walk)
{
	return (walk.end == UNWIND_WHOLE || walk.end == UNWIND_NO_RULE) &&
	       recipes->inputs.word_count <= MOST_INPUT_WORDS;
}

static uint64_t *replica_word(struct user_recipes *recipes, int64_t offset)
{
	uint64_t at = (uint64_t)offset + UNWIND_RED_ZONE;

	if (at >= sizeof(recipes->replica) || at % sizeof(uint64_t))
		return NULL;
	return &recipes->replica[at / sizeof(uint64_t)];
}

static void keep_result(struct user_recipes *recipes, struct stack_owner owner, uint32_t position,
			struct user_walk walk, uint32_t stack)
{
	/* Each short-lived process leaves some that are of no more use. */
	if (recipes->results.count >= MOST_RESULTS)
		user_recipes_forget(recipes);
	if (!walk.has_jit_code)
		id_map_put(&recipes->results, address_space_version(owner.process->space), position,
			   stack);
}

void user_recipes_learn(struct user_recipes *recipes, struct stack_owner owner,
			const struct snapshot *snapshot, struct user_walk walk, uint32_t stack)
{
	const struct walk_inputs *inputs = &recipes->inputs;
	struct recipe *recipe = &recipes->recipe;

	if (!recipes->book || !owner.process || !is_repeatable(recipes, walk))
		return;
	recipe->is_for_kernel = false;
	recipe->result = snapshot->stack_top;
	recipe->key_places = inputs->registers;
	memcpy(recipe->keys, snapshot->registers.values, sizeof(snapshot->registers.values));
	recipe->word_count = inputs->word_count;
	for (size_t i = 0; i < inputs->word_count; i++) {
		int64_t offset = (int64_t)(inputs->words[i] - recipe->keys[UNWIND_STACK_POINTER]);

		if (!replica_word(recipes, offset)) /* as on the far side of an alternate stack */
			return;
		recipe->words[i].offset = (int32_t)offset;
		snapshot_read(snapshot, inputs->words[i], &recipe->words[i].value);
	}
	keep_result(recipes, owner, recipe_publish(recipes->book, recipe), walk, stack);
}

static void fill_replica(struct user_recipes *recipes, bool with_values, uint64_t otherwise)
{
	const struct recipe *recipe = &recipes->recipe;

	for (size_t i = 0; i < recipe->word_count; i++)
		*replica_word(recipes, recipe->words[i].offset) =
			with_values ? recipe->words[i].value : otherwise;
}

/* Other code can have other frames, and then needs words that the recipe does not vouch for. */
static bool stayed_within_recipe(struct user_recipes *recipes)
{
	const struct walk_inputs *inputs = &recipes->inputs;
	bool is_within = !(inputs->registers & ~recipes->recipe.key_places);

	fill_replica(recipes, false, true);
	for (size_t i = 0; is_within && i < inputs->word_count; i++) {
		const uint64_t *word = replica_word(
			recipes,
			(int64_t)(inputs->words[i] - recipes->recipe.keys[UNWIND_STACK_POINTER]));

		is_within = word && *word;
	}
	return is_within;
}

static uint32_t walk_recipe(struct user_recipes *recipes, struct stack_owner owner)
{
	const struct recipe *recipe = &recipes->recipe;
	struct snapshot snapshot = {
		.registers.known = ALL_REGISTERS,
		.copies = { { recipe->keys[UNWIND_STACK_POINTER] - UNWIND_RED_ZONE,
			      sizeof(recipes->replica), (const uint8_t *)recipes->replica } },
		.stack_top = recipe->result,
		.is_in_kernel = true,
	};

	memcpy(snapshot.registers.values, recipe->keys, sizeof(snapshot.registers.values));
	user_recipes_watch(recipes, &snapshot);
	fill_replica(recipes, true, 0);
	struct user_walk walk = user_stacks_walk(recipes->stacks, owner, &snapshot);
	bool is_sound = is_repeatable(recipes, walk) && stayed_within_recipe(recipes);

	fill_replica(recipes, false, 0);
	if (!is_sound) {
		recipe_withdraw(recipes->book, owner.event->user_recipe, recipe);
		return STACK_CUT_LOST;
	}
	uint32_t stack =
		user_stacks_write(recipes->stacks, owner,
				  walk.end == UNWIND_WHOLE ? STACK_WHOLE : STACK_CUT_NO_RULE, walk);

	keep_result(recipes, owner, owner.event->user_recipe, walk, stack);
	return stack;
}

uint32_t user_recipes_recall(struct user_recipes *recipes, struct stack_owner owner)
{
	uint32_t position = owner.event->user_recipe;

	if (!owner.process)
		return STACK_CUT_LOST;
	uint32_t stack = id_map_get(&recipes->results, address_space_version(owner.process->space),
				    position);

	if (stack)
		return stack;
	return recipe_read(recipes->book, position, &recipes->recipe) ? walk_recipe(recipes, owner)
								      : STACK_CUT_LOST;
}

void user_recipes_forget(struct user_recipes *recipes)
{
	id_map_clear(&recipes->results);
}
