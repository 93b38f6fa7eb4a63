#!/bin/sh
# In the QEMU guest: direct and buffered I/O from fio, between two readings of the disk's counters.
sync
xlens start -e DISK_IO -o fio.xlens
grep -w nvme1n1 /proc/diskstats >diskstats
fio --directory=/disk --size=32m --stonewall \
	--name=aio --ioengine=libaio --direct=1 --iodepth=16 --rw=randrw --bs=16k \
	--name=uring --ioengine=io_uring --direct=1 --iodepth=8 --rw=randrw --bsrange=4k-2m \
	--name=buffered --rw=randwrite --bs=8k --fsync=64 \
	--name=sequential --rw=read --bs=1m
sync
grep -w nvme1n1 /proc/diskstats >>diskstats
xlens stop
