#include "record/providers/app.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/clock.h"

enum {
	SMALLEST_LANE_BYTES = 256 << 10, /* the largest event, after a filler */
	LONGEST_TYPE = 1 << 20,
};

static struct area_slot *slot_of(const struct app *app)
{
	return &app->file.area->slots[app->slot];
}

/* The lock goes with the descriptor, so a recorder that is killed leaves its slot free. */
static struct error *claim_slot(struct app *app)
{
	struct stat status;

	while (fcntl(app->file.fd, F_OFD_SETLK,
		     &(struct flock){ F_WRLCK, SEEK_SET, app->slot, 1 }) < 0)
		if (++app->slot == AREA_SLOTS)
			return error_new(ERROR_FAILED, "%d other sessions have it, the limit",
					 AREA_SLOTS);
	off_t end = (off_t)area_pool_offset(app->slot + 1);

	/* Another recorder may grow it further meanwhile, and then it cannot shrink. */
	(void)!ftruncate(app->file.fd, end);
	if (fstat(app->file.fd, &status) < 0 || status.st_size < end)
		return error_from_errno("cannot make its buffers");
	void *pool = mmap(NULL, AREA_POOL_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, app->file.fd,
			  (off_t)area_pool_offset(app->slot));

	app->pool = pool == MAP_FAILED ? NULL : pool;
	return app->pool ? NULL : error_from_errno("cannot map its buffers");
}

static void open_lanes(struct app *app, uint64_t pool_bytes)
{
	uint64_t stride = AREA_POOL_BYTES / app->lane_count;
	uint64_t share = CLAMP(pool_bytes / app->lane_count, SMALLEST_LANE_BYTES, stride);
	uint64_t lane_bytes = UINT64_C(1) << (g_bit_storage(share) - 1);
	struct area_slot *slot = slot_of(app);

	app_apply(app, NULL);
	slot->lane_bytes = lane_bytes;
	for (unsigned i = 0; i < app->lane_count; i++)
		lane_open(&app->lanes[i], &slot->lanes[i], app->pool + i * stride, lane_bytes);
	for (enum area_loss loss = 0; loss < AREA_LOSS_COUNT; loss++)
		app_take_losses(app, loss);
	app_beat(app, clock_now_ns());
}

struct error *app_open(uint32_t pid, uint32_t tid, uint64_t address, uint64_t pool_bytes,
		       struct app **out)
{
	struct area_file file = { -1 };

	TRY(area_file_open(tid, address, &file));
	unsigned lane_count = __atomic_load_n(&file.area->lane_count, __ATOMIC_RELAXED);
	bool is_sane = lane_count - 1 < AREA_MOST_LANES && !(lane_count & (lane_count - 1));
	AUTO(app) *app = g_malloc0(sizeof(*app) + (is_sane ? lane_count : 0) * sizeof(struct lane));

	*app = (struct app){ pid, file, .clock_offset_ns = clock_offset_of(tid),
			     .lane_count = lane_count };
	if (!is_sane)
		return error_new(ERROR_FAILED, "its memory is damaged");
	TRY(claim_slot(app));
	open_lanes(app, pool_bytes);
	*out = take(app);
	return NULL;
}

void app_free(struct app *app)
{
	if (app->pool) {
		app_apply(app, NULL);
		area_announce_change(app->file.area);
		madvise(app->pool, AREA_POOL_BYTES, MADV_REMOVE);
		munmap(app->pool, AREA_POOL_BYTES);
	}
	area_file_close(&app->file);
	id_map_clear(&app->types);
	g_free(app);
}

/* Its level is 0 if none of `specs` names the provider. A later one replaces an earlier. */
static struct area_filter find_filter(const struct app *app, unsigned provider, const GArray *specs)
{
	struct provider_identity identity = area_provider_identity(app->file.area, provider);
	struct area_filter filter = { 0 };

	for (unsigned i = 0; i < specs->len; i++) {
		struct provider_spec *spec = provider_spec_at(specs, i);

		if (!provider_spec_names(spec, identity.name, identity.guid))
			continue;
		filter = (struct area_filter){ spec->keywords, spec->level, spec->takes_stacks };
		spec->is_found = true;
	}
	return filter;
}

void app_apply(struct app *app, GArray *specs)
{
	struct area *area = app->file.area;

	for (unsigned i = 0, count = area_provider_count(area); i < count; i++) {
		struct area_filter filter =
			specs ? find_filter(app, i, specs) : (struct area_filter){ 0 };

		if (filter.level)
			area->providers[i].filters[app->slot] = filter;
		area_switch(&area->providers[i], app->slot, filter.level);
	}
}

bool app_beat(struct app *app, int64_t now_ns)
{
	__atomic_store_n(&slot_of(app)->heartbeat_ns, now_ns + app->clock_offset_ns,
			 __ATOMIC_RELAXED);
	return slot_of(app)->is_abandoned &&
	       __atomic_exchange_n(&slot_of(app)->is_abandoned, false, __ATOMIC_ACQUIRE);
}

uint64_t app_take_losses(struct app *app, enum area_loss loss)
{
	uint64_t total = __atomic_load_n(&slot_of(app)->losses[loss], __ATOMIC_RELAXED);
	uint64_t count = MIN(total - app->counted[loss], UINT32_MAX);

	app->counted[loss] = total;
	for (unsigned i = 0; loss == AREA_LOST_EVENTS && i < app->lane_count; i++) {
		count += app->lanes[i].lost;
		app->lanes[i].lost = 0;
	}
	return count;
}

static bool is_listening(const struct app *app, const struct area_provider *provider)
{
	return !app->has_ended && provider->callbacks && (provider->sessions >> app->slot & 1);
}

unsigned app_ask_for_state(struct app *app, const GArray *specs)
{
	struct area *area = app->file.area;
	unsigned asked = 0;

	for (unsigned i = 0, count = area_provider_count(area); i < count; i++) {
		struct area_filter filter = find_filter(app, i, specs);

		if (!filter.level || !is_listening(app, &area->providers[i]))
			continue;
		area->providers[i].capture = filter;
		__atomic_add_fetch(&area->providers[i].captures_asked, 1, __ATOMIC_RELEASE);
		asked++;
	}
	area_announce_change(area);
	return asked;
}

unsigned app_count_unanswered(const struct app *app)
{
	const struct area *area = app->file.area;
	unsigned unanswered = 0;

	for (unsigned i = 0, count = area_provider_count(area); i < count; i++)
		unanswered +=
			is_listening(app, &area->providers[i]) &&
			__atomic_load_n(&area->providers[i].captures_done, __ATOMIC_ACQUIRE) !=
				area->providers[i].captures_asked;
	return unanswered;
}

char *app_read_type(const struct app *app, const struct area_record *record)
{
	const struct area *area = app->file.area;

	if (record->type >= AREA_TYPE_BYTES)
		return NULL;
	const char *text = area->types + record->type;
	size_t length = strnlen(text, MIN(AREA_TYPE_BYTES - record->type, LONGEST_TYPE));
	struct provider_identity identity = area_provider_identity(area, record->provider);

	if (!length || length == LONGEST_TYPE || !*identity.name)
		return NULL;
	return g_strdup_printf("provider\t%s\t%s\n%.*s", g_strdelimit(identity.name, "\t\n", ' '),
			       guid_format(identity.guid).text, (int)length, text);
}
