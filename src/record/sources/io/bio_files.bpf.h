/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Whose file a bio is of. Its pages say so only if they are the page cache's: those of direct I/O
 * are a program's buffer, and may even be a mapping of some other file.
 */
#pragma once

#include "record/sources/io/thread_io.bpf.h"

#define HAS_PAGE_FLAG(flags, name) ((flags) >> bpf_core_enum_value(enum pageflags, name) & 1)
#define HAS_REQUEST_FLAG(flags, name) ((flags) >> bpf_core_enum_value(enum req_flag_bits, name) & 1)

/* A new inode can be where an old one was. */
static __always_inline __u64 cache_of(struct address_space *mapping)
{
	struct inode *inode = BPF_CORE_READ(mapping, host);

	return (__u64)mapping ^
	       (BPF_CORE_READ(inode, i_ino) << 32 | BPF_CORE_READ(inode, i_generation));
}

/* The file of a descriptor of the current system call, or 0. */
__noinline __u64 file_of_call(__u32 is_second)
{
	struct task_struct *task = bpf_get_current_task_btf();
	int number = system_call_of(task);
	const struct operand_plan *plan =
		is_second ? &plan_of(number)->second : &plan_of(number)->first;
	__u64 arguments[ARGUMENT_PLACES];

	list_arguments(user_registers(task), arguments);
	if (number == __NR_msync) {
		struct vm_area_struct *area = (void *)find_area(arguments[1]);

		return (__u64)BPF_CORE_READ(area, vm_file);
	}
	return plan->descriptor && !plan->path
		       ? (__u64)open_file(task, argument_at(arguments, plan->descriptor))
		       : 0;
}

/* A file of overlayfs has no pages of its own, but has the inode number of the one that does. */
static __always_inline bool has_pages(struct file *file, struct address_space *mapping)
{
	struct inode *inode = BPF_CORE_READ(file, f_inode);

	return file &&
	       (BPF_CORE_READ(file, f_mapping) == mapping ||
		(BPF_CORE_READ(inode, i_sb, s_magic) == OVERLAYFS_MAGIC &&
		 (__u32)BPF_CORE_READ(inode, i_ino) == (__u32)BPF_CORE_READ(mapping, host, i_ino)));
}

/* The name by which the current thread is using these pages, in a call or a fault; or NAME_NONE. */
__noinline __u64 name_in_use(__u64 mapping)
{
	const struct thread_io *io = io_of(bpf_get_current_task_btf());

	/* A large write comes here for every page. */
	if (io && io->call.event.call.start_ns && io->call.event.call.op == OP_WRITE &&
	    io->call.detail.call.files[0].name && has_pages((void *)io->files[0], (void *)mapping))
		return io->call.detail.call.files[0].name;
#pragma unroll
	for (__u32 is_second = 0; is_second < 2; is_second++) {
		__u64 file = file_of_call(is_second);

		if (has_pages((void *)file, (void *)mapping))
			return name_file(file);
	}
	struct vm_area_struct *area = io ? (void *)find_area(io->fault_address) : NULL;
	struct file *mapped = BPF_CORE_READ(area, vm_file);

	return has_pages(mapped, (void *)mapping) ? name_file((__u64)mapped) : NAME_NONE;
}

static __always_inline bool is_block_device(struct inode *inode)
{
	return (BPF_CORE_READ(inode, i_mode) & FILE_TYPE_MASK) == TYPE_BLOCK_DEVICE;
}

struct bio_page {
	struct address_space *mapping;
	__u64 flags;
	__s64 offset; /* in the mapping */
};

static __always_inline struct bio_vec *vector_at(struct bio *bio, __u64 index)
{
	return (void *)BPF_CORE_READ(bio, bi_io_vec) + index * bpf_core_type_size(struct bio_vec);
}

static __always_inline struct bio_page page_of(struct bio_vec *vector)
{
	__u64 page = (__u64)BPF_CORE_READ(vector, bv_page);
	__u64 link = (__u64)BPF_CORE_READ((struct folio *)page, lru.next);
	/*
	 * A later page of a folio has the first one's address plus one, or on newer kernels a mask
	 * for it.
	 */
	__u64 head = !(link & 1) ? page : (__s32)(link >> 32) == -1 ? page & link : link - 1;
	__u64 index = BPF_CORE_READ((struct folio *)head, index) +
		      (page - head) / bpf_core_type_size(struct page);

	return (struct bio_page){ BPF_CORE_READ((struct folio *)head, mapping),
				  kernel_word((void *)head),
				  index * PAGE_BYTES + BPF_CORE_READ(vector, bv_offset) };
}

/* The page cache and swap lock a page while they read it, and flag it while they write it. */
static __always_inline bool is_paging(const struct bio_page *page, enum disk_op op)
{
	return op == DISK_OP_WRITE ? HAS_PAGE_FLAG(page->flags, PG_writeback)
				   : HAS_PAGE_FLAG(page->flags, PG_locked) &&
					     !HAS_PAGE_FLAG(page->flags, PG_uptodate);
}

static __always_inline bool is_direct_on(struct file *file, __u32 device)
{
	struct inode *inode = BPF_CORE_READ(file, f_mapping, host);

	return (BPF_CORE_READ(file, f_flags) & O_DIRECT) &&
	       (is_block_device(inode) ? BPF_CORE_READ(inode, i_rdev)
				       : BPF_CORE_READ(inode, i_sb, s_dev)) == device;
}

