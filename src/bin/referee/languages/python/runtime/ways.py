"""The ways to make a call that need more than the call itself. The operations that the grader writes use them."""

from __future__ import annotations

import builtins
import io
import marshal
import sys

from wire import PLAIN, Encoded, evaluated, head, listed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from worker import Worker

# Code that goes on reading past the end of its input this often will never stop.
MOST_READS_AT_END = 20
# How often a random function is called for one test. A single value tells less than a list does, and a function with
# no arguments has few tests, so each can be longer.
DRAWS, DRAWS_OF_ONE_VALUE, DRAWS_WITHOUT_ARGUMENTS = 400, 1200, 5000
# Past the first number of draws, no more are made once they take this many bytes.
ENOUGH_DRAWN = 20_000
# The lines that the solution may run for each draw, beyond those of one call.
LINES_PER_DRAW = 200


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
    """Stands for standard input. No prompt is compared, so none is kept."""

    def __init__(self, worker: Worker, lines: list[Any]) -> None:
        super().__init__("".join([f"{line}\n" for line in lines]))
        self.worker = worker
        self.reads_at_end = 0

    def input(self, prompt: object = "") -> str:
        finished, newline, _ = self.worker.printed.take().rpartition("\n")
        if newline:
            self.worker.printed.write(finished + newline)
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

    def draw(self, call: Callable[..., Any], arguments: list[Any], with_arguments: bool) -> Encoded:
        """Calls a random function many times, and gives each different draw with how often it came."""
        for module in ("random", "numpy.random"):
            if module in sys.modules:
                sys.modules[module].seed(0)
        copy = copier(arguments)
        counts: dict[bytes, int] = {}
        size = 0
        for number in range(1, 1 + (DRAWS_OF_ONE_VALUE if arguments else DRAWS_WITHOUT_ARGUMENTS)):
            self.worker.lines_left += LINES_PER_DRAW
            given = copy()
            parts = [call(*given), *(given if with_arguments else [])]
            tracer = sys.gettrace()
            sys.settrace(None)
            drawn = b"".join([self.program.encode(part) for part in parts])
            sys.settrace(tracer)
            size += 0 if drawn in counts else len(drawn)
            counts[drawn] = counts.get(drawn, 0) + 1
            self.worker.printed.take()
            holds_several = with_arguments or type(parts[0]) not in PLAIN
            if number >= DRAWS and (size > ENOUGH_DRAWN or arguments and holds_several):
                break
        if not with_arguments:
            # This call shows whether it leaves its arguments alone.
            call(*arguments)
            self.worker.printed.take()
        draws = [head("l", len(parts) + 1) + head("i", count) + drawn for drawn, count in counts.items()]
        return Encoded(listed("D", draws))
