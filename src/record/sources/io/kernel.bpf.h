/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The kernel's fields that I/O is described by. */
#pragma once

#include "record/sources/kernel.bpf.h"

#define FILE_TYPE_MASK 0170000
#define TYPE_PIPE 0010000
#define TYPE_CHARACTER_DEVICE 0020000
#define TYPE_BLOCK_DEVICE 0060000
#define TYPE_SOCKET 0140000
#define MNT_INTERNAL 0x4000
#define TMPFS_MAGIC 0x01021994
#define OVERLAYFS_MAGIC 0x794c7630
#define AT_FDCWD (-100)
#define O_DIRECT 040000
#define RWF_APPEND 0x10
#define VM_ACCESS 0x7
#define VM_SHARED 0x8

enum pageflags {
	PG_locked,
	PG_writeback,
	PG_uptodate,
	PG_swapbacked,
	PG_head,
};

enum req_flag_bits {
	__REQ_META,
	__REQ_FUA,
	__REQ_PREFLUSH,
};

enum req_op {
	REQ_OP_READ = 0,
	REQ_OP_WRITE = 1,
	REQ_OP_FLUSH = 2,
	REQ_OP_DISCARD = 3,
	REQ_OP_SECURE_ERASE = 5,
	REQ_OP_ZONE_APPEND = 7,
	REQ_OP_WRITE_ZEROES = 9,
};

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct qstr {
	__u64 hash_len;
	const unsigned char *name;
};

struct hlist_node {
	struct hlist_node *next;
};

struct hlist_head {
	struct hlist_node *first;
};

struct dentry {
	struct dentry *d_parent;
	struct qstr d_name;
	struct super_block *d_sb;
	struct hlist_node d_alias;
};

struct dentry___in_union {
	union {
		struct hlist_node d_alias;
	} d_u;
};

struct inode___aliased {
	struct hlist_head i_dentry;
};

struct vfsmount {
	struct dentry *mnt_root;
	int mnt_flags;
};

struct mount {
	struct mount *mnt_parent;
	struct dentry *mnt_mountpoint;
	struct vfsmount mnt;
	struct mnt_namespace *mnt_ns;
};

struct backing_file {
	struct path user_path;
};

struct super_block {
	__u32 s_dev;
	unsigned long s_magic;
};

struct address_space {
	struct inode *host;
};

struct vm_area_struct {
	unsigned long vm_start;
	unsigned long vm_end;
	struct mm_struct *vm_mm;
	unsigned long vm_flags;
	unsigned long vm_pgoff;
	struct file *vm_file;
};

struct page {
	struct address_space *mapping;
};

struct folio {
	struct list_head lru;
	struct address_space *mapping;
	unsigned long index;
	unsigned long _flags_1;
	unsigned char _folio_order; /* until Linux 6.6 moved it into those flags */
};

struct bio_vec {
	struct page *bv_page;
	unsigned int bv_len;
	unsigned int bv_offset;
};

struct bvec_iter {
	__u64 bi_sector;
	unsigned int bi_size;
	unsigned int bi_idx;
};

struct request_queue {
	const struct blk_mq_ops *mq_ops;
	struct gendisk *disk;
};

struct gendisk {
	char disk_name[32];
	struct request_queue *queue;
};

struct block_device {
	__u64 bd_start_sect;
	__u32 bd_dev;
	struct gendisk *bd_disk;
};

struct bio {
	struct block_device *bi_bdev;
	__u32 bi_opf;
	unsigned short bi_flags;
	unsigned short bi_vcnt;
	struct bvec_iter bi_iter;
	void *bi_private;
	struct bio_vec *bi_io_vec;
};

struct request {
	struct request_queue *q;
	__u32 cmd_flags;
	unsigned int __data_len;
	__u64 __sector;
};

struct kiocb {
	struct file *ki_filp;
	long long ki_pos;
	int ki_flags;
};

struct blkdev_dio {
	struct bio bio;
};

struct in6_addr {
	__u8 bytes[16];
};

struct sock_common {
	__u32 skc_daddr;
	__u32 skc_rcv_saddr;
	__u16 skc_dport;

	unsigned short skc_family;
	struct in6_addr skc_v6_daddr;
	struct in6_addr skc_v6_rcv_saddr;
};

struct sock {
	struct sock_common __sk_common;
	__u16 sk_protocol;
};

struct inet_sock {
	__u16 inet_sport;
};

struct socket {
	struct sock *sk;
};

#pragma clang attribute pop

/* The struct that has `member` at `pointer`. */
#define CONTAINER_OF(pointer, type, member)                                                        \
	((type *)((char *)(pointer)-bpf_core_field_offset(((type *)0)->member)))

/* `otherwise` if it cannot be read. */
static __always_inline __u64 user_word(__u64 address, __u64 otherwise)
{
	__u64 word;

	return bpf_probe_read_user(&word, sizeof(word), (const void *)address) == 0 ? word
										    : otherwise;
}
