/* One chain of waits, in each format. */
#pragma once

#include "query/waits/chain.h"
#include "report/formats/json.h"

/* The sentence, and then each link with its stacks. */
void explanation_write_text(FILE *out, const struct model *model, const struct chain *chain);

/* As members of the object that is open. `chain` may be NULL. */
void explanation_write_members(struct json *json, struct model *model, const struct chain *chain);

/* A row for each link. */
struct rows *explanation_rows(struct model *model, const struct chain *chain);