/*
 * A bio of direct I/O points to, or lies in, a struct that begins with a pointer to the request.
 * That serves for asynchronous I/O too. Each guess is checked, and the system call is the last.
 */
static __always_inline __u64 name_direct_file(struct bio *bio, __u32 device)
{
	const void *holders[] = { BPF_CORE_READ(bio, bi_private),
				  CONTAINER_OF(bio, struct blkdev_dio, bio) };

#pragma unroll
	for (int i = 0; i < 2; i++) {
		struct kiocb *request = (void *)kernel_word(holders[i]);
		struct file *file = BPF_CORE_READ(request, ki_filp);

		if (is_direct_on(file, device))
			return name_file((__u64)file);
	}
	struct file *file = (void *)file_of_call(false);

	return BPF_CORE_READ(file, f_flags) & O_DIRECT ? name_file((__u64)file) : NAME_UNKNOWN;
}

static __always_inline __u64 label_of(enum disk_op op)
{
	return op == DISK_OP_DISCARD ? NAME_FREE_SPACE : NAME_UNKNOWN;
}

/* For a flush, a discard or a write of zeros, which have no pages. */
static __always_inline __u64 name_by_call(struct task_struct *task, enum disk_op op)
{
	const struct thread_io *io = io_of(task);
	__u8 call = plan_of(system_call_of(task))->op;
	bool is_freeing =
		call == OP_DELETE || call == OP_TRUNCATE || call == OP_CLOSE || call == OP_ALLOCATE;

	if (op == DISK_OP_DISCARD && !is_freeing)
		return NAME_FREE_SPACE;
	if (io && io->call.event.call.start_ns && io->call.event.call.op < OP_SEND &&
	    io->call.detail.call.files[0].name)
		return io->call.detail.call.files[0].name;
	return name_file(file_of_call(false)) ?: label_of(op);
}

static __always_inline bool is_journal_thread(struct task_struct *task)
{
	return (task->flags & PF_KTHREAD) && task->comm[0] == 'j' && task->comm[1] == 'b' &&
	       task->comm[2] == 'd' && task->comm[3] == '2' && task->comm[4] == '/';
}

static __always_inline void describe_cached_bio(struct bio *bio, const struct bio_page *page,
						struct detailed_record *record)
{
	struct bio_detail *detail = &record->detail.bio;
	struct address_space *mapping = page->mapping;
	struct inode *inode = BPF_CORE_READ(mapping, host);
	bool is_own_read = detail->range.op == DISK_OP_READ && record->event.tid < OUTSIDE_ID;
	bool sees_everything = settings.scope == SCOPE_SYSTEM && !settings.outside_pid;

	detail->file_offset = page->offset;
	if (detail->range.op == DISK_OP_WRITE) {
		struct bio_vec *last = vector_at(bio, BPF_CORE_READ(bio, bi_vcnt) - 1);

		detail->cache = cache_of(mapping);
		detail->is_in_one_piece = page_of(last).offset + BPF_CORE_READ(last, bv_len) ==
					  page->offset + detail->range.bytes;
	}
	if (is_traced_id(record->event.tid) && !(detail->name = name_in_use((__u64)mapping)))
		detail->name = is_block_device(inode)		? NAME_METADATA
			       : is_own_read || sees_everything ? name_inode(inode)
								: NAME_OUTSIDE;
}

static __always_inline void describe_journal_bio(struct detailed_record *record, __u32 device)
{
	const struct flusher *flusher = flusher_of(device);

	record->detail.bio.name =
		record->detail.bio.range.op == DISK_OP_DISCARD ? NAME_FREE_SPACE : NAME_JOURNAL;
	if (flusher->device != device)
		return;
	record->event.pid = flusher->pid;
	record->event.tid = flusher->tid;
	record->detail.bio.inferred_ns = flusher->time_ns;
}

/*
 * `device` is the one that it was queued for. `record` has the range, and the current thread if the
 * session may see it.
 */
__noinline int describe_bio(__u64 address, __u32 device, __u32 has_data,
			    struct detailed_record *record)
{
	if (!record)
		return 0;
	struct task_struct *task = bpf_get_current_task_btf();
	struct bio *bio = (void *)address;
	struct bio_detail *detail = &record->detail.bio;
	struct bio_page page = has_data
				       ? page_of(vector_at(bio, BPF_CORE_READ(bio, bi_iter.bi_idx)))
				       : (struct bio_page){};
	struct address_space *mapping = page.mapping;
	bool is_metadata = HAS_REQUEST_FLAG(BPF_CORE_READ(bio, bi_opf), __REQ_META);
	bool is_paged = has_data && is_paging(&page, detail->range.op);

	if (is_paged && HAS_PAGE_FLAG(page.flags, PG_swapbacked)) {
		detail->name = NAME_SWAP;
	} else if (is_paged && !is_metadata) {
		describe_cached_bio(bio, &page, record);
	} else if (is_journal_thread(task)) {
		describe_journal_bio(record, BPF_CORE_READ(mapping, host, i_rdev) ?: device);
	} else if (!is_traced_id(record->event.tid)) {
		return 0;
	} else if (is_metadata ||
		   (!((__u64)mapping & 1) && is_block_device(BPF_CORE_READ(mapping, host)))) {
		detail->name = NAME_METADATA;
	} else if (record->event.tid > OUTSIDE_ID) {
		/* A kernel thread may be working for anyone. */
		detail->name = label_of(detail->range.op);
	} else {
		detail->name = has_data ? name_direct_file(bio, device)
					: name_by_call(task, detail->range.op);
	}
	return 0;
}
