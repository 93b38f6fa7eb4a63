/* The words of I/O events. They are part of the file format and of the tables. */
#pragma once

/* In place of a path, which always begins with a slash: */
#define FILE_UNKNOWN "(unknown)"
#define FILE_OUTSIDE "(outside)"
#define FILE_JOURNAL "(journal)"
#define FILE_METADATA "(metadata)"
#define FILE_SWAP "(swap)"
#define FILE_FREE_SPACE "(free space)"
#define FILE_ALL "(all files)"
#define FILE_ANONYMOUS "(anonymous)"

/* What is left of a path that was too long follows this. */
#define CUT_PATH_MARKER "..."

/* In place of an error: its end was not seen. */
#define OUTCOME_UNFINISHED "unfinished"

/* The value of an offset or a size that does not apply. */
#define NOT_APPLICABLE (-1)
