#include "symbols/search/http.h"

#define CURL_DISABLE_TYPECHECK /* its macros cannot call through a pointer */
#include <curl/curl.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/late_library.h"

#define PROTOCOLS "http,https"
#define MOST_REDIRECTS 10L

/* An error page is read to its end, so that its connection can be used again; but only so far. */
#define MOST_PAGE_BYTES (64 * BYTES_PER_KB)

enum {
	HTTP_OK = 200,
	HTTP_FORBIDDEN = 403, /* which is how S3 says that a file is missing */
	HTTP_NOT_FOUND = 404,
	HTTP_GONE = 410,
};

#define CURL_FUNCTIONS(X)                                                                          \
	X(curl_global_init)                                                                        \
	X(curl_easy_init)                                                                          \
	X(curl_easy_setopt)                                                                        \
	X(curl_easy_perform)                                                                       \
	X(curl_easy_getinfo)                                                                       \
	X(curl_easy_strerror)                                                                      \
	X(curl_easy_cleanup)

LATE_LIBRARY(lib, "libcurl.so.4", CURL_FUNCTIONS)

struct http {
	CURL *curl;
	char failure[CURL_ERROR_SIZE];
};

struct download {
	struct visit *visit;
	int fd;
	uint64_t bytes;
	uint64_t most_bytes;
	struct error *refusal; /* why we broke it off */
};

static long ask_number(const struct http *http, CURLINFO what)
{
	long number = 0;

	lib.curl_easy_getinfo(http->curl, what, &number);
	return number;
}

static struct error *store_piece(struct download *download, const char *piece, size_t size)
{
	bool was_short = download->bytes <= MOST_PAGE_BYTES;

	download->bytes += size;
	if (download->bytes > download->most_bytes) {
		g_autofree char *limit = size_format(download->most_bytes);

		return error_new(ERROR_FAILED, "larger than %s, the limit", limit);
	}
	if (!file_write_all(download->fd, piece, size))
		return visit_fail(download->visit, TROUBLE_PASSING,
				  error_from_errno("cannot store it in %s", g_get_tmp_dir()));
	if (was_short && download->bytes > MOST_PAGE_BYTES && !candidate_starts_well(download->fd))
		return error_new(ERROR_FAILED, "not a symbol file");
	return NULL;
}

static size_t on_piece(char *piece, size_t one, size_t size, void *context)
{
	struct download *download = context;

	download->refusal = download->refusal ?: store_piece(download, piece, size);
	return download->refusal ? 0 : size;
}

static int on_progress(void *context, curl_off_t total, curl_off_t done, curl_off_t total_up,
		       curl_off_t done_up)
{
	struct download *download = context;

	download->refusal = download->refusal ?: visit_pace(download->visit, download->bytes);
	return download->refusal != NULL;
}

struct error *http_start(void)
{
	TRY(lib_load());
	CURLcode code = lib.curl_global_init(CURL_GLOBAL_DEFAULT);

	return code ? error_new(ERROR_FAILED, "libcurl: %s", lib.curl_easy_strerror(code)) : NULL;
}

struct http *http_new(void)
{
	struct http *http = g_new0(struct http, 1);
	CURL *curl = http->curl = lib.curl_easy_init();

	lib.curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, PROTOCOLS);
	lib.curl_easy_setopt(curl, CURLOPT_REDIR_PROTOCOLS_STR, PROTOCOLS);
	lib.curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
	lib.curl_easy_setopt(curl, CURLOPT_MAXREDIRS, MOST_REDIRECTS);
	lib.curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "gzip");
	lib.curl_easy_setopt(curl, CURLOPT_USERAGENT, "xlens/" XLENS_VERSION);
	lib.curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
	lib.curl_easy_setopt(curl, CURLOPT_QUICK_EXIT, 1L); /* or it waits for a hung resolver */
	lib.curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, http->failure);
	lib.curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_piece);
	lib.curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_progress);
	return http;
}

void http_free(struct http *http)
{
	lib.curl_easy_cleanup(http->curl);
	g_free(http);
}

static CURLcode perform(struct http *http, const char *url, struct download *download)
{
	int64_t left_ms = (download->visit->limits->deadline_ns - clock_now_ns()) / NS_PER_MS;

	lib.curl_easy_setopt(http->curl, CURLOPT_URL, url);
	lib.curl_easy_setopt(http->curl, CURLOPT_WRITEDATA, download);
	lib.curl_easy_setopt(http->curl, CURLOPT_XFERINFODATA, download);
	/* In a silence on_progress() runs only once a second. This ends just past the deadline. */
	lib.curl_easy_setopt(http->curl, CURLOPT_TIMEOUT_MS, (long)CLAMP(left_ms + 2, 1, INT_MAX));
	lib.curl_easy_setopt(http->curl, CURLOPT_NOPROGRESS, 0L);
	CURLcode code = lib.curl_easy_perform(http->curl);

	lib.curl_easy_setopt(http->curl, CURLOPT_NOPROGRESS, 1L); /* `download` is about to go */
	return code;
}

static struct error *judge_status(struct visit *visit, long status)
{
	if (status == HTTP_NOT_FOUND || status == HTTP_GONE || status == HTTP_FORBIDDEN)
		return error_new(ERROR_NOT_FOUND, "%s (HTTP %ld)",
				 status == HTTP_FORBIDDEN ? "forbidden" : NOT_FOUND, status);
	return visit_fail(visit, TROUBLE_PASSING,
			  error_new(ERROR_FAILED, "the server answered HTTP %ld", status));
}

static struct error *judge_failure(struct visit *visit, CURLcode code)
{
	const struct http *http = visit->http;
	bool was_reached = ask_number(http, CURLINFO_RESPONSE_CODE) ||
			   ask_number(http, CURLINFO_REDIRECT_COUNT) || visit->server->has_answered;

	if (code == CURLE_OPERATION_TIMEDOUT)
		TRY(visit_pace(visit, 0));
	return visit_fail(visit, was_reached ? TROUBLE_PASSING : TROUBLE_UNREACHABLE,
			  error_new(ERROR_FAILED, "%s",
				    *http->failure ? http->failure : lib.curl_easy_strerror(code)));
}

struct error *http_get(struct visit *visit, const char *url, uint64_t most_bytes, int *out_fd)
{
	AUTO_FD fd = -1;
	struct error *no_scratch = file_create_scratch(&fd);

	if (no_scratch)
		return visit_fail(visit, TROUBLE_PASSING, no_scratch);
	struct download download = { visit, fd, .most_bytes = most_bytes };

	visit_begin_request(visit);
	CURLcode code = perform(visit->http, url, &download);
	AUTO(error) *refusal = download.refusal;
	long status = ask_number(visit->http, CURLINFO_RESPONSE_CODE);

	if (visit->trouble >= TROUBLE_SILENT)
		return take(refusal);
	if (code && !refusal)
		return judge_failure(visit, code);
	visit->server->has_answered = true;
	if (status != HTTP_OK)
		return judge_status(visit, status);
	if (!refusal)
		*out_fd = take_fd(fd);
	return take(refusal);
}
