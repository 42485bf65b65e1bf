"""A switch with two ports: a guest's card, and this kernel. It adds and removes the card's VLAN
tag, for which this kernel may have no module, and notes what the card sends."""
import fcntl
import os
import select
import socket
import struct
import threading

TUNSETIFF = 0x400454CA
TAP_WITHOUT_INFO = 0x1002
SOL_PACKET, PACKET_AUXDATA, PACKET_VNET_HDR, PACKET_IGNORE_OUTGOING = 263, 8, 15, 23
EVERY_PROTOCOL = 3
VIRTIO_HEADER = struct.Struct("=BBHHHH")
IPV4, ARP, VLAN, IPV6 = 0x0800, 0x0806, 0x8100, 0x86DD


def finish_checksum(frame: bytearray, start: int, offset: int) -> None:
    """Does what a virtual card has left to the real one. The kernel then checks the result."""
    summed = frame[start:] + bytes((len(frame) - start) % 2)
    checksum = 0xFFFF - int.from_bytes(summed, "big") % 0xFFFF
    frame[start + offset:start + offset + 2] = checksum.to_bytes(2, "big")


class Switch:
    """Makes the device `uplink`, and joins it to the tap device `card` until it is closed."""

    def __init__(self, card: str, uplink: str, vlan: int) -> None:
        self.announced: set[int] = set()  # The families, as 4 and 6.
        self.sources: set[tuple[int, int]] = set()  # Of datagrams: the family, and the port.
        self.mistagged = 0
        self._vlan = vlan
        self._uplink = os.open("/dev/net/tun", os.O_RDWR)
        fcntl.ioctl(self._uplink, TUNSETIFF, struct.pack("16sH22x", uplink.encode(), TAP_WITHOUT_INFO))
        self._card = socket.socket(socket.AF_PACKET, socket.SOCK_RAW)
        for option in PACKET_AUXDATA, PACKET_VNET_HDR, PACKET_IGNORE_OUTGOING:
            self._card.setsockopt(SOL_PACKET, option, 1)
        self._card.bind((card, EVERY_PROTOCOL))
        self._is_closing = False
        self._thread = threading.Thread(target=self._forward, daemon=True)

    def start(self) -> None:
        """Call it once the uplink is up."""
        self._thread.start()

    def close(self) -> None:
        self._is_closing = True
        self._thread.join()
        self._card.close()
        os.close(self._uplink)

    def _forward(self) -> None:
        tag = struct.pack("!HH", VLAN, self._vlan) if self._vlan else b""
        while not self._is_closing:
            ready = select.select([self._uplink, self._card], [], [], 0.2)[0]
            if self._uplink in ready:
                frame = os.read(self._uplink, 2048).ljust(60, b"\0")
                self._card.send(bytes(VIRTIO_HEADER.size) + frame[:12] + tag + frame[12:])
            if self._card in ready:
                self._take_from_card()

    def _take_from_card(self) -> None:
        # The kernel has taken any tag out, and reports it aside.
        data, aside, _, _ = self._card.recvmsg(2048, 64)
        if struct.unpack_from("=H", aside[0][2], 16)[0] != self._vlan:
            self.mistagged += 1
            return
        flags, _, _, _, start, offset = VIRTIO_HEADER.unpack_from(data)
        frame = bytearray(data[VIRTIO_HEADER.size:])
        if flags & 1:
            finish_checksum(frame, start, offset)
        self._note(int.from_bytes(frame[12:14], "big"), frame[14:])
        os.write(self._uplink, frame)

    def _note(self, kind: int, packet: bytearray) -> None:
        if kind == ARP and packet[14:18] == packet[24:28]:
            self.announced.add(4)
        elif kind == IPV6 and packet[6] == socket.IPPROTO_ICMPV6:
            is_advertisement, is_to_a_group = packet[40] == 136, packet[24] == 0xFF
            if is_advertisement and is_to_a_group:
                self.announced.add(6)
        elif kind == IPV4 and packet[9] == socket.IPPROTO_UDP:
            self.sources.add((4, int.from_bytes(packet[20:22], "big")))
        elif kind == IPV6 and packet[6] == socket.IPPROTO_UDP:
            self.sources.add((6, int.from_bytes(packet[40:42], "big")))
