/* Itanium's and Rust's names in a file that anyone may have made. */
#pragma once

/* What demangle() gives, or NULL if it is no such name or would take too long. */
char *mangled_to_plain(const char *symbol);
