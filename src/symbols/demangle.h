/* Linker names as people know them. */
#pragma once

enum {
	LONGEST_FUNCTION_NAME = 2048
};

/*
 * Demangles C++ and Rust, without parameters or hashes, and drops symbol versions and the
 * suffixes of a compiler's clones, so that `parse.cold` and `parse.isra.0` count as `parse`.
 */
char *demangle(const char *symbol);
