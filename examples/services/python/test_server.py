"""The ordinary tests, against a real Redis. They pass, although the service is wrong."""

import subprocess
import tempfile
import unittest
from http import HTTPStatus
from unittest.mock import Mock

from redis import Redis

from server import pay


class PayTest(unittest.TestCase):
    def setUp(self) -> None:
        socket = f"{self.enterContext(tempfile.TemporaryDirectory())}/redis.sock"
        command = ["redis-server", "--port", "0", "--unixsocket", socket, "--save", ""]
        server = self.enterContext(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        self.addCleanup(server.kill)
        assert server.stdout is not None
        next(line for line in server.stdout if "ready to accept" in line.lower())
        self.redis = self.enterContext(Redis(unix_socket_path=socket))
        self.charge = Mock(side_effect=[b"first", b"second"])

    def test_a_repeat_gets_the_first_result(self) -> None:
        self.assertEqual(pay(self.redis, "a", self.charge), (HTTPStatus.OK, b"first"))
        self.assertEqual(pay(self.redis, "a", self.charge), (HTTPStatus.OK, b"first"))
        self.assertEqual(pay(self.redis, "b", self.charge), (HTTPStatus.OK, b"second"))

    def test_a_key_in_progress_is_refused(self) -> None:
        with self.redis.lock("lock:a"):
            self.assertEqual(pay(self.redis, "a", self.charge)[0], HTTPStatus.CONFLICT)
        self.charge.assert_not_called()
