/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Names files. A name is a hash of the whole path, taken afresh each time, so that no rename can
 * outdate it. The path itself goes to the recorder only when its hash is new.
 *
 * The functions that are not static take pointers as numbers, so that the verifier goes through
 * each only once.
 */
#pragma once

#include "record/sources/io/kernel.bpf.h"
#include "record/sources/rings.bpf.h"

enum {
	PIECE_BYTES = 256, /* the most that one read copies; also a file name's limit */
	HASHED_PIECE_WORDS = 8,
	LONGEST_GIVEN_TEXT = 2 * LONGEST_PATH,
	MOST_PATH_STEPS = LONGEST_PATH,
};

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, PAGE_BYTES);
} name_ring SEC(".maps");

/* The names that the recorder has, each in the slot that it picks. The recorder may clear them. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(max_entries, NAME_SLOTS);
	__type(key, __u32);
	__type(value, __u64);
} sent_names SEC(".maps");

struct path_walk {
	struct dentry *dentry;
	struct mount *mount;
	struct dentry
		*mount_root; /* NULL without a mount, and the walk then stays in one file system */
	const char *text;    /* that a program gave, to go on from `dentry` */
	__u64 hash;
	__u64 given_size;
	__u64 walked_size;
	__u64 offset; /* in `record` */
	struct bpf_dynptr *record;
	bool is_whole;
	bool is_text_in_kernel;
	bool is_text_unreadable;
};

static __always_inline void mix(struct path_walk *walk, __u64 value)
{
	walk->hash = (walk->hash ^ value) * 0x9e3779b97f4a7c15ULL;
	walk->hash ^= walk->hash >> 29;
}

/*
 * Only io_uring's copy of a text is in the kernel. A program's pointer may point anywhere, and so
 * must never decide. Returns the size with the NUL, which older kernels leave out for an empty
 * text; or an error.
 */
static __always_inline long read_text(void *out, __u32 size, const char *text, bool is_in_kernel)
{
	return (is_in_kernel ? bpf_probe_read_kernel_str(out, size, text)
			     : bpf_probe_read_user_str(out, size, text))
		       ?: 1;
}

static long hash_text(__u32 index, struct path_walk *walk)
{
	__u64 piece[HASHED_PIECE_WORDS] = {};
	long size = read_text(piece, sizeof(piece), walk->text + walk->given_size,
			      walk->is_text_in_kernel);

	walk->is_text_unreadable = size <= 0;
	if (size <= 0)
		return 1;
	for (int i = 0; i < HASHED_PIECE_WORDS; i++)
		mix(walk, piece[i]);
	walk->given_size += size - 1;
	return size < sizeof(piece);
}

static long copy_text(__u32 index, struct path_walk *walk)
{
	__u64 done = (__u64)index * (PIECE_BYTES - 1);
	void *piece = bpf_dynptr_data(walk->record, walk->offset + done, PIECE_BYTES);

	return !piece || read_text(piece, PIECE_BYTES, walk->text + done, walk->is_text_in_kernel) <
				 PIECE_BYTES;
}

static __always_inline void enter_mount(struct path_walk *walk, struct mount *mount,
					struct dentry *dentry)
{
	walk->dentry = dentry;
	walk->mount = mount;
	walk->mount_root = mount ? BPF_CORE_READ(mount, mnt.mnt_root) : NULL;
}

