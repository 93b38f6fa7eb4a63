"""measure.py COMMAND ...: prints its seconds, its pid and its hard faults."""
import os
import sys
import time

start = time.perf_counter()
pid = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ)
_, status, usage = os.wait4(pid, 0)
print(time.perf_counter() - start, pid, usage.ru_majflt)
sys.exit(status != 0)
