"""Writes Windows ETL files. Times are milliseconds from the start of the session."""
from collections import defaultdict
from struct import pack
from uuid import UUID

TRACE, DISK, MEMORY, PROCESS, FILE, THREAD, TCP, UDP = 0, 1, 2, 3, 4, 5, 6, 8
CONFIGURATION, PERFORMANCE, IMAGE, STACK = 0x0B, 0x0F, 0x14, 0x18
START, END, FIRST_RUNDOWN, LAST_RUNDOWN = 1, 2, 3, 4
READY, TERMINATED, WAITING = 1, 4, 5

IMAGE_ID = "b3e675d7-2554-4f18-830b-2762732560de"
SYSTEM_FACTS = "9b79ee91-b5fd-41c0-a243-4248e266e9d0"
METADATA = "bbccf6c1-6cd1-48c4-80ff-839482e37671"

BOOT_TIME = 133_000_000_000_000_000
NTDLL = 0x77000000


def wide(text):
    return text.encode("utf-16-le", "surrogatepass") + b"\0\0"


def narrow(text):
    return text.encode() + b"\0"


def guid(text):
    return UUID(text).bytes_le


def padded(data, filler=b"\0"):
    return data + filler * (-len(data) % 8)


def xpress(data):
    """Plain LZ77, taking the last place that had the same three bytes."""
    out, seen, at, nibble_at, flags, flags_at = bytearray(4), {}, 0, None, "", 0
    while at < len(data):
        before, length = seen.get(data[at : at + 3]), 0
        seen[data[at : at + 3]] = at
        if before is not None and at - before <= 8192:
            while at + length < len(data) and data[before + length] == data[at + length]:
                length += 1
        if length < 3:
            out.append(data[at])
        else:
            out += pack("<H", (at - before - 1) << 3 | min(length - 3, 7))
            if length >= 10 and nibble_at is None:
                nibble_at = len(out)
                out.append(min(length - 10, 15))
            elif length >= 10:
                out[nibble_at] |= min(length - 10, 15) << 4
                nibble_at = None
            if length >= 25:
                out.append(min(length - 25, 255))
            if length >= 280:
                out += pack("<H", length - 3)
        at += length if length >= 3 else 1
        flags += "01"[length >= 3]
        if len(flags) == 32:
            out[flags_at : flags_at + 4] = pack("<I", int(flags, 2))
            flags, flags_at = "", len(out)
            out += bytes(4)
    out[flags_at : flags_at + 4] = pack("<I", int(flags.ljust(32, "1"), 2))
    return bytes(out)


