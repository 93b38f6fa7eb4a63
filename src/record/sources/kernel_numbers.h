/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Numbers of the kernel's that both the BPF programs and the recorder need. */
#pragma once

#define PAGE_BYTES 4096
#define MOST_ERROR_NUMBER 4095
#define DEVICE_MINOR_BITS 20
