/* Microsoft's decorated C++ names, which start with a question mark. */
#pragma once

/*
 * The qualified name alone, spelt as the compiler spells it in a PDB's procedures. NULL if it is
 * not understood, or is too deep or too large.
 */
char *undecorate(const char *decorated);
