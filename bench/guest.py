"""Runs a script as the only job of a QEMU guest with Debian's 6.1 kernel. The tests use it too."""
import re
import shutil
import subprocess
import tarfile
from pathlib import Path

from programs import CHECKOUT

BUILD = CHECKOUT / "build"
RESULTS_BYTES = 16 << 20
FILE_SYSTEM_BYTES = 256 << 20

INIT = """#!/bin/sh
set -ex
trap 'poweroff -f' EXIT
/bin/busybox --install -s /bin
export PATH=/bin
mkdir -p /proc /sys /dev /run /tmp /out /disk
mount -t proc proc /proc
mount -t sysfs sys /sys
mount -t devtmpfs dev /dev
mount -t cgroup2 cgroup /sys/fs/cgroup
until [ -e /dev/nvme0n1 ] && [ -e /dev/nvme0n2 ]; do sleep 0.1; done
mount -t ext4 /dev/nvme0n2 /disk
cd /out
. /script
tar -c -f /dev/nvme0n1 .
sync
echo THE END
"""

# With a thread for each CPU, QEMU 7.2 can go on running code that the kernel has patched, and the
# guest then hangs as a tracepoint is attached or detached.
QEMU = """qemu-system-x86_64 -accel tcg,thread=single -nic none -nographic -no-reboot -smp 3 -m 768
    -initrd initramfs -device nvme,serial=1
    -drive file=results,format=raw,if=none,id=results,throttling.iops-read=500
    -device nvme-ns,drive=results,nsid=1
    -drive file=files,format=raw,if=none,id=files,cache=unsafe -device nvme-ns,drive=files,nsid=2"""


def make_initramfs(folder: Path, script: Path, programs: list[Path]) -> None:
    root = folder / "root"
    (root / "bin").mkdir(parents=True)
    (root / "init").write_text(INIT)
    (root / "init").chmod(0o755)
    shutil.copy(script, root / "script")
    (root / "bin" / "sh").symlink_to("busybox")
    for module in (BUILD / "guest").glob("*.ko"):
        shutil.copy(module, root)
    for program in [BUILD / "xlens", Path("/bin/busybox"), *programs]:
        shutil.copy(program, root / "bin")
        needed = subprocess.run(["ldd", program], capture_output=True, text=True).stdout
        for library in re.findall(r"/\S+", needed):
            (root / library[1:]).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(library, root / library[1:])
    subprocess.run(
        "find . | cpio --quiet -o -H newc -R 0:0 >../initramfs", shell=True, check=True, cwd=root
    )


def run_in_guest(folder: Path, script: Path, programs: list[Path]) -> Path:
    """The guest has an empty ext4 at /disk. Returns a folder with what the script left in /out."""
    make_initramfs(folder, script, programs)
    for name, size in [("results", RESULTS_BYTES), ("files", FILE_SYSTEM_BYTES)]:
        with open(folder / name, "wb") as image:
            image.truncate(size)
    options = "lazy_itable_init=0,lazy_journal_init=0"  # or the kernel would, in the background
    subprocess.run(
        ["/usr/sbin/mke2fs", "-q", "-t", "ext4", "-b", "4096", "-E", options, folder / "files"],
        check=True,
    )
    console = subprocess.run(
        [
            *QEMU.split(),
            "-kernel",
            str(BUILD / "guest" / "vmlinuz"),
            "-append",
            "console=ttyS0 quiet panic=-1",
        ],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=300,
    ).stdout
    if "THE END" not in console:
        raise RuntimeError(console[-4000:])
    with tarfile.open(folder / "results") as results:
        results.extractall(folder / "out")
    return folder / "out"
