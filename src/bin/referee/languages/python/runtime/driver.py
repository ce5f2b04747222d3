"""Calls Python functions for the grader. It is told what to call, and never what to expect.

The first process only compiles. For each request it forks a worker, which runs the code and logs each call to shared
memory, so that the log outlives a crash. The files of driver/ describe the values, the request and the log.

Every import here is paid for by every submission, so there are few.
"""

from __future__ import annotations

import _signal as signal  # type: ignore[import-not-found]  # `signal` imports `enum`, which is slow.
import builtins
import gc
import io
import marshal
import mmap
import os
import resource
import select
import struct
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType, FrameType, ModuleType
    from typing import Any, NoReturn

LOG_BYTES = 32 << 20
TICK_SECONDS = 0.01
# The limits on what one call gives. Only a student or an example may come near them.
MOST_ITEMS, MOST_RESULT_BYTES = 500_000, 8 << 20
# Encoding a result is the driver's work, so each item adds this to the call's time.
SECONDS_PER_ITEM = 1e-5
# A file of this size is read again only if the system says that it has changed.
LARGE_FILE = 1 << 16
DEEPEST_VALUE = 40
# A module that takes longer than this to run is copied for each script by a fork, and not run again.
SLOW_LOAD_SECONDS = 0.004
# Code that goes on reading past the end of its input this often will never stop.
MOST_READS_AT_END = 20
# How often a random function is called for one test. A single value tells less than a list does, and a function with
# no arguments has few tests, so each can be longer.
DRAWS, DRAWS_OF_ONE_VALUE, DRAWS_WITHOUT_ARGUMENTS = 400, 1200, 5000
# Past the first number of draws, no more are made once they take this many bytes.
ENOUGH_DRAWN = 20_000
# The lines that the solution may run for each draw, beyond those of one call.
LINES_PER_DRAW = 200
# One line can take minutes on longer integers, so a generated call ends when a function of the solution returns one.
MOST_BITS = 50_000
MUTABLE = {list, dict, set, bytearray}
FUNCTION_FLAG = 1
# The package that stands for the submission's folder, so that a relative import has one to start from.
TOP = "__submission__"
RAISE = compile("raise", "", "exec").co_code[-2]
Module = type(sys)
Function = type(lambda: None)
# Their objects hold nothing that a script could change.
CONSTANT_LIBRARIES = {"typing", "types", "re", "__future__", "fractions", "decimal", "datetime", "_collections"}
# The exceptions that stand for a fault of their own, with its name.
FAULTS = {
    "TooLong": "cpu",
    "TooLarge": "output",
    "SystemExit": "exit",
    "Lost": "unavailable",
    "MemoryError": "memory",
    "RecursionError": "memory-error stack-overflow",
}
SHORT, LONG, REAL, FRAME = map(struct.Struct, ["=Bb", "=Bq", "=Bd", "=BQ"])
SMALL_NUMBER = 0x80
LOG_FRAME, END_FRAME = 1, 2
# The flags of a call.
CREATES, IS_EXAMPLE = 1 << 24, 1 << 26
# What a worker is doing.
IMPORTING, IN_SCRIPT, BETWEEN_SCRIPTS, STOPPED = range(4)

# The graded modules as they are now, which is where every operation looks for them.
MODULES: list[ModuleType] = []
# What an operation may use. A worker adds its own helpers.
SCOPE: dict[str, Any] = {"modules": MODULES}
OPERATIONS: dict[str, Callable[..., Any]] = {}


def operation(text: str) -> Callable[..., Any]:
    if text not in OPERATIONS:
        OPERATIONS[text] = eval(text, SCOPE)
    return OPERATIONS[text]


def head(tag: str, number: int) -> bytes:
    return SHORT.pack(ord(tag) | SMALL_NUMBER, number) if -128 <= number < 128 else LONG.pack(ord(tag), number)


def sized(tag: str, content: bytes) -> bytes:
    return head(tag, len(content)) + content + b"\0"


def listed(tag: str, items: list[bytes]) -> bytes:
    return head(tag, len(items)) + b"".join(items)


def encoded_text(value: str, tag: str = "s") -> bytes:
    return sized(tag, value.encode(errors="surrogatepass"))


