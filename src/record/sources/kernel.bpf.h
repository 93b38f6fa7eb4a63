/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Just the kernel fields that we read. The loader finds their offsets in the kernel's BTF. */
#pragma once

#include <stdbool.h>

#include "record/sources/kernel_numbers.h"
#include "record/sources/kernel_reads.bpf.h"

#define PF_EXITING 0x00000004
#define PF_IO_WORKER 0x00000010
#define PF_KTHREAD 0x00200000
#define SIGNAL_KILL 9
#define TASK_DEAD 0x00000080
#define PROT_EXEC 4

enum cpuhp_state {
	CPUHP_TEARDOWN_CPU,
	CPUHP_AP_ACTIVE,
};

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

typedef struct {
	int counter;
} atomic_t;

typedef struct {
	unsigned int val;
} kuid_t;

struct ns_common {
	unsigned int inum;
};

struct pid_namespace {
	struct ns_common ns;
};

struct upid {
	int nr;
	struct pid_namespace *ns;
};

struct pid {
	unsigned int level;
	struct upid numbers[1];
};

struct kernfs_node {
	__u64 id;
};

struct cgroup_subsys_state {
	struct cgroup *cgroup;
	struct cgroup_subsys_state *parent;
};

struct cgroup {
	struct cgroup_subsys_state self;
	struct kernfs_node *kn;
};

struct css_set {
	struct cgroup *dfl_cgrp;
};

struct list_head {
	struct list_head *next;
};

struct maple_tree {
	void *ma_root;
};

struct mm_struct {
	struct maple_tree mm_mt;
	unsigned long brk;
	unsigned long exec_vm;
	unsigned long start_stack;
	unsigned long arg_start;
	unsigned long arg_end;
};

typedef struct {
	unsigned long sig[1];
} sigset_t;

struct sigpending {
	sigset_t signal;
};

struct signal_struct {
	struct sigpending shared_pending;
	atomic_t live;
	int group_exit_code;
	struct list_head thread_head;
	unsigned long min_flt;
	unsigned long maj_flt;
	unsigned long maxrss;
};

struct cred {
	kuid_t uid;
};

struct thread_struct {
	unsigned long fsbase;
};

struct thread_info {
	__u32 status;
	__u32 cpu;
};

struct sched_entity {
	__u64 sum_exec_runtime;
	__u64 prev_sum_exec_runtime;
};

struct fdtable {
	unsigned int max_fds;
	struct file **fd;
};

struct files_struct {
	struct fdtable *fdt;
};

struct path {
	struct vfsmount *mnt;
	struct dentry *dentry;
};

struct fs_struct {
	struct path root;
	struct path pwd;
};

struct task_io_accounting {
	__u64 read_bytes;
};

struct task_struct {
	struct thread_info thread_info;
	unsigned int __state;
	unsigned int flags;
	int on_cpu;
	int prio;
	struct sched_entity se;
	struct mm_struct *mm;
	int exit_code;
	unsigned in_execve : 1;
	unsigned in_iowait : 1;
	int pid;
	int tgid;
	struct task_struct *real_parent;
	struct task_struct *group_leader;
	struct pid *thread_pid;
	unsigned long nvcsw;
	unsigned long nivcsw;
	__u64 start_boottime;
	const struct cred *real_cred;
	char comm[16];
	struct files_struct *files;
	struct signal_struct *signal;
	sigset_t blocked;
	struct sigpending pending;
	unsigned long sas_ss_sp;
	unsigned long sas_ss_size;
	struct css_set *cgroups;
	struct thread_struct thread;
	struct fs_struct *fs;
	struct list_head thread_node;
	unsigned long min_flt;
	unsigned long maj_flt;
	int pagefault_disabled;
	struct task_io_accounting ioac;
};

struct inode {
	unsigned short i_mode;
	unsigned long i_ino;
	__u32 i_generation;
	unsigned int i_nlink;
	long long i_size;
	__u32 i_rdev;
	struct super_block *i_sb;
};

struct file {
	struct path f_path;
	struct inode *f_inode;
	struct address_space *f_mapping;
	unsigned int f_flags;
	long long f_pos;
	void *private_data;
};

struct linux_binprm {
	struct file *file;
	const char *filename;
};

struct irqaction {
	void *handler;
	const char *name;
};

struct timer_list {
	void *function;
};

struct hrtimer {
	void *function;
};

struct file_lock {
	long long fl_start;
	long long fl_end;
};

struct napi_struct {
	void *poll;
};

struct bpf_iter_meta {
	struct seq_file *seq;
};

struct bpf_iter__task {
	struct bpf_iter_meta *meta;
	struct task_struct *task;
};

#pragma clang attribute pop

/* The verifier does no arithmetic on a pointer, but a copy of its bytes is a plain number. */
static __always_inline __u64 address_of(const void *pointer)
{
	__u64 address = 0;

	bpf_probe_read_kernel(&address, sizeof(address), &pointer);
	return address;
}

/* NULL if the descriptor is not open. The kernel, too, looks only at its lower half. */
static __always_inline struct file *open_file(struct task_struct *task, __u32 descriptor)
{
	struct fdtable *table = task->files->fdt;
	return descriptor < table->max_fds ? (void *)kernel_word(table->fd + descriptor) : NULL;
}
