/* Finds the name in a function's declaration, as demanglers and .NET print them. */
#pragma once

/*
 * `static int ns::f<a, b>(char) const` gives `ns::f<a, b>`. Text that ends in no list of parameters
 * is a name already.
 */
char *signature_name(const char *signature);
