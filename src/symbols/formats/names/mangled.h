/* Itanium's and Rust's names in a file that anyone may have made. */
#pragma once

#include <stdbool.h>

/* Whether demangle() would do more to it than drop a suffix. */
bool mangled_sniff(const char *symbol);

/* What demangle() gives, or NULL if it is no such name or would take too long. */
char *mangled_to_plain(const char *symbol);
