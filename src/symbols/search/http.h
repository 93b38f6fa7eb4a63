/* Downloads over HTTP and HTTPS, with libcurl, which is loaded only for this. */
#pragma once

#include "symbols/search/visit.h"

/* Before any thread uses the rest. */
struct error *http_start(void);

/* One thread's connections. */
struct http *http_new(void);
void http_free(struct http *http);

/*
 * Gives the body in a scratch file, decoded, after any redirects. Whatever the limit, a long body
 * must start as a symbol file does. ERROR_NOT_FOUND if the server says that it has none.
 */
struct error *http_get(struct visit *visit, const char *url, uint64_t most_bytes, int *out_fd);
