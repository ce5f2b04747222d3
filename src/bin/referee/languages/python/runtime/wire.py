"""The values, the request and the log, as the files of driver/ describe them."""

from __future__ import annotations

import mmap
import struct

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

LOG_BYTES = 32 << 20
SHORT, LONG, REAL, FRAME = map(struct.Struct, ["=Bb", "=Bq", "=Bd", "=BQ"])
SMALL_NUMBER = 0x80
SMALL_INTEGER = ord("i") | SMALL_NUMBER
# The tag that each first byte of a value stands for.
TAGS = 2 * bytes(range(SMALL_NUMBER)).decode()
LOG_FRAME, END_FRAME = 1, 2
# The flags of a call.
CREATES, IS_EXAMPLE = 1 << 24, 1 << 26
# What a worker is doing.
IMPORTING, IN_SCRIPT, BETWEEN_SCRIPTS, STOPPED = range(4)

# The same few expressions are the arguments of many calls.
COMPILED: dict[str, Any] = {}


def evaluated(text: str, names: dict[str, Any]) -> Any:
    if text not in COMPILED:
        COMPILED[text] = compile(text, "<string>", "eval")
    return eval(COMPILED[text], names)


def head(tag: str, number: int) -> bytes:
    return SHORT.pack(ord(tag) | SMALL_NUMBER, number) if -128 <= number < 128 else LONG.pack(ord(tag), number)


def sized(tag: str, content: bytes) -> bytes:
    return head(tag, len(content)) + content + b"\0"


def listed(tag: str, items: list[bytes]) -> bytes:
    return head(tag, len(items)) + b"".join(items)


def encoded_text(value: str, tag: str = "s") -> bytes:
    content = value.encode("utf-8", "surrogatepass")
    return head(tag, len(content)) + content + b"\0"


class Integers(dict[int, bytes]):
    """Encodes an integer. The small ones are most of what is returned, and are remembered."""

    def __missing__(self, value: int) -> bytes:
        encoded = head("i", value) if value.bit_length() < 64 else sized("I", b"%d" % value)
        if value.bit_length() < 12:
            self[value] = encoded
        return encoded


# How a value of each type that holds no others is encoded.
PLAIN: dict[type, Callable[[Any], bytes]] = {
    int: Integers().__getitem__,
    bool: lambda value: head("b", value),
    float: lambda value: REAL.pack(ord("r"), value),
    str: encoded_text,
    type(None): lambda value: b"z",
}


def record(tag: str, *fields: Any) -> bytes:
    """Encodes plain values, and lists of them."""
    return listed(tag, [record("l", *it) if type(it) is list else PLAIN[type(it)](it) for it in fields])


class Encoded(bytes):
    """A result that is encoded already."""


class Request:
    """What the grader asks for, and a reader of the values in it."""

    def __init__(self, content: bytes) -> None:
        header = struct.unpack_from("=16I", content)
        self.cpu_ms, _, self.wall_ms, self.memory_mb, self.output_kb = header[:5]
        self.watches_files, _, table, values, value_bytes = header[11:]
        self.words = memoryview(content)[: 4 * values].cast("I").tolist()
        self.starts = self.words[table:]
        self.values = content[4 * values :]
        self.signed = memoryview(self.values).cast("b")
        self.setup = self.values[value_bytes:]
        self.at = value_bytes
        # Whether all that has been read is a literal.
        self.is_data = True
        self.objects: dict[int, Any] = {}
        self.names: Callable[[], dict[str, Any]] = dict

    def value(self) -> Any:
        values, at = self.values, self.at
        first = values[at]
        if first & SMALL_NUMBER:
            tag, number = TAGS[first], self.signed[at + 1]
            at += 2
        elif (tag := TAGS[first]) == "z":
            self.at = at + 1
            return None
        else:
            number = (REAL if tag == "r" else LONG).unpack_from(values, at)[1]
            at += LONG.size
        if tag in "sI":
            self.at = at + number + 1
            text = values[at : at + number]
            return text.decode("utf-8", "replace") if tag == "s" else int(text)
        self.at = at
        if tag in "irnb":
            return bool(number) if tag == "b" else number % (1 << 64) if tag == "n" else number
        if tag == "o":
            self.is_data = False
            return self.objects[number]
        # Most lists hold only small integers, which can be read at once.
        end = at + 2 * number
        if values[at:end:2].count(SMALL_INTEGER) == number:
            items: list[Any] = self.signed[at + 1 : end : 2].tolist()
            self.at = end
        else:
            items = [self.value() for _ in range(number)]
        if tag in "l(<{":
            return items if tag == "l" else tuple(items) if tag == "(" else set(items) if tag == "<" else dict(items)
        self.is_data = False
        return evaluated(items[0], self.names())


class Log:
    """It is shared by the first process, a worker and the worker's copies."""

    def __init__(self) -> None:
        self.content = mmap.mmap(-1, LOG_BYTES)
        # How much of it is used, and what the worker is doing.
        self.state = memoryview(mmap.mmap(-1, 8)).cast("I")

    def write(self, records: bytes, stage: int) -> None:
        state = self.state
        end = state[0] + len(records)
        self.content[state[0] : end] = records
        state[0], state[1] = end, stage

    def stop(self, fault: bytes) -> None:
        self.write(b"S" * (self.state[1] == IMPORTING) + fault + b".", STOPPED)
