"""I²C and the UART, as `machine` has them."""

from __future__ import annotations

from typing import Any

from . import link, utime
from .link import ask, whole

_ENODEV = 19


def _bytes(data: Any) -> bytes:
    return data.encode() if isinstance(data, str) else bytes(data)


class I2C:
    def __init__(
        self, id: int = -1, *, scl: Any = None, sda: Any = None, freq: int = 400_000, timeout: int = 0
    ) -> None:
        self.bus = link.FIRST_BUS if id == -1 else whole("the bus", id, 254)
        self.init(freq=freq)

    def init(self, scl: Any = None, sda: Any = None, *, freq: int = 400_000) -> None:
        self.freq = whole("freq", freq, 1 << 30)
        ask(link.I2C_SETUP, self.bus, self.freq)

    def _transfer(self, addr: int, data: bytes, count: int) -> bytes:
        whole("the count of bytes", max(len(data), count), link.MOST_DATA)
        answered, read = ask(link.I2C_TRANSFER, self.bus, whole("addr", addr, 127), count, data)
        if answered < 0:
            raise link.HardwareError(_ENODEV, f"no I2C device answers at {hex(addr)}")
        return read

    def scan(self) -> list[int]:
        return [addr for addr in range(0x08, 0x78) if ask(link.I2C_TRANSFER, self.bus, addr)[0] >= 0]

    def writeto(self, addr: int, buf: Any, stop: bool = True) -> int:
        data = _bytes(buf)
        self._transfer(addr, data, 0)
        return len(data)

    def readfrom(self, addr: int, nbytes: int, stop: bool = True) -> bytes:
        return self._transfer(addr, b"", nbytes)

    def readfrom_into(self, addr: int, buf: Any, stop: bool = True) -> None:
        buf[:] = self.readfrom(addr, len(buf))

    def writeto_mem(self, addr: int, memaddr: int, buf: Any, *, addrsize: int = 8) -> None:
        self._transfer(addr, memaddr.to_bytes(addrsize // 8, "big") + _bytes(buf), 0)

    def readfrom_mem(self, addr: int, memaddr: int, nbytes: int, *, addrsize: int = 8) -> bytes:
        return self._transfer(addr, memaddr.to_bytes(addrsize // 8, "big"), nbytes)

    def readfrom_mem_into(self, addr: int, memaddr: int, buf: Any, *, addrsize: int = 8) -> None:
        buf[:] = self.readfrom_mem(addr, memaddr, len(buf), addrsize=addrsize)


class SoftI2C(I2C):
    def __init__(self, scl: Any = None, sda: Any = None, *, freq: int = 400_000, timeout: int = 0) -> None:
        super().__init__(freq=freq)


class UART:
    def __init__(self, id: int = -1, baudrate: int = 115_200, *framing: Any, **options: Any) -> None:
        self.port = link.FIRST_BUS if id == -1 else whole("the port", id, 254)
        self._taken = b""
        self.init(baudrate, *framing, **options)

    def init(self, baudrate: int = 115_200, *framing: Any, timeout: int = 0, **options: Any) -> None:
        self.baudrate, self._timeout_ms = whole("baudrate", baudrate, 1 << 30), timeout
        ask(link.UART_SETUP, self.port, self.baudrate)

    def write(self, buf: Any) -> int:
        data = _bytes(buf)
        for start in range(0, len(data), link.MOST_DATA):
            link.tell(link.UART_WRITE, self.port, 0, 0, data[start : start + link.MOST_DATA])
        return len(data)

    def any(self) -> int:
        return len(self._taken) + ask(link.UART_READ, self.port)[0]

    def _take(self, count: int, line: bool) -> bytes | None:
        count, waited_ms = link.MOST_DATA if count < 0 else count, 0
        while len(self._taken) < count and not (line and b"\n" in self._taken):
            data = ask(link.UART_READ, self.port, count - len(self._taken))[1]
            self._taken += data
            if not data:
                if waited_ms >= self._timeout_ms:
                    break
                utime.sleep_ms(1)
                waited_ms += 1
        if line and b"\n" in self._taken:
            count = self._taken.find(b"\n") + 1
        data, self._taken = self._taken[:count], self._taken[count:]
        return data or None

    def read(self, nbytes: int = -1) -> bytes | None:
        return self._take(nbytes, False)

    def readline(self) -> bytes | None:
        return self._take(-1, True)

    def readinto(self, buf: Any, nbytes: int = -1) -> int | None:
        data = self.read(len(buf) if nbytes < 0 else min(nbytes, len(buf))) or b""
        buf[: len(data)] = data
        return len(data) or None