# How a value of each type that holds no others is encoded.
PLAIN: dict[type, Callable[[Any], bytes]] = {
    int: lambda value: head("i", value) if value.bit_length() < 64 else sized("I", b"%d" % value),
    bool: lambda value: head("b", value),
    float: lambda value: REAL.pack(ord("r"), value),
    str: encoded_text,
    type(None): lambda value: b"z",
}


def record(tag: str, *fields: Any) -> bytes:
    """Encodes plain values, and lists of them."""
    return listed(tag, [record("l", *it) if type(it) is list else PLAIN[type(it)](it) for it in fields])


def slashes(path: str) -> list[int]:
    return [at for at in reversed(range(len(path))) if path[at] == "/"]


def has_one_row_many_times(value: Any) -> bool:
    """As `[[0] * 3] * 3` has, which equals a right board until a cell is set."""
    return type(value) is list and len(value) > 1 and type(value[0]) is list and value[0] is value[1]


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


class Lost(BaseException):
    """Raised by what stands in the place of a function that does not compile."""


class TooLong(BaseException):
    """Ends a call of the solution that has run too many lines."""


class TooLarge(BaseException):
    """Ends the encoding of a result that has too many items."""


class Encoded(bytes):
    """A result that is encoded already."""


class Request:
    """What the grader asks for, and a reader of the values in it."""

    def __init__(self, content: bytes) -> None:
        header = struct.unpack_from("=16I", content)
        self.cpu_ms, _, self.wall_ms, self.memory_mb, self.output_kb = header[:5]
        self.watches_files, _, table, values, value_bytes = header[11:]
        self.words = memoryview(content)[: 4 * values].cast("I")
        self.starts = self.words[table:].tolist()
        self.values = content[4 * values :]
        self.setup = self.values[value_bytes:]
        self.at = value_bytes
        # Whether all that has been read is a literal.
        self.is_data = True
        self.objects: dict[int, Any] = {}
        self.names: Callable[[], dict[str, Any]] = dict

    def value(self) -> Any:
        values, at = self.values, self.at
        tag = chr(values[at] & ~SMALL_NUMBER)
        if tag == "z":
            self.at += 1
            return None
        form = SHORT if values[at] & SMALL_NUMBER else REAL if tag == "r" else LONG
        number = form.unpack_from(values, at)[1]
        self.at = at = at + form.size
        if tag in "irnb":
            return bool(number) if tag == "b" else number % (1 << 64) if tag == "n" else number
        if tag in "sI":
            self.at += number + 1
            return values[at : at + number].decode(errors="replace") if tag == "s" else int(values[at : at + number])
        if tag == "o":
            self.is_data = False
            return self.objects[number]
        items = [self.value() for _ in range(number)]
        if tag in "l(<{":
            return items if tag == "l" else tuple(items) if tag == "(" else set(items) if tag == "<" else dict(items)
        self.is_data = False
        return eval(items[0], self.names())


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


