"""Runs scripts, and logs each call."""

from __future__ import annotations

import _signal as signal  # type: ignore[import-not-found]  # `signal` imports `enum`, which is slow.
import io
import marshal
import os
import resource
import sys

from program import MOST_ITEMS, SCOPE, Program, TooLarge
from state import Folder, State
from ways import Ways
from wire import (
    BETWEEN_SCRIPTS,
    CREATES,
    IMPORTING,
    IN_SCRIPT,
    IS_EXAMPLE,
    LOG_BYTES,
    PLAIN,
    Log,
    Request,
    encoded_text,
    head,
    record,
    sized,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any, NoReturn

TICK_SECONDS = 0.01
MOST_RESULT_BYTES = 8 << 20
# The most items of one list or table that a generated call of the solution may give.
LONGEST_GENERATED = 20_000
# Encoding a result is the driver's work, so each item adds this to the call's time.
SECONDS_PER_ITEM = 1e-5
# A module that takes longer than this to run is copied for each script by a fork, and not run again.
SLOW_LOAD_SECONDS = 0.004
# One line can take minutes on longer integers, so a generated call ends when a function of the solution returns one.
MOST_BITS = 50_000
MUTABLE = {list, dict, set, bytearray}


def has_one_row_many_times(value: list[Any]) -> bool:
    """As `[[0] * 3] * 3` has, which equals a right board until a cell is set."""
    return len(value) > 1 and type(value[0]) is list and value[0] is value[1]


class TooLong(BaseException):
    """Ends a call of the solution that has run too many lines."""


class Printed(io.TextIOBase):
    """Stands for standard output."""

    def __init__(self, worker: Worker) -> None:
        self.worker = worker
        self.parts: list[str] = []
        self.size = 0

    def write(self, text: str) -> int:
        self.size += str.__len__(text)
        if self.size > self.worker.most_output:
            self.worker.stop("output")
        self.parts.append(text)
        return len(text)

    def take(self) -> str:
        text = "".join(self.parts)
        self.parts.clear()
        self.size = 0
        return text


class Worker:
    """Runs scripts in a process of its own."""

    def __init__(self, program: Program, request: Request, folder: Folder | None, log: Log) -> None:
        self.program = program
        self.request = request
        self.folder = folder
        self.log = log
        self.is_solution: bool = program.setup["is_solution"]
        self.reports_lines: bool = program.setup["reports_lines"]
        self.is_seeded = not self.is_solution and "random" in program.setup["imports"]
        self.most_output: int = request.output_kb << 10
        self.printed = Printed(self)
        self.prompts = Printed(self)
        self.ways = Ways(self)
        # The arguments that have been read, by their offsets: the plain ones, and a copy of those that can change.
        self.constants: dict[int, Any] = {}
        self.originals: dict[int, bytes] = {}
        # The calls of the present script so far, the one that is being made last.
        self.calls: list[list[int]] = []
        self.ticks = 0
        self.lines_left = 0
        self.is_example = False
        self.previous = 0
        self.reached: set[int] = set()
        # What each slow constructor of an example reached. Counting again would be most of every script's time.
        self.counted: dict[tuple[int, ...], set[int]] = {}

    def stop(self, cause: str, frame: FrameType | None = None) -> NoReturn:
        """Ends the process, because the program could catch an exception and go on."""
        running = []
        while frame:
            running.append((frame, frame.f_lineno))
            frame = frame.f_back
        self.log.stop(record("F", cause, [], "", self.program.frames(running[::-1])[:6]))
        os._exit(0)

    def tick(self, number: int, frame: FrameType | None) -> None:
        self.ticks += 1
        if self.ticks * TICK_SECONDS > self.request.cpu_ms / 1000 + self.program.items * SECONDS_PER_ITEM:
            sys.setrecursionlimit(sys.getrecursionlimit() + 50)
            self.stop("cpu", frame)

    def enter(self, frame: FrameType, event: str, argument: object) -> Any:
        return self.trace if frame.f_code.co_filename in self.program.files else None

    def trace(self, frame: FrameType, event: str, argument: object) -> Any:
        self.lines_left -= 1
        if type(argument) is int and argument.bit_length() > MOST_BITS and not self.is_example:
            self.lines_left = 0
        if not self.lines_left:
            raise TooLong
        if event == "line" and self.reports_lines:
            line = frame.f_lineno & 0x3FFF
            self.reached.add(self.program.files.index(frame.f_code.co_filename) << 28 | self.previous << 14 | line)
            self.previous = line
        return self.trace

    def decided(self, number: int, value: Any) -> Any:
        """Notes which way a numbered decision of the solution went."""
        self.reached.add((2 * number + bool(value)) << 14)
        return value

    def argument(self, offset: int) -> Any:
        if offset in self.constants:
            return self.constants[offset]
        if offset in self.originals:
            return marshal.loads(self.originals[offset])
        request = self.request
        request.at, request.is_data = offset, True
        value = request.value()
        if request.is_data and type(value) in PLAIN:
            self.constants[offset] = value
        elif request.is_data and type(value) in MUTABLE:
            self.originals[offset] = marshal.dumps(value)
        return value

    def receiver_anew(self) -> Any:
        """Makes the script's earlier calls again, and gives what is then the present call's object."""
        objects: dict[int, Any] = {}
        own, self.request.objects = self.request.objects, objects
        try:
            for probe, slots, flags, *offsets in self.calls[:-1]:
                arguments = map(self.argument, offsets)
                try:
                    value = self.program.operations[probe & 0xFFFFF](objects.get(slots & 0xFFFF), *arguments)
                except Exception:  # It was compared when the script made that call.
                    continue
                if flags & CREATES:
                    objects[slots >> 16] = value
            return objects.get(self.calls[-1][1] & 0xFFFF)
        finally:
            self.request.objects = own

    def step(self, call: list[int]) -> tuple[bytes, bool]:
        """Makes one call. Gives its record, and whether the script can go on."""
        probe, slots, flags, *offsets = call
        self.calls.append(call)
        program, objects = self.program, self.request.objects
        self.ticks = program.items = 0
        arguments = []
        can_go_on = not flags & CREATES
        try:
            arguments = list(map(self.argument, offsets))
            if self.is_solution:
                self.is_example = bool(flags & IS_EXAMPLE)
                self.lines_left, self.previous = program.setup["most_lines"][self.is_example], 0
                program.longest = MOST_ITEMS if self.is_example else LONGEST_GENERATED
                if self.is_example and (probe, *offsets) in self.counted:
                    self.reached.update(self.counted[(probe, *offsets)])
                else:
                    sys.settrace(self.enter)
            try:
                value = program.operations[probe & 0xFFFFF](objects.get(slots & 0xFFFF), *arguments)
            finally:
                if self.is_solution:
                    sys.settrace(None)
                    # The solution may have caught it.
                    if not self.lines_left:
                        raise TooLong
            if flags & CREATES and type(value).__module__ in program.own_names:
                objects[slots >> 16] = value
                said, can_go_on = head("o", slots >> 16), True
                usual, of_example = program.setup["most_lines"]
                if self.is_example and of_example - self.lines_left > usual:
                    self.counted[(probe, *offsets)] = set(self.reached)
            else:
                said = program.encode(value)
                if type(value) is list and has_one_row_many_times(value) and MUTABLE.isdisjoint(map(type, arguments)):
                    said += b"T"
        except BaseException as error:
            said = program.describe(error)
            can_go_on = can_go_on and not isinstance(error, (TooLong, TooLarge))
        if self.printed.parts:
            said += encoded_text(self.printed.take(), "p")
        if self.prompts.parts:
            said += encoded_text(self.prompts.take(), "q")
        for place, argument in enumerate(arguments):
            if type(argument) in PLAIN:
                continue
            table, before = self.ways.tables.pop(id(argument), (None, b""))
            if before or offsets[place] in self.originals and argument != marshal.loads(self.originals[offsets[place]]):
                program.items = 0
                try:
                    after = program.encode(table if before else argument)
                except TooLarge:
                    self.stop("output")
                said += head("a", place) + after if after != before else b""
        if self.folder:
            said += b"W"
            for name, content in self.folder.changed().items():
                # The csv module ends its lines as Windows does.
                said += sized("w", content[: self.most_output].replace(b"\r\n", b"\n")) + encoded_text(name)
        if self.reached:
            said += b"".join([head("m", code) for code in sorted(self.reached)])
            self.reached.clear()
        # A number can take several times as many bytes here as when it is printed.
        most = 5 * self.most_output
        if len(said) > most and (self.is_solution and not flags & IS_EXAMPLE or len(said) > MOST_RESULT_BYTES):
            self.stop("output")
        return said + b";", can_go_on

    def load(self) -> bool:
        self.ticks = self.program.items = 0
        self.log.write(b"", IMPORTING)
        try:
            self.program.start_afresh()
        except BaseException as error:
            self.log.stop(self.program.describe(error))
            return False
        self.printed.take()
        self.log.write(b"", IN_SCRIPT)
        return True

    def reset(self) -> None:
        sys.stdout = self.printed
        if self.is_seeded and "random" in sys.modules:
            sys.modules["random"].seed(0)
        if self.program.packages:
            self.program.packages.close_figures()
        if self.folder and self.folder.is_changed:
            self.folder.restore()

    def script(self, start: int) -> None:
        self.log.state[1] = IN_SCRIPT
        self.reset()
        self.request.objects, self.calls = {}, []
        words, at = self.request.words, start + 1
        said = b""
        for _ in range(words[start]):
            # The next call may end this process.
            if said:
                self.log.write(said, IN_SCRIPT)
            end = at + 3 + (words[at + 2] >> 16 & 0xFF)
            said, can_go_on = self.step(words[at:end])
            if not can_go_on:
                break
            at = end
        self.log.write(said + b".", BETWEEN_SCRIPTS)

    def run(self) -> None:
        most = (self.request.memory_mb + 64 << 20) + LOG_BYTES
        if self.folder:
            most += sum(map(len, self.folder.given.values()))
        if self.program.packages:
            most += self.program.packages.address_space()
        resource.setrlimit(resource.RLIMIT_AS, (most, most))
        signal.signal(signal.SIGPROF, self.tick)
        signal.setitimer(signal.ITIMER_PROF, TICK_SECONDS, TICK_SECONDS)
        sys.meta_path.insert(0, self.program)
        self.request.names = self.program.names
        SCOPE["ways"] = self.ways
        if self.reports_lines:
            vars(sys.modules["builtins"])["__decided__"] = self.decided
        # An earlier worker may have been ended in the middle of a script.
        if self.folder:
            self.folder.restore()
        self.reset()
        if not self.load():
            return
        state = State(self.program)
        clock = sys.modules["time"].process_time
        slow_loads = 0
        for place, start in enumerate(self.request.starts):
            # The grader asks again for the scripts that get no answer.
            if self.log.state[0] > LOG_BYTES // 2:
                return
            # One slow load may be the garbage collector's doing.
            if place and slow_loads <= 1 and not state.is_unchanged():
                started = clock()
                if not self.load():
                    return
                slow_loads = slow_loads + 1 if clock() - started > SLOW_LOAD_SECONDS else 0
                state = State(self.program) if state.is_known else state
            # The time between calls is no call's, and adds up in a process that only forks.
            self.ticks = 0
            if slow_loads <= 1:
                self.script(start)
            elif not self.in_a_copy(start):
                return

    def in_a_copy(self, start: int) -> bool:
        """Says whether the script came to its end."""
        self.log.write(b"", IN_SCRIPT)
        child = os.fork()
        if child == 0:
            signal.setitimer(signal.ITIMER_PROF, TICK_SECONDS, TICK_SECONDS)
            self.script(start)
            os._exit(0)
        os.waitpid(child, 0)
        if self.folder:
            self.folder.is_changed = True
        return self.log.state[1] == BETWEEN_SCRIPTS
