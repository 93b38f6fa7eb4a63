"""serve.py REQUESTS: a threaded HTTP server on loopback, and eight client processes to load it."""
import http.client
import os
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

CLIENTS = 8
PAGE = b"x" * 2000


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        self.send_response_only(200)
        self.send_header("Content-Length", str(len(PAGE)))
        self.end_headers()
        self.wfile.write(PAGE)


def load(port: int, requests: int) -> None:
    connection = http.client.HTTPConnection("127.0.0.1", port)
    for _ in range(requests):
        connection.request("GET", "/")
        connection.getresponse().read()


def main(requests: int) -> None:
    ThreadingHTTPServer.request_queue_size = CLIENTS
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    start = time.perf_counter()
    for _ in range(CLIENTS):
        if os.fork() == 0:
            load(server.server_port, requests // CLIENTS)
            os._exit(0)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    if any(os.wait()[1] for _ in range(CLIENTS)):
        sys.exit("a client failed")
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main(int(sys.argv[1]))