class State:
    """What the modules hold once they are imported. As long as that is unchanged, they need not be imported again."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.copies: list[tuple[Any, Any]] = []
        self.seen: set[int] = set()
        self.is_known = all(self.watch_names(vars(module)) for module in program.imported.values())
        self.module_count = len(sys.modules)

    def watch_names(self, names: Any) -> bool:
        self.copies.append((names, dict(names)))
        return all(
            self.watch(value) for name, value in names.items() if not name[0] == name[-1] == "_" or callable(value)
        )

    def watch(self, value: Any) -> bool:
        """Says whether a change to the value would be noticed."""
        kind = type(value)
        if kind in PLAIN or kind in (Module, type(len), range, bytes) or id(value) in self.seen:
            return True
        self.seen.add(id(value))
        if isinstance(value, type):
            return value.__module__ not in self.program.own_names or self.watch_names(vars(value))
        if kind is Function:
            if value.__code__.co_filename not in self.program.files:
                return True
            parts = [*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()]
            has_closure = set(value.__code__.co_freevars) - {"__class__"}
            return not has_closure and self.watch_names(vars(value)) and all(map(self.watch, parts))
        if kind in (staticmethod, classmethod, property):
            return all(self.watch(getattr(value, part, None)) for part in ("__func__", "fget", "fset"))
        if (
            kind.__module__ in CONSTANT_LIBRARIES
            or hasattr(kind, "__members__")
            or kind.__name__.endswith("_descriptor")
        ):
            return True
        try:
            self.copies.append((value, marshal.loads(marshal.dumps(value))))
        except ValueError:
            return kind.__name__ == "_abc_data"
        return True

    def is_unchanged(self) -> bool:
        try:
            return self.is_known and len(sys.modules) == self.module_count and all([a == b for a, b in self.copies])
        except Exception:
            return False


class Folder:
    """The files that the calls may read and write. It goes by what they hold."""

    def __init__(self) -> None:
        # The large files as they were given, each with what the system said of it.
        self.stamps: dict[str, tuple[int, int, int]] = {}
        self.given = self.read()
        self.stamps = {name: self.stamp(name) for name, content in self.given.items() if len(content) >= LARGE_FILE}
        self.is_changed = False

    def stamp(self, name: str) -> tuple[int, int, int]:
        status = os.lstat(name)
        return status.st_ino, status.st_size, status.st_ctime_ns

    def is_untouched(self, name: str) -> bool:
        return name in self.stamps and self.stamps[name] == self.stamp(name)

    def read(self) -> dict[str, bytes]:
        files: dict[str, bytes] = {}
        for entry in os.scandir():
            if self.is_untouched(entry.name):
                files[entry.name] = self.given[entry.name]
            elif entry.is_file(follow_symlinks=False):
                with open(entry.name, "rb", buffering=0) as file:
                    files[entry.name] = file.read()
        return files

    def changed(self) -> dict[str, bytes]:
        files = self.read()
        self.is_changed = files != self.given
        return {name: files[name] for name in files if files[name] != self.given.get(name)} if self.is_changed else {}

    def restore(self) -> None:
        """Leaves nothing of one script for the next."""
        missing = dict(self.given)
        for entry in os.scandir():
            if self.is_untouched(entry.name):
                del missing[entry.name]
            elif not entry.is_dir(follow_symlinks=False):
                os.unlink(entry.name)
        for name, content in missing.items():
            with open(name, "wb") as file:
                file.write(content)
        self.is_changed = False


class Program:
    """The compiled modules, and the calls that may be made on them."""

    def __init__(self, setup: dict[str, Any]) -> None:
        self.setup = setup
        self.files: list[str] = list(setup["sources"])
        self.codes: dict[str, CodeType] = {}
        for file, source in setup["sources"].items():
            self.codes[file] = compile(source, file, "exec", dont_inherit=True)
        folders: dict[str, str] = setup["folders"]
        # Each file by the path at which it was handed in, and by the assignment's name for it.
        self.places = {file: file for file in self.files} | {folder + file: file for file, folder in folders.items()}
        # The folders in which an import is looked for, those nearest to a graded file first.
        above = [path[: at + 1] for path in [*folders.values(), *self.files] for at in slashes(path)]
        self.roots = [*dict.fromkeys([*folders.values(), "", *above])]
        self.own_names: set[str] = set()
        self.imported: dict[str, ModuleType] = {}
        self.modules = MODULES
        self.usable: dict[str, Any] = {}
        self.operations = [operation(text) for text in setup["operations"]]
        self.shown = {name: [operation(text) for text in texts] for name, texts in setup["shown"].items()}
        self.has_libraries = False
        # libraries.py, if the code imports a package.
        self.packages: Any = None
        # How many items have been encoded for the present call.
        self.items = 0

    def import_libraries(self) -> None:
        """Imports them once for all workers, and on nobody's clock."""
        if self.has_libraries:
            return
        self.has_libraries = True
        names = [name for name in self.setup["imports"] if self.locate(name.partition(".")[0]) is None]
        for name in names:
            try:
                __import__(name)
            except (Exception, SystemExit):  # The worker meets it again, with its line.
                continue
        if any(name in sys.modules and name.partition(".")[0] not in sys.stdlib_module_names for name in names):
            self.packages = Module("libraries")
            exec(self.setup["libraries"], vars(self.packages))
            self.packages.skip_rendering()

    def locate(self, name: str) -> tuple[str, str] | None:
        """The path that a module's name stands for, and its file. A package need not have a file."""
        parts = name.split(".")
        is_relative = parts[0] == TOP
        is_library = parts[0] in sys.stdlib_module_names
        for root in [""] if is_relative else self.roots[: len(self.setup["folders"]) + 1] if is_library else self.roots:
            path = root + "/".join(parts[is_relative:]).replace("\0", ".")
            for file in (path + ".py", path + "/__init__.py"):
                if file in self.places:
                    return file, self.places[file]
            if not path or not is_library and any(place.startswith(path + "/") for place in self.places):
                return path + "/", ""
        return None

    def find_spec(self, name: str, path: object = None, target: object = None) -> Any:
        found = self.locate(name)
        is_package = found is not None and found[0].endswith(("/", "/__init__.py"))
        return found and sys.modules["_frozen_importlib"].ModuleSpec(name, self, is_package=is_package)

    def create_module(self, spec: object) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        _, file = self.locate(module.__name__) or ("", "")
        self.run_file(file, module)

    def run_file(self, file: str, module: ModuleType) -> None:
        self.own_names.add(module.__name__)
        if file in self.imported:
            # One file is one module, by whichever name it is imported.
            sys.modules[module.__name__] = self.imported[file]
        elif file:
            self.imported[file] = module
            folder = self.setup["folders"].get(file, "") + file[: file.rfind("/") + 1]
            if not module.__package__:
                module.__package__ = ".".join([TOP, *folder.replace(".", "\0").split("/")[:-1]])
                module.__spec__ = None
            module.__file__ = file
            module.__dict__["__lost__"] = Lost
            exec(self.codes[file], module.__dict__)

    def start_afresh(self) -> None:
        for name in self.own_names:
            sys.modules.pop(name, None)
        self.imported.clear()
        self.usable.clear()
        self.modules.clear()
        for name in self.setup["graded"]:
            if name + ".py" not in self.imported:
                sys.modules[name] = Module(name)
                self.run_file(name + ".py", sys.modules[name])
            self.modules.append(self.imported[name + ".py"])

    def names(self) -> dict[str, Any]:
        """What an argument that is no literal may use."""
        if not self.usable:
            for module in self.modules:
                self.usable[module.__name__] = module
                self.usable.update(vars(module))
            exec(self.setup["prelude"], self.usable)
        return self.usable

    def encode(self, value: Any, depth: int = 0) -> bytes:
        self.items += 1
        if self.items > MOST_ITEMS:
            raise TooLarge
        if type(value) in PLAIN:
            return PLAIN[type(value)](value)
        if type(value) is Encoded:
            return value
        if depth == DEEPEST_VALUE:
            return record("C", "...")
        if hasattr(value, "_name_") and hasattr(type(value), "__members__"):
            return record("C", f"{type(value).__name__}.{value._name_}")
        for kind, tag in ((list, "l"), (tuple, "("), (set, "<"), (frozenset, "<")):
            if isinstance(value, kind):
                return listed(tag, [self.encode(item, depth + 1) for item in value])
        if isinstance(value, dict):
            return listed("{", [self.encode(list(pair), depth + 1) for pair in value.items()])
        for plain in (int, float, str):
            if isinstance(value, plain):
                return PLAIN[plain](plain(value))
        if type(value).__module__ == "numpy" and getattr(value, "shape", None) == ():
            return self.encode(value.item(), depth + 1)
        if self.packages and self.packages.is_table(value):
            if value.size > MOST_ITEMS:
                raise TooLarge
            return listed("A", [self.encode(part, depth + 1) for part in self.packages.table(value)])
        if type(value).__module__ in ("fractions", "decimal") and hasattr(value, "as_integer_ratio"):
            if value != value or abs(value) > sys.float_info.max:
                return PLAIN[float](float(value))
            return record("N", repr(value), "{}/{}".format(*value.as_integer_ratio()), float(value))
        name = type(value).__name__
        if callable(value) and not isinstance(value, type) and name not in self.shown:
            return record("C", "<function>")
        if type(value).__module__ in self.own_names:
            seen = [self.encode(look(value), depth + 1) for look in self.shown.get(name, ())]
            return listed("O", [encoded_text(name), *seen])
        text = repr(value)
        is_opaque = " at 0x" in text or self.packages and self.packages.is_picture(value)
        return record("C", f"<{name}>" if is_opaque else str.__str__(text))

    def frames(self, running: list[tuple[FrameType, int]]) -> list[Any]:
        """Those of the program's own files, each with its line."""
        own = [(frame.f_code, line) for frame, line in running if frame.f_code.co_filename in self.files]
        return [[code.co_filename, line or 0, bool(code.co_flags & FUNCTION_FLAG)] for code, line in own]

    def describe(self, error: BaseException) -> bytes:
        running = []
        is_raised = False
        trace = error.__traceback__
        while trace:
            code = trace.tb_frame.f_code
            is_raised = code.co_filename in self.files and code.co_code[trace.tb_lasti] == RAISE
            running.append((trace.tb_frame, trace.tb_lineno))
            trace = trace.tb_next
        try:
            text = str(error)[:300]
        except Exception:
            text = ""
        is_raised = is_raised and not text.startswith("exceptions must derive from")
        classes = [kind.__name__ for kind in type(error).__mro__]
        kind = "assertion " if classes[0] == "AssertionError" else "exception " + classes[0]
        fault = FAULTS.get(classes[0], kind + (text and ": " + text))
        if classes[0] == "TypeError" and text.endswith("returned non-string (type NoneType)"):
            fault = "no-return"
        frames = self.frames(running)
        return record("t", fault, classes, text, frames[:3] + frames[3:][-3:], is_raised)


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


