"""The ways to make a call that need more than the call itself. The operations that the grader writes use them."""

from __future__ import annotations

import builtins
import io
import marshal
import sys

from wire import PLAIN, Encoded, evaluated, head, listed, record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from worker import Worker

# Code that goes on reading past the end of its input this often will never stop.
MOST_READS_AT_END = 20
# How often a random function is called for one test. A single value tells less than a list does, and a function with
# no arguments has few tests, so each can be longer.
DRAWS, DRAWS_OF_ONE_VALUE, DRAWS_WITHOUT_ARGUMENTS = 400, 1200, 4800
# As model/draws.rs has it.
BATCHES = 4
# After each such number of draws, no more are made once they take this many bytes.
ENOUGH_DRAWN = 20_000
# The lines that the solution may run for each draw, beyond those of one call.
LINES_PER_DRAW = 200


def seed(number: int | None) -> None:
    for module in ("random", "numpy.random"):
        if module in sys.modules:
            sys.modules[module].seed(number)


def untraced(work: Callable[[Any], bytes], value: Any) -> bytes:
    tracer = sys.gettrace()
    sys.settrace(None)
    result = work(value)
    sys.settrace(tracer)
    return result


def copier(values: list[Any]) -> Callable[[], Any]:
    """Makes deep copies, in the quickest way that suits the values."""
    try:
        frozen = marshal.dumps(values)
        # An array would come back as its bytes.
        if repr(marshal.loads(frozen)) == repr(values):
            return lambda: marshal.loads(frozen)
    except ValueError:
        pass
    deepcopy = __import__("copy").deepcopy
    return lambda: deepcopy(values)


class Typed(io.StringIO):
    """Stands for standard input. It keeps the prompts apart from what else is printed."""

    def __init__(self, worker: Worker, lines: list[Any]) -> None:
        super().__init__("".join([f"{line}\n" for line in lines]))
        self.worker = worker
        self.reads_at_end = 0

    def input(self, prompt: object = "") -> str:
        finished, newline, unfinished = self.worker.printed.take().rpartition("\n")
        if newline:
            self.worker.printed.write(finished + newline)
        self.worker.prompts.write(f"{unfinished}{prompt}\n")
        if line := self.readline():
            return line[:-1]
        self.reads_at_end += 1
        if self.reads_at_end > MOST_READS_AT_END:
            self.worker.stop("cpu")
        raise EOFError("EOF when reading a line")


class Ways:
    """One worker's."""

    def __init__(self, worker: Worker) -> None:
        self.worker = worker
        self.program = worker.program
        # The table that was made from each argument of the present call, by its identity, with what it held then.
        self.tables: dict[int, tuple[Any, bytes]] = {}
        # Whether calls are being made again for a draw.
        self.is_repeating = False

    def follow_up(self, returned: Any, calls: list[tuple[int, str]]) -> Any:
        """Calls a returned function as an example does, and gives what each of those calls returns."""
        results = [returned]
        for callee, arguments in calls:
            if not callable(results[callee]):
                return results[callee]
            names = self.program.names()
            results.append(evaluated(f"lambda __callee__: __callee__{arguments}", names)(results[callee]))
        return results[1] if len(calls) == 1 else tuple(results[1:])

    def with_input(self, lines: list[Any], call: Callable[[], Any]) -> Any:
        before = sys.stdin, input
        typed = Typed(self.worker, lines)
        sys.stdin, vars(builtins)["input"] = typed, typed.input
        try:
            return call()
        finally:
            sys.stdin, vars(builtins)["input"] = before

    def table(self, data: Any, maker: str) -> Any:
        """Makes an array or a frame of an argument, and notes what it holds before the call."""
        made = evaluated(f"lambda _: {maker}", self.program.names())(data)
        if not self.is_repeating:
            self.tables[id(data)] = made, untraced(self.program.encode, made)
        return made

    def draw(self, call: Callable[..., Any], receiver: Any, arguments: list[Any], with_arguments: bool) -> Any:
        """Calls a random function many times, and gives each different draw with how often it came in each batch."""
        if self.is_repeating:
            return call(receiver, *arguments)
        seed(0)
        self.is_repeating = True
        try:
            counts = self.counts(call, receiver is not None, arguments, with_arguments)
        finally:
            self.is_repeating = False
        if receiver is not None and self.worker.is_solution:
            # Whatever chance leaves in the object must differ between two runs, so that it is not taken for an answer.
            seed(None)
        if not with_arguments:
            # This call shows whether it leaves its arguments alone, and changes the script's own object.
            call(receiver, *arguments)
            self.worker.printed.take()
        length = 2 + with_arguments * len(arguments)
        return Encoded(listed("D", [head("l", length) + record("l", *it) + drawn for drawn, it in counts.items()]))

    def counts(
        self, call: Callable[..., Any], is_method: bool, arguments: list[Any], with_arguments: bool
    ) -> dict[bytes, list[int]]:
        worker, copy = self.worker, copier(arguments)
        counts: dict[bytes, list[int]] = {}
        size = 0
        for number in range(DRAWS if is_method else DRAWS_OF_ONE_VALUE if arguments else DRAWS_WITHOUT_ARGUMENTS):
            worker.lines_left += LINES_PER_DRAW
            given = copy()
            # A copy would not do, since one class may shuffle when it is made, and another pick when it is asked.
            receiver = worker.receiver_anew() if is_method else None
            parts = [call(receiver, *given), *(given if with_arguments else [])]
            drawn = b"".join([untraced(self.program.encode, part) for part in parts])
            size += 0 if drawn in counts else len(drawn)
            counts.setdefault(drawn, [0] * BATCHES)[number * BATCHES // DRAWS % BATCHES] += 1
            worker.printed.take()
            worker.prompts.take()
            holds_several = with_arguments or type(parts[0]) not in PLAIN
            if (number + 1) % DRAWS == 0 and (size > ENOUGH_DRAWN or arguments and holds_several):
                break
        return counts