class Etl:
    def __init__(self, pointer=8, cpus=2, hertz=10_000_000, uptime_ms=60_000, clock=1, build=19041):
        self.pointer, self.cpus, self.hertz, self.build = pointer, cpus, hertz, build
        self.uptime_ms, self.clock = uptime_ms, clock
        self.kernel_base = 0xFFFFF80000000000 if pointer == 8 else 0x82000000
        self.records = defaultdict(list)
        self.count = 1  # of records, with the header's

    def ticks(self, ms):
        since_boot = round((self.uptime_ms + ms) * self.hertz / 1000)
        return since_boot + (BOOT_TIME if self.clock == 2 else 0)

    def pointers(self, *values):
        return b"".join(value.to_bytes(self.pointer, "little") for value in values)

    def kind(self, for_32, for_64, pointer=None):
        return for_64 if (pointer or self.pointer) == 8 else for_32

    def add(self, cpu, record):
        self.records[cpu].append(padded(record))
        self.count += 1

    def system_record(self, ms, group, opcode, payload, version, pid, tid):
        head = pack("<BxBBHBB", version, self.kind(1, 2), 0xC0, 32 + len(payload), opcode, group)
        return head + pack("<IIQ8x", tid, pid, self.ticks(ms)) + payload

    def kernel(self, ms, group, opcode, payload, version=2, cpu=0, pid=0, tid=None):
        """Without a tid, under the short header that has none."""
        if tid is not None:
            return self.add(cpu, self.system_record(ms, group, opcode, payload, version, pid, tid))
        head = pack("<BxBBHBB", version, self.kind(16, 17), 0xC0, 16 + len(payload), opcode, group)
        self.add(cpu, head + pack("<Q", self.ticks(ms)) + payload)

    def classic(self, ms, of_class, opcode, payload, version=2, cpu=0, pid=0, tid=0):
        head = pack("<HBBBBH", 48 + len(payload), self.kind(10, 20), 0xC0, opcode, 4, version)
        self.add(cpu, head + pack("<IIQ16s8x", tid, pid, self.ticks(ms), guid(of_class)) + payload)

    def modern(self, ms, provider, payload, id=0, items=(), pid=8, tid=12, **more):
        """Each of `items` is a type and its data."""
        extended = b"".join(
            padded(pack("<HHHH", 8 + len(padded(data)), kind, i + 1 < len(items), len(data)) + data)
            for i, (kind, data) in enumerate(items)
        )
        size = 80 + len(extended) + len(payload)
        kind = self.kind(18, 19, more.get("pointer"))
        head = pack("<HBBH2x", size, kind, 0xC0, bool(items) | more.get("flags", 0))
        head += pack("<IIQ16s", tid, pid, self.ticks(ms), guid(provider))
        head += pack("<HBBBBHQ", id, more.get("version", 0), 0, 4, more.get("opcode", 0), 0, 1)
        head += pack("<8x16s", more.get("activity", b""))
        self.add(more.get("cpu", 0), head + extended + payload)

    def process(self, pid, name, ms=0, opcode=FIRST_RUNDOWN, command="", parent=4, status=0):
        payload = self.pointers(1) + pack("<IIII", pid, parent, 1, status) + self.pointers(2)
        payload += bytes(4) + self.pointers(3, 0) + pack("<BB6sII", 1, 2, b"\0\0\0\0\0\5", 21, 1001)
        payload += narrow(name) + wide(command) + wide("") + wide("")
        self.kernel(ms, PROCESS, opcode, payload, 4, pid=pid, tid=0)

    def thread(self, pid, tid, name="", ms=0, opcode=FIRST_RUNDOWN):
        payload = pack("<II", pid, tid) + self.pointers(*[0] * 7) + bytes(8) + wide(name)
        self.kernel(ms, THREAD, opcode, payload, 3, pid=pid, tid=tid)

    def image(self, pid, base, size, path, pdb=None, ms=0, opcode=FIRST_RUNDOWN):
        """`pdb` is its name, GUID and age, which a merge adds. A START is a load."""
        if pdb:
            identity = pack("<I16sI", pid, guid(pdb[1]), pdb[2]) + narrow(pdb[0])
            self.classic(ms, IMAGE_ID, 36, self.pointers(base) + identity)
        payload = self.pointers(base, size) + pack("<I12x", pid) + self.pointers(base) + bytes(16)
        group, opcode = (PROCESS, 10) if opcode == START else (IMAGE, opcode)
        self.kernel(ms, group, opcode, payload + wide(path), 3, pid=pid, tid=0)

    def program(self, pid, name, threads, opcode=FIRST_RUNDOWN, ms=0):
        """A process with ntdll.dll, and threads by tid with their names."""
        self.process(pid, name, ms, opcode)
        self.image(pid, NTDLL, 0x100000, r"\SystemRoot\System32\ntdll.dll", None, ms, opcode)
        for tid, thread_name in threads.items():
            self.thread(pid, tid, thread_name, ms, opcode)

    def volume(self, device, letter):
        self.classic(0, SYSTEM_FACTS, 35, wide(device) + wide(letter), 0)

    def stack(self, ms, tid, addresses, pid=0, cpu=0, logged_ms=None):
        """Of the event at `ms`, innermost first."""
        payload = pack("<QII", self.ticks(ms), pid, tid) + self.pointers(*addresses)
        self.kernel(logged_ms or ms + 0.001, STACK, 32, payload, cpu=cpu)

    def sample(self, ms, tid, *addresses, cpu=0):
        """With more than one address, they are its stack."""
        payload = self.pointers(addresses[0]) + pack("<IHH", tid, 1, 0)
        self.kernel(ms, PERFORMANCE, 46, payload, cpu=cpu)
        if addresses[1:]:
            self.stack(ms, tid, addresses, cpu=cpu)

    def switch(self, ms, old, new, state=WAITING, reason=6, cpu=0, priority=8):
        payload = pack("<IIbb2xBxBx8x", new, old, priority, priority, reason, state)
        self.kernel(ms, THREAD, 36, payload, cpu=cpu)

    def ready(self, ms, tid, by=None, from_dpc=False, cpu=0):
        self.kernel(ms, THREAD, 50, pack("<I2xBx", tid, from_dpc), cpu=cpu, tid=by)

    def handler(self, from_ms, to_ms, routine, opcode=68, cpu=0):
        """A DPC, or with opcode 67 an ISR."""
        payload = pack("<Q", self.ticks(from_ms)) + self.pointers(routine) + pack("<BHx", 1, 0xB0)
        self.kernel(to_ms, PERFORMANCE, opcode, payload, cpu=cpu)

    def header(self, end_ms, mode, written, lost, buffer_bytes):
        start = BOOT_TIME + round(self.uptime_ms * 10_000)
        end = start + round(end_ms * 10_000) if end_ms else 0
        payload = pack("<I4BIIQ", buffer_bytes, 10, 0, 1, 5, self.build, self.cpus, end)
        payload += pack(
            "<8I", 156250, 0, mode, written, 1, self.pointer, lost, self.hertz // 10**6
        )
        payload += self.pointers(0, 0) + bytes(176)
        payload += pack("<QQQII", BOOT_TIME, self.hertz, start, self.clock, 0)
        return padded(self.system_record(0, TRACE, 0, payload + wide("test") + wide(""), 2, 0, 0))

    def buffers(self, buffer_bytes):
        """Each CPU's in turn, so that the file is not in order of time."""
        for cpu, records in sorted(self.records.items(), reverse=True):
            filling = b""
            for record in records:
                if 72 + len(filling) + len(record) > buffer_bytes:
                    yield cpu, filling
                    filling = b""
                filling += record
            yield cpu, filling

    def to_bytes(self, end_ms=1000, compressed=False, wrapped=False, lost=0, buffer_bytes=4096):
        """An `end_ms` of 0 is a session that was never stopped. If it `wrapped`, it is circular."""

        def buffer(cpu, records, kind):
            is_packed = compressed and not kind
            body = xpress(records) if is_packed else records.ljust(buffer_bytes - 72, b"\xff")
            flags = 0x20 | 0x40 * is_packed
            head = pack("<I36xH2xIIHH16x", 72 + len(body), cpu, 3, 72 + len(records), flags, kind)
            return head + body

        buffers = [buffer(cpu, records, 0) for cpu, records in self.buffers(buffer_bytes)]
        if wrapped:
            buffers = buffers[len(buffers) // 2 :] + buffers[: len(buffers) // 2]
        mode = (2 if wrapped else 1) | 0x04000000 * compressed
        written = (len(buffers) + 1) * (3 if wrapped else 1) if end_ms else 0
        first = buffer(0, self.header(end_ms, mode, written, lost, buffer_bytes), 4)
        return first + b"".join(buffers)

    def save(self, path, **options):
        path.write_bytes(self.to_bytes(**options))
        return path
