"""Commands on their way to Redis and back. A redis-py pipeline would take twice as long."""

from collections.abc import Sequence
from typing import Any

import hiredis
import redis

# Before 5.3 a pool wants a command's name, and from then on it warns of one.
_POOL_ARGUMENTS = ("EVALSHA",) if redis.VERSION < (5, 3) else ()


class Line:
    """One of a client's connections, until `close`. Each `send` is followed by `replies`."""

    def __init__(self, client: Any) -> None:
        self.client, self._awaited = client, 0
        self._connection = client.connection_pool.get_connection(*_POOL_ARGUMENTS)

    def send(self, commands: Sequence[Any]) -> None:
        packed = b"".join(map(hiredis.pack_command, commands))
        self._awaited = len(commands)
        self._connection.send_packed_command([packed], check_health=False)

    def fileno(self) -> int:
        """What an event loop can watch for the replies. redis-py has no public way to it."""
        return int(self._connection._sock.fileno())

    def replies(self, *, is_overdue: bool = False) -> list[Any]:
        """Each command's reply or refusal. If they are overdue, they must have begun to arrive."""
        connection, replies = self._connection, []
        if is_overdue and not connection.can_read():
            connection.disconnect()
            raise redis.TimeoutError("Redis did not answer in time.")
        for _ in range(self._awaited):
            try:
                replies.append(connection.read_response())
            except redis.ResponseError as refusal:
                replies.append(refusal)
        return replies

    def close(self) -> None:
        self.client.connection_pool.release(self._connection)


def round_trip(client: Any, commands: Sequence[Any]) -> list[Any]:
    line = Line(client)
    try:
        line.send(commands)
        return line.replies()
    finally:
        line.close()
