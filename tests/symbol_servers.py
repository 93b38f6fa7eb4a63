"""A static HTTP server on loopback, which can be told to misbehave as symbol servers do."""
import contextlib
import functools
import http.server
import re
import socket
import struct
import threading


class Handler(http.server.SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.server.requests.append(self.path)
        for pattern, answer in self.server.answers.items():
            if re.search(pattern, self.path):
                self.close_connection = True
                return answer(self)
        super().do_GET()

    def reply(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in {"Content_Length": len(body), "Connection": "close", **headers}.items():
            if value is not None:
                self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class Server(http.server.ThreadingHTTPServer):
    """Serves `folder`, but for the paths that match a pattern in `answers`."""

    request_queue_size = 64

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), functools.partial(Handler, directory=folder))
        self.folder = folder
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.answers = {}
        self.is_closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.005], daemon=True).start()

    def handle_error(self, request, address):
        """Clients are meant to hang up on some answers."""

    def close(self):
        self.is_closing.set()
        self.shutdown()
        self.server_close()


def send(body, status=200, **headers):
    return lambda handler: handler.reply(status, body, **headers)


def hang(handler):
    handler.server.is_closing.wait()


def stream(start, piece, pause_s, announced=None):
    """A body that never ends."""

    def answer(handler):
        handler.reply(200, start, Content_Length=announced)
        while not handler.server.is_closing.wait(pause_s):
            handler.wfile.write(piece)

    return answer


@contextlib.contextmanager
def closed_port():
    """The URL of a port that is ours, and on which nothing listens."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{holder.getsockname()[1]}"


def cabinet(name, content):
    """With one file, stored as it is."""
    blocks = [content[at:][:32768] for at in range(0, len(content), 32768)]
    data = b"".join(struct.pack("<IHH", 0, len(block), len(block)) + block for block in blocks)
    file = struct.pack("<IIHHHH", len(content), 0, 0, 33, 0, 0) + name.encode() + b"\0"
    data_at = 44 + len(file)
    header = struct.pack(
        "<4s5I2B5H", b"MSCF", 0, data_at + len(data), 0, 44, 0, 3, 1, 1, 1, 0, 0, 0
    )
    return header + struct.pack("<IHH", data_at, len(blocks), 0) + file + data