class Worker:
    """Runs scripts in a process of its own."""

    def __init__(self, program: Program, request: Request, folder: Folder | None, log: Log) -> None:
        self.program = program
        self.request = request
        self.folder = folder
        self.log = log
        self.is_solution: bool = program.setup["is_solution"]
        self.reports_lines: bool = program.setup["reports_lines"]
        self.most_output: int = request.output_kb << 10
        self.printed = Printed(self)
        # The arguments that have been read, by their offsets: the plain ones, and a copy of those that can change.
        self.constants: dict[int, Any] = {}
        self.originals: dict[int, bytes] = {}
        self.ticks = 0
        self.lines_left = 0
        self.is_example = False
        self.previous = 0
        self.reached: set[int] = set()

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

    def follow_up(self, returned: Any, calls: list[tuple[int, str]]) -> Any:
        """Calls a returned function as an example does, and gives what each of those calls returns."""
        results = [returned]
        for callee, arguments in calls:
            if not callable(results[callee]):
                return results[callee]
            names = self.program.names()
            results.append(eval(f"lambda __callee__: __callee__{arguments}", names)(results[callee]))
        return results[1] if len(calls) == 1 else tuple(results[1:])

    def with_input(self, lines: list[Any], call: Callable[[], Any]) -> Any:
        before = sys.stdin, input
        typed = Typed(self, lines)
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
            self.lines_left += LINES_PER_DRAW
            given = copy()
            parts = [call(*given), *(given if with_arguments else [])]
            tracer = sys.gettrace()
            sys.settrace(None)
            drawn = b"".join([self.program.encode(part) for part in parts])
            sys.settrace(tracer)
            size += 0 if drawn in counts else len(drawn)
            counts[drawn] = counts.get(drawn, 0) + 1
            self.printed.take()
            holds_several = with_arguments or type(parts[0]) not in PLAIN
            if number >= DRAWS and (size > ENOUGH_DRAWN or arguments and holds_several):
                break
        if not with_arguments:
            # This call shows whether it leaves its arguments alone.
            call(*arguments)
            self.printed.take()
        draws = [head("l", len(parts) + 1) + head("i", count) + drawn for drawn, count in counts.items()]
        return Encoded(listed("D", draws))

    def argument(self, offset: int) -> Any:
        request = self.request
        request.at, request.is_data = offset, True
        value = request.value()
        if request.is_data and type(value) in PLAIN:
            self.constants[offset] = value
        elif request.is_data and type(value) in MUTABLE:
            self.originals[offset] = marshal.dumps(value)
        return value

    def step(self, call: list[int]) -> bool:
        """Makes one call and logs it. Says whether the script can go on."""
        probe, slots, flags, *offsets = call
        program, objects, known = self.program, self.request.objects, self.constants
        self.ticks = program.items = 0
        arguments = []
        can_go_on = not flags & CREATES
        try:
            arguments = [known[offset] if offset in known else self.argument(offset) for offset in offsets]
            if self.is_solution:
                self.is_example = bool(flags & IS_EXAMPLE)
                self.lines_left, self.previous = program.setup["most_lines"][self.is_example], 0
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
            else:
                said = program.encode(value)
                if has_one_row_many_times(value) and not any(type(it) in MUTABLE for it in arguments):
                    said += b"T"
        except BaseException as error:
            said = program.describe(error)
            can_go_on = can_go_on and not isinstance(error, (TooLong, TooLarge))
        if self.printed.parts:
            said += encoded_text(self.printed.take(), "p")
        for place, argument in enumerate(arguments):
            if offsets[place] in self.originals and argument != marshal.loads(self.originals[offsets[place]]):
                program.items = 0
                try:
                    said += head("a", place) + program.encode(argument)
                except TooLarge:
                    self.stop("output")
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
        self.log.write(said + b";", IN_SCRIPT)
        return can_go_on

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
        if not self.is_solution and "random" in sys.modules and "random" in self.program.setup["imports"]:
            sys.modules["random"].seed(0)
        if self.program.packages:
            self.program.packages.close_figures()
        if self.folder and self.folder.is_changed:
            self.folder.restore()

    def script(self, start: int) -> None:
        self.log.write(b"", IN_SCRIPT)
        self.reset()
        self.request.objects = {}
        words, at = self.request.words, start + 1
        for _ in range(words[start]):
            end = at + 3 + (words[at + 2] >> 16 & 0xFF)
            if not self.step(words[at:end].tolist()):
                break
            at = end
        self.log.write(b".", BETWEEN_SCRIPTS)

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
        SCOPE.update(follow_up=self.follow_up, with_input=self.with_input, draw=self.draw)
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


