"""A UDP relay on loopback that gives each client a link of its own: a rate, a queue, delay, loss."""
import heapq
import itertools
import random
import selectors
import socket
import threading
import time

HEADER_BYTES = 28  # IP and UDP
LONGEST_QUEUE_S = 1.5


class Shaper:
    def __init__(self, round_trip_s, loss=0.0, down_kbit=0.0):
        self.round_trip_s = round_trip_s
        self.loss = loss
        self.down_kbit = down_kbit
        self.server = None
        #: (when, client, bytes, seconds queued) for each packet toward a client.
        self.sent_down = []
        self._stalled_until = 0.0
        self._random = random.Random(1)
        self._selector = selectors.DefaultSelector()
        self._front = self._open(None)
        self._backs = {}
        self._busy_until = {}
        self._on_the_way = []
        self._order = itertools.count()
        self._is_open = True
        self._thread = threading.Thread(target=self._run)
        self.port = self._front.getsockname()[1]

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._is_open = False
        self._thread.join()
        for one in [self._front, *self._backs.values()]:
            one.close()

    def stall(self, seconds):
        """Nothing leaves the queues toward the clients for that long."""
        self._stalled_until = time.monotonic() + seconds

    def _open(self, client):
        made = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        made.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4 << 20)
        made.bind(("127.0.0.1", 0))
        self._selector.register(made, selectors.EVENT_READ, client)
        return made

    def _run(self):
        while self._is_open:
            for key, _ in self._selector.select(0.001):
                packet, sender = key.fileobj.recvfrom(2048)
                if key.data is None:
                    self._pass_up(packet, sender)
                else:
                    self._pass_down(packet, key.data)
            while self._on_the_way and self._on_the_way[0][0] <= time.monotonic():
                _, _, through, packet, to = heapq.heappop(self._on_the_way)
                through.sendto(packet, to)

    def _pass_up(self, packet, client):
        if client not in self._backs:
            self._backs[client] = self._open(client)
        self._carry(time.monotonic(), self._backs[client], packet, self.server)

    def _pass_down(self, packet, client):
        now = time.monotonic()
        size = len(packet) + HEADER_BYTES
        backlog_s = self._busy_until.get(client, 0) - max(now, self._stalled_until)
        starts = max(now, self._stalled_until, self._busy_until.get(client, 0))
        self.sent_down.append((now, client, size, starts - now))
        if backlog_s <= LONGEST_QUEUE_S:
            self._busy_until[client] = starts + (self.down_kbit and size / (125 * self.down_kbit))
            self._carry(self._busy_until[client], self._front, packet, client)

    def _carry(self, leaves, through, packet, to):
        if self._random.random() >= self.loss:
            arrives = leaves + self.round_trip_s / 2
            heapq.heappush(self._on_the_way, (arrives, next(self._order), through, packet, to))
