/* Traces that are made from others. Each is whole before it takes its name. */
#pragma once

#include "rewrite/cut.h"
#include "rewrite/merge.h"

/* Refuses an output that is one of `inputs`, which ends with NULL, under any name. */
struct error *rewriting_check_output(const char *const *inputs, const char *output);

/* `warn`, which may be NULL, hears of each input that is damaged or incomplete. */
typedef void input_warning(const char *message);

/* `search` may be NAMES_LEFT_MISSING. */
struct error *rewriting_merge(const char *const *inputs, const char *path,
			      struct symbol_search *search, input_warning *warn);
struct error *rewriting_cut(struct trace *trace, const struct cut_request *request,
			    const char *path);

void rewriting_assess_input(const struct trace *trace, const char *path, input_warning *warn);
