#!/bin/sh
# I/O of known amounts, in the working folder. What the programs say of it goes to files in $OUT.
set -e
# BusyBox would run its own under another name.
dd() { /bin/dd "$@"; }
mkdir forms
(cd forms && forms) >"$OUT/forms.json"
dd if=/dev/zero of=synced bs=1M count=3 conv=fsync
dd if=/dev/zero of=unbuffered bs=1M count=2 oflag=direct
io evict synced
dd if=synced of=/dev/null bs=1M
dd if=/dev/zero of=delayed bs=1M count=8
io mapped painted
dd if=/dev/zero of=shared bs=4096 count=3
io append shared
dd if=/dev/zero of=shared bs=4096 seek=259 count=5 conv=notrunc
sync delayed painted shared
io direct asynchronous
dd if=/dev/zero of=cold bs=4096 count=256
io cold cold >"$OUT/cold.txt"
io talk synced >"$OUT/ports.txt"
io allocate >"$OUT/reserved.txt"