static __always_inline long step_up(struct path_walk *walk, bool is_copying)
{
	struct dentry *dentry = walk->dentry;
	struct mount *mount = walk->mount;

	if (dentry == walk->mount_root) {
		struct mount *outer = BPF_CORE_READ(mount, mnt_parent);

		walk->is_whole = outer == mount;
		if (outer != mount)
			enter_mount(walk, outer, BPF_CORE_READ(mount, mnt_mountpoint));
		return outer == mount;
	}
	__u64 hash_and_length = BPF_CORE_READ(dentry, d_name.hash_len);
	__u64 size = (hash_and_length >> 32) + 1;

	walk->dentry = BPF_CORE_READ(dentry, d_parent);
	/* What has no parent is a root, called "/", or a file in no folder, such as a memfd. */
	walk->is_whole = walk->dentry == dentry;
	if (walk->is_whole && size <= sizeof("/"))
		return 1;
	if (size > PIECE_BYTES || walk->walked_size + size > LONGEST_PATH)
		return 1;
	if (is_copying) {
		void *piece = bpf_dynptr_data(walk->record, walk->offset + walk->walked_size,
					      PIECE_BYTES);

		if (piece)
			bpf_probe_read_kernel_str(piece, PIECE_BYTES,
						  BPF_CORE_READ(dentry, d_name.name));
	} else {
		mix(walk, hash_and_length);
	}
	walk->walked_size += size;
	return walk->is_whole;
}

static long hash_step(__u32 index, struct path_walk *walk)
{
	return step_up(walk, false);
}

static long copy_step(__u32 index, struct path_walk *walk)
{
	return step_up(walk, true);
}

/* `walk` is back at its start, and has its sizes. */
static __always_inline bool send_name(struct path_walk *walk, __u64 name)
{
	struct dentry *dentry = walk->dentry;
	struct bpf_dynptr record;

	bpf_ringbuf_reserve_dynptr(&name_ring,
				   sizeof(struct name_record) + walk->given_size +
					   walk->walked_size + PIECE_BYTES,
				   0, &record);
	struct name_record *header = bpf_dynptr_data(&record, 0, sizeof(*header));

	if (!header) {
		bpf_ringbuf_discard_dynptr(&record, BPF_RB_NO_WAKEUP);
		return false;
	}
	header->name = name;
	header->device = walk->mount ? 0 : BPF_CORE_READ(dentry, d_sb, s_dev);
	header->given_size = walk->given_size;
	header->walked_size = walk->walked_size;
	header->is_cut = !walk->is_whole;
	walk->record = &record;
	walk->offset = sizeof(*header);
	bpf_loop((walk->given_size + PIECE_BYTES - 2) / (PIECE_BYTES - 1), copy_text, walk, 0);
	walk->offset += walk->given_size;
	walk->walked_size = 0;
	bpf_loop(MOST_PATH_STEPS, copy_step, walk, 0);
	bpf_ringbuf_submit_dynptr(&record, wake_flags(&name_ring, bpf_ktime_get_boot_ns(), false));
	return true;
}

/* `text` may be 0. A dentry's hash need not cover a made-up name, so `salt` tells those apart. */
__noinline __u64 name_path(__u64 vfsmount, __u64 dentry, __u64 salt, __u64 text,
			   __u32 is_text_in_kernel)
{
	struct mount *mount = vfsmount ? CONTAINER_OF(vfsmount, struct mount, mnt) : NULL;
	struct path_walk walk = { .text = (const char *)text,
				  .hash = salt ^ vfsmount,
				  .is_text_in_kernel = is_text_in_kernel };

	if (text)
		bpf_loop(LONGEST_GIVEN_TEXT / (HASHED_PIECE_WORDS * sizeof(__u64)), hash_text,
			 &walk, 0);
	if (walk.is_text_unreadable || !dentry)
		return NAME_UNKNOWN;
	enter_mount(&walk, mount, (void *)dentry);
	bpf_loop(MOST_PATH_STEPS, hash_step, &walk, 0);
	__u64 name = walk.hash | 1ULL << 63;
	__u32 index = name % NAME_SLOTS;
	__u64 *slot = bpf_map_lookup_elem(&sent_names, &index);

	if (!slot || *slot == name)
		return name;
	enter_mount(&walk, mount, (void *)dentry);
	if (!send_name(&walk, name))
		return NAME_UNKNOWN;
	*slot = name;
	return name;
}

/* Like a pipe, a terminal is a conversation with someone, however it was opened. */
static __always_inline bool is_terminal(__u32 device)
{
	__u32 major = device >> DEVICE_MINOR_BITS;

	return major == 4 || major == 5 || (major >= 136 && major <= 143);
}

