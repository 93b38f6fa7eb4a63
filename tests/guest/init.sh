#!/bin/sh
# The first process of the QEMU guest. It records what needs a machine of its own, and leaves the
# traces on the disk as a tar file.
set -ex
trap 'poweroff -f' EXIT
/bin/busybox --install -s /bin
export PATH=/bin
mkdir -p /proc /sys /dev /run /tmp /out
mount -t proc proc /proc
mount -t sysfs sys /sys
mount -t devtmpfs dev /dev
mount -t cgroup2 cgroup /sys/fs/cgroup
insmod /overlay.ko
mkdir /lower /other /merged
cp /bin/spin /lower/layered
mount -t tmpfs other /other
mount -t overlay overlay -o lowerdir=/other:/lower /merged
cd /out

mkdir -p /sys/fs/cgroup/jobs/inner
cp /bin/spin /bin/resident
cp /bin/spin /bin/newcomer
resident 600000 &
resident=$!
echo $resident >/sys/fs/cgroup/jobs/inner/cgroup.procs
xlens start jobs --cgroup /jobs --interval 4ms
spin 300
sh -c 'echo $$ >/sys/fs/cgroup/jobs/cgroup.procs; exec newcomer 400'
xlens stop jobs
kill $resident

echo 0 >/sys/devices/system/cpu/cpu1/online
xlens start system --interval 4ms
insmod /dummy.ko
ip address add 192.0.2.1/24 dev dummy0
ip link set dummy0 up
flood 3000
stacks signal 1
/merged/layered 400
for program in spin newcomer; do
	echo 4999 >/proc/sys/kernel/ns_last_pid
	taskset -c 2 $program 200
done
sleep 0.3
xlens stop system

echo 2 >/proc/sys/kernel/kptr_restrict
xlens record -o hidden.xlens --interval 4ms -- stacks kernel
cat /proc/sys/kernel/kptr_restrict >kptr_restrict

tar -c -f /dev/nvme0n1 .
sync
