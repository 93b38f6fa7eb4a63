#include "own_area.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

struct area *own_area;
uint8_t *own_pools[AREA_SLOTS];
PER_THREAD uint32_t own_tid;

/* No descriptor is kept, since many programs close those that they do not know. */
static struct area *map_new_area(void)
{
	struct rlimit file_size;
	void *area = MAP_FAILED;

	/* Past this limit the kernel would kill the program. */
	if (getrlimit(RLIMIT_FSIZE, &file_size) == 0 && file_size.rlim_cur < sizeof(struct area)) {
		errno = EFBIG;
		return NULL;
	}
	int fd = memfd_create(AREA_NAME, MFD_CLOEXEC | MFD_ALLOW_SEALING);

	if (fd < 0)
		return NULL;
	if (ftruncate(fd, sizeof(struct area)) == 0 &&
	    fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_SEAL) == 0)
		area = mmap(NULL, sizeof(struct area), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	close(fd);
	if (area == MAP_FAILED)
		return NULL;
	madvise(area, sizeof(struct area), MADV_DONTDUMP);
	return area;
}

int own_area_create(void)
{
	long cpus = sysconf(_SC_NPROCESSORS_CONF);
	struct area *area = map_new_area();

	if (!area)
		return errno;
	for (area->lane_count = 1; area->lane_count < cpus && area->lane_count < AREA_MOST_LANES;)
		area->lane_count *= 2;
	area->used_type_bytes = 1;
	area->address = (uintptr_t)area;
	__atomic_store_n(&area->magic, AREA_MAGIC, __ATOMIC_RELEASE);
	__atomic_store_n(&own_area, area, __ATOMIC_RELEASE);
	return 0;
}

static void inherit(struct area *area, const struct area *parents, uint32_t provider_count)
{
	area->address = (uintptr_t)parents;
	area->lane_count = parents->lane_count;
	area->provider_count = provider_count;
	area->used_type_bytes = __atomic_load_n(&parents->used_type_bytes, __ATOMIC_ACQUIRE);
	memcpy(area->types, parents->types, area->used_type_bytes);
	for (unsigned i = 0; i < provider_count; i++) {
		area->providers[i] = parents->providers[i];
		area->providers[i].sessions = 0;
		area->providers[i].captures_done = area->providers[i].captures_asked;
	}
	area->magic = AREA_MAGIC;
}

/* If it fails, the child goes on in its parent's area, and its events count as the parent's. */
void own_area_renew(void)
{
	struct area *area = map_new_area();

	own_tid = 0;
	if (!area)
		return;
	inherit(area, own_area, __atomic_load_n(&own_area->provider_count, __ATOMIC_ACQUIRE));
	if (mremap(area, sizeof(*area), sizeof(*area), MREMAP_MAYMOVE | MREMAP_FIXED, own_area) ==
	    MAP_FAILED) {
		munmap(area, sizeof(*area));
		return;
	}
	/* A signal handler may have forked in the middle of an event, so the addresses must stay.
	 */
	for (unsigned slot = 0; slot < AREA_SLOTS; slot++) {
		if (own_pools[slot])
			(void)mmap(own_pools[slot], AREA_POOL_BYTES, PROT_READ | PROT_WRITE,
				   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
		own_pools[slot] = NULL;
	}
}

/* With an old size of 0, mremap() maps the same file anew. Only the pool's part of that is kept. */
uint8_t *own_area_map_pool(unsigned slot)
{
	int saved_errno = errno;
	uint64_t offset = area_pool_offset(slot);
	uint8_t *file = mremap(own_area, 0, offset + AREA_POOL_BYTES, MREMAP_MAYMOVE);
	uint8_t *pool = NULL;

	if (file != MAP_FAILED) {
		bool is_first =
			__atomic_compare_exchange_n(&own_pools[slot], &pool, file + offset, false,
						    __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);

		munmap(file, is_first ? offset : offset + AREA_POOL_BYTES);
		pool = is_first ? file + offset : pool;
	}
	errno = saved_errno;
	return pool;
}