/*
 * From Linux 6.7 on, overlayfs works through a file on a private mount, which has the program's
 * path too.
 */
static __always_inline const struct path *path_as_opened(struct file *file,
							 struct vfsmount *vfsmount)
{
	struct backing_file *backing = (void *)file;
	struct mount *mount = CONTAINER_OF(vfsmount, struct mount, mnt);

	if (bpf_core_field_exists(backing->user_path) &&
	    (__u64)BPF_CORE_READ(mount, mnt_ns) >= -(__u64)MOST_ERROR_NUMBER &&
	    BPF_CORE_READ(backing, user_path.dentry, d_sb, s_magic) == OVERLAYFS_MAGIC)
		return &backing->user_path;
	return &file->f_path;
}

/* NAME_NONE for pipes, sockets, terminals, and the likes of eventfd. */
__noinline __u64 name_file(__u64 address)
{
	struct file *file = (void *)address;
	struct inode *inode = BPF_CORE_READ(file, f_inode);
	__u32 type = BPF_CORE_READ(inode, i_mode) & FILE_TYPE_MASK;

	if (!type || type == TYPE_PIPE || type == TYPE_SOCKET ||
	    (type == TYPE_CHARACTER_DEVICE && is_terminal(BPF_CORE_READ(inode, i_rdev))))
		return NAME_NONE;
	struct vfsmount *vfsmount = BPF_CORE_READ(file, f_path.mnt);

	if ((BPF_CORE_READ(vfsmount, mnt_flags) & MNT_INTERNAL) &&
	    BPF_CORE_READ(inode, i_sb, s_magic) != TMPFS_MAGIC)
		return NAME_NONE;
	const struct path *path = path_as_opened(file, vfsmount);

	return name_path((__u64)BPF_CORE_READ(path, mnt), (__u64)BPF_CORE_READ(path, dentry),
			 BPF_CORE_READ(inode, i_ino), 0, false);
}

/* What the current thread means by `text`, in the folder that `descriptor` has open. */
__noinline __u64 name_given(int descriptor, __u64 text, __u32 is_in_kernel)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct file *folder = open_file(task, descriptor);
	struct fs_struct *place = BPF_CORE_READ(task, fs);
	char start[2] = {};

	if (text && read_text(start, sizeof(start), (const char *)text, is_in_kernel) < 0)
		return NAME_UNKNOWN;
	if (!start[0])
		return folder ? name_file((__u64)folder) : NAME_UNKNOWN;
	const struct path *base = start[0] == '/'	   ? &place->root
				  : descriptor == AT_FDCWD ? &place->pwd
							   : &folder->f_path;

	return name_path((__u64)BPF_CORE_READ(base, mnt), (__u64)BPF_CORE_READ(base, dentry), 0,
			 text, is_in_kernel);
}

/* For a file that no thread here has in hand, so that the mount it was reached by is not known. */
static __always_inline __u64 name_inode(struct inode *inode)
{
	struct hlist_node *alias = BPF_CORE_READ((struct inode___aliased *)inode, i_dentry.first);
	void *dentry = bpf_core_field_exists(((struct dentry___in_union *)0)->d_u)
			       ? (void *)CONTAINER_OF(alias, struct dentry___in_union, d_u)
			       : (void *)CONTAINER_OF(alias, struct dentry, d_alias);

	if (!alias || BPF_CORE_READ(alias, next)) /* of several hard links, any may be the one */
		return NAME_UNKNOWN;
	return name_path(0, (__u64)dentry, BPF_CORE_READ(inode, i_ino), 0, false);
}

static __always_inline void describe_file(struct file *file, __s64 offset, struct file_use *use)
{
	use->name = name_file((__u64)file);
	use->offset = offset;
	use->is_deleted = file && !BPF_CORE_READ(file, f_inode, i_nlink);
}
