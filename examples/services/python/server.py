"""Lock the key with redis-py's lock, look for a stored result, charge, store the result.

It charges twice when a process pauses past the lease, or dies between the charge and the store.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import cast
from urllib.request import urlopen

from redis import Redis, RedisError

LEASE_SECONDS = 30


def pay(redis: Redis, key: str, charge: Callable[[], bytes]) -> tuple[HTTPStatus, bytes]:
    lock = redis.lock(f"lock:{key}", timeout=LEASE_SECONDS)
    if not lock.acquire(blocking=False):
        return HTTPStatus.CONFLICT, b'{"error": "in progress"}'
    try:
        result = cast(bytes | None, redis.get(f"result:{key}"))
        if result is None:
            result = charge()
            redis.set(f"result:{key}", result)
        return HTTPStatus.OK, result
    finally:
        with suppress(RedisError):  # The lease frees it anyway.
            lock.release()


def charge_card(payment: bytes) -> bytes:
    with urlopen(f"{os.environ['GATEWAY_URL']}/charges", payment) as response:
        return cast(bytes, response.read())


def main() -> None:
    redis = Redis.from_url(os.environ["REDIS_URL"])

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_POST(self) -> None:
            payment = self.rfile.read(int(self.headers["Content-Length"]))
            key = self.headers["Idempotency-Key"]
            try:
                status, body = pay(redis, key, lambda: charge_card(payment))
            except (OSError, RedisError):
                status, body = HTTPStatus.SERVICE_UNAVAILABLE, b'{"error": "try again"}'
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()


if __name__ == "__main__":
    main()
