#include "record/sources/event_rings.h"

#include <bpf/bpf.h>
#include <sys/epoll.h>
#include <sys/mman.h>

enum {
	BYTES_PER_CPU = 8 << 20,
	FEWEST_BYTES = 32 << 20,
	MOST_BYTES = 256 << 20,
	SMALLEST_RING_BYTES = 32 << 10,
	LARGEST_RING_BYTES = 1 << 30,
	RELEASE_EVERY_BYTES = 64 << 10,
	PREFETCH_AHEAD_BYTES = 512,
};

/* The kernel maps the data twice in a row, so a record that wraps is in one piece all the same. */
struct ring {
	int fd;
	uint64_t *released;
	const uint64_t *reserved; /* the data follows this page */
	uint64_t position;
	uint64_t known_end; /* `reserved`, as it was last read */
	uint64_t released_position;
};

struct event_rings {
	struct ring_plan plan;
	struct ring all[MOST_EVENT_RINGS];
	int64_t looked_ns; /* the `until_ns` for which the rings' ends were read */
};

struct ring_plan event_rings_plan(uint64_t wanted_bytes)
{
	uint64_t cpus = (uint64_t)sysconf(_SC_NPROCESSORS_ONLN);
	uint32_t count = (uint32_t)MIN(cpus, MOST_EVENT_RINGS);
	uint64_t bytes = wanted_bytes ?: CLAMP(cpus * BYTES_PER_CPU, FEWEST_BYTES, MOST_BYTES);
	uint64_t share = CLAMP(bytes / count, SMALLEST_RING_BYTES, LARGEST_RING_BYTES);

	/* The kernel takes only a power of two. */
	return (struct ring_plan){ count, 1U << (g_bit_storage(share) - 1) };
}

static size_t mapped_bytes(const struct event_rings *rings)
{
	return PAGE_BYTES + 2 * (size_t)rings->plan.bytes;
}

static bool open_ring(const struct event_rings *rings, struct ring *ring)
{
	ring->fd = bpf_map_create(BPF_MAP_TYPE_RINGBUF, "events", 0, 0, rings->plan.bytes, NULL);
	ring->released = mmap(NULL, PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, ring->fd, 0);
	ring->reserved =
		mmap(NULL, mapped_bytes(rings), PROT_READ, MAP_SHARED, ring->fd, PAGE_BYTES);
	return ring->released != MAP_FAILED && ring->reserved != MAP_FAILED;
}

struct error *event_rings_open(struct ring_plan plan, int map, struct event_rings **out)
{
	AUTO(event_rings) *rings = g_new0(struct event_rings, 1);

	rings->plan.bytes = plan.bytes;
	for (uint32_t index = 0; index < plan.count; index++) {
		struct ring *ring = &rings->all[rings->plan.count++];

		if (!open_ring(rings, ring) ||
		    bpf_map_update_elem(map, &index, &ring->fd, BPF_ANY) < 0)
			return error_from_errno("cannot make the event buffers");
	}
	*out = take(rings);
	return NULL;
}

void event_rings_free(struct event_rings *rings)
{
	for (struct ring *ring = rings->all; ring < rings->all + rings->plan.count; ring++) {
		if (ring->released != MAP_FAILED)
			munmap(ring->released, PAGE_BYTES);
		if (ring->reserved != MAP_FAILED)
			munmap((void *)ring->reserved, mapped_bytes(rings));
		fd_close(&ring->fd);
	}
	g_free(rings);
}

struct error *event_rings_watch(const struct event_rings *rings, int epoll)
{
	/* A ring is readable whenever it holds anything, so only the edges are of use. */
	struct epoll_event edge = { .events = EPOLLIN | EPOLLET };

	for (uint32_t i = 0; i < rings->plan.count; i++)
		if (epoll_ctl(epoll, EPOLL_CTL_ADD, rings->all[i].fd, &edge) < 0)
			return error_from_errno("cannot watch the event buffers");
	return NULL;
}

uint64_t event_rings_free_bytes(const struct event_rings *rings)
{
	uint64_t bytes = 0;

	for (const struct ring *ring = rings->all; ring < rings->all + rings->plan.count; ring++)
		bytes += rings->plan.bytes - (__atomic_load_n(ring->reserved, __ATOMIC_RELAXED) -
					      ring->released_position);
	return bytes;
}

bool event_rings_are_filling(const struct event_rings *rings)
{
	for (const struct ring *ring = rings->all; ring < rings->all + rings->plan.count; ring++)
		if (__atomic_load_n(ring->reserved, __ATOMIC_RELAXED) - ring->position >
		    rings->plan.bytes / 4)
			return true;
	return false;
}

static void release(struct ring *ring)
{
	if (ring->released_position != ring->position)
		__atomic_store_n(ring->released, ring->position, __ATOMIC_RELEASE);
	ring->released_position = ring->position;
}

static uint32_t padded_size(uint32_t size)
{
	return (BPF_RINGBUF_HDR_SZ + size + 7) & ~7U;
}

/* The ring's first record, or NULL if it has none or that is still being written. */
static const struct event_record *peek(const struct event_rings *rings, struct ring *ring,
				       uint32_t *size)
{
	while (ring->position < ring->known_end) {
		const uint8_t *header = (const uint8_t *)ring->reserved + PAGE_BYTES +
					(ring->position & (rings->plan.bytes - 1));

		*size = __atomic_load_n((const uint32_t *)header, __ATOMIC_ACQUIRE);
		if (*size & BPF_RINGBUF_BUSY_BIT)
			break;
		if (!(*size & BPF_RINGBUF_DISCARD_BIT))
			return (const void *)(header + BPF_RINGBUF_HDR_SZ);
		ring->position += padded_size(*size & ~BPF_RINGBUF_DISCARD_BIT);
	}
	return NULL;
}

bool event_rings_next(struct event_rings *rings, int64_t until_ns, struct record *record)
{
	const struct event_record *first = NULL;
	struct ring *first_ring = NULL;
	uint32_t first_size = 0;

	for (struct ring *ring = rings->all; ring < rings->all + rings->plan.count; ring++) {
		uint32_t size;

		if (until_ns != rings->looked_ns)
			ring->known_end = __atomic_load_n(ring->reserved, __ATOMIC_ACQUIRE);
		const struct event_record *event = peek(rings, ring, &size);

		if (event && (int64_t)event->time_ns > until_ns)
			event = NULL;
		if (!event || ring->position - ring->released_position >= RELEASE_EVERY_BYTES)
			release(ring);
		if (event && (!first || event->time_ns < first->time_ns)) {
			first = event;
			first_ring = ring;
			first_size = size;
		}
	}
	rings->looked_ns = until_ns;
	if (!first)
		return false;
	__builtin_prefetch((const uint8_t *)first + first_size + PREFETCH_AHEAD_BYTES);
	first_ring->position += padded_size(first_size);
	*record = record_over(first, first_size);
	return true;
}
