"""Takes a PDB apart and puts it together, to make what only Microsoft's own tools write."""
import random
import struct

MAGIC = b"Microsoft C/C++ MSF 7.00\r\n\x1aDS\0\0\0"
INFO, TYPES, DBI, IDS = 1, 2, 3, 4
# Where the DBI stream's header has the size of each part, in the order of the parts.
PARTS = dict(modules=24, contributions=28, map=32, sources=36, servers=40, edits=52, debug=48)
OMAP_TO_SOURCE, SECTIONS, ORIGINAL_SECTIONS = 3, 5, 10


def words(*values):
    return struct.pack(f"<{len(values)}I", *values)


def record(kind, body):
    body += bytes(-len(body) % 4)
    return struct.pack("<HH", len(body) + 2, kind) + body


class Streams(list):
    def __init__(self, path):
        content = path.read_bytes()
        block_size, _, _, directory_size, _, list_block = struct.unpack_from("<6I", content, 32)

        def gather(numbers, size):
            starts = [next(numbers)[0] * block_size for _ in range(0, size, block_size)]
            return bytearray().join(content[at : at + block_size] for at in starts)[:size]

        blocks = struct.iter_unpack("<I", gather(iter([(list_block,)]), block_size))
        directory = struct.iter_unpack("<I", gather(blocks, directory_size))
        sizes = [next(directory)[0] for _ in range(next(directory)[0])]
        super().__init__(gather(directory, size % 0xFFFFFFFF) for size in sizes)

    def number(self, offset, form="<I"):
        """From the DBI stream."""
        return struct.unpack_from(form, self[DBI], offset)[0]

    def part(self, wanted):
        start = 64
        for name, size_offset in PARTS.items():
            end = start + self.number(size_offset)
            if name == wanted:
                return slice(start, end)
            start = end

    def set_part(self, name, content):
        self[DBI][self.part(name)] = content
        struct.pack_into("<I", self[DBI], PARTS[name], len(content))

    def debug_stream(self, position):
        return self[self.number(self.part("debug").start + 2 * position, "<H")]

    def set_debug_stream(self, position, content):
        number = 0xFFFF if content is None else len(self)
        self.append(content or b"")
        struct.pack_into("<H", self[DBI], self.part("debug").start + 2 * position, number)

    def first_module(self):
        return self[self.number(self.part("modules").start + 34, "<H")]

    def add_symbols(self, records):
        """To the end of the first module's."""
        size_offset = self.part("modules").start + 36
        size = self.number(size_offset)
        self.first_module()[size:size] = records
        struct.pack_into("<I", self[DBI], size_offset, size + len(records))

    def write(self, path, block_size=512):
        """With the blocks shuffled, as after many incremental links."""
        blocks = {}
        most = 8 + sum(len(stream) * 21 // 20 // block_size + 1 for stream in self)
        free = random.Random(1).sample(range(1, most), most - 1)
        free.sort(key=lambda number: -(number // 8))

        def store(content):
            starts = range(0, len(content), block_size)
            numbers = [free.pop() for _ in starts]
            blocks.update((n, content[at : at + block_size]) for n, at in zip(numbers, starts))
            return words(*numbers)

        directory = words(len(self), *map(len, self)) + b"".join(map(store, self))
        lists = store(store(directory))
        count = max(blocks) + 1
        blocks[0] = MAGIC + words(block_size, 1, count, len(directory), 0) + lists
        path.write_bytes(
            b"".join(blocks.get(n, b"").ljust(block_size, b"\0") for n in range(count))
        )
        return path