def supervise(program: Program, request: Request, folder: Folder | None, channel: int) -> tuple[bytes, float]:
    """Gives a worker's log, and the CPU time that it took."""
    log = Log()
    # A worker's collector would otherwise touch, and so copy, every page of this process.
    gc.freeze()
    ended, alive = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            os.close(channel)
            Worker(program, request, folder, log).run()
        finally:
            os._exit(0)
    os.close(alive)
    length, has_stalled = -1, False
    while not has_stalled and not select.select([ended], [], [], request.wall_ms / 1000)[0]:
        has_stalled, length = length == log.state[0], log.state[0]
    os.close(ended)
    os.kill(child, signal.SIGKILL)
    _, status, used = os.wait4(child, 0)
    if log.state[1] in (IMPORTING, IN_SCRIPT):
        log.stop(record("F", "wall" if has_stalled else "exit" if status & 0x7F in (0, signal.SIGKILL) else "aborted"))
    return log.content[: log.state[0]], used.ru_utime + used.ru_stime


def main() -> None:
    channel = os.dup(0)
    nothing = os.open(os.devnull, os.O_RDWR)
    for standard in (0, 1, 2):
        os.dup2(nothing, standard)
    # The folder is the calls' own.
    os.unlink(sys.argv[0])
    __import__("time")
    # Releases differ in how many digits they will convert.
    if hasattr(sys, "set_int_max_str_digits"):
        sys.set_int_max_str_digits(0)
    vars(builtins).update(exit=sys.exit, quit=sys.exit)
    requests = open(channel, "rb", closefd=False)
    replies = open(channel, "wb", closefd=False)
    compiled = b""
    folder = None
    while size := requests.read(8):
        request = Request(requests.read(int.from_bytes(size, sys.byteorder)))
        if request.watches_files and not folder:
            folder = Folder()
        log, seconds = b"", 0.0
        try:
            if request.setup != compiled:
                program, compiled = Program(request.value()), request.setup
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            name, text = type(error).__name__, str(getattr(error, "msg", error))
            place = [getattr(error, "filename", "") or "", getattr(error, "lineno", 1) or 1]
            log = b"S" + record("t", f"exception {name}", [name], text, [place]) + b"."
        if request.starts and not log:
            program.import_libraries()
            log, seconds = supervise(program, request, folder, channel)
        replies.write(FRAME.pack(LOG_FRAME, len(log)) + log + FRAME.pack(END_FRAME, int(seconds * 1e6)))
        replies.flush()


main()
