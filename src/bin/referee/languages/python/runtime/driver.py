"""Calls Python functions for the grader. It is told what to call, and never what to expect.

The first process only compiles. For each request it forks a worker, which runs the code and writes a line for each
call into shared memory, so that the lines outlive a crash. session.rs is the other end.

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
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType, FrameType, ModuleType
    from typing import Any, NoReturn

LOG_BYTES = 32 << 20
TICK_SECONDS = 0.01
DEEPEST_VALUE = 40
# A module that takes longer than this to run is copied for each script by a fork, and not run again.
SLOW_LOAD_SECONDS = 0.004
PLAIN = {int, bool, float, str, type(None)}
MUTABLE = {list, dict, set, bytearray}
FUNCTION_FLAG = 1
# The package that stands for the submission's folder, so that a relative import has one to start from.
TOP = "__submission__"
RAISE = compile("raise", "", "exec").co_code[-2]
Module = type(sys)
Function = type(lambda: None)
# Their objects hold nothing that a script could change.
CONSTANT_LIBRARIES = {"typing", "types", "re", "__future__", "fractions", "decimal", "datetime", "_collections"}


# The graded modules as they are now, which is where every operation looks for them.
MODULES: list[ModuleType] = []
OPERATIONS: dict[str, Callable[..., Any]] = {}


def operation(text: str) -> Callable[..., Any]:
    if text not in OPERATIONS:
        OPERATIONS[text] = eval(text, {"modules": MODULES})
    return OPERATIONS[text]


def slashes(path: str) -> list[int]:
    return [at for at in reversed(range(len(path))) if path[at] == "/"]


def has_one_row_many_times(value: Any) -> bool:
    """As `[[0] * 3] * 3` has, which equals a right board until a cell is set."""
    return type(value) is list and len(value) > 1 and type(value[0]) is list and value[0] is value[1]


class Lost(BaseException):
    """Raised by what stands in the place of a function that does not compile."""


class TooLong(BaseException):
    """Ends a call of the solution that has run too many lines."""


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
    """The files that the calls may read and write. Each is given the time 0, so that any write to it shows."""

    def __init__(self) -> None:
        self.given = self.take_written(-1)
        self.is_changed = False

    def take_written(self, most_bytes: int) -> dict[str, bytes]:
        written = {}
        for entry in os.scandir():
            if entry.is_file(follow_symlinks=False) and entry.stat().st_mtime_ns:
                with open(entry.name, "rb") as file:
                    written[entry.name] = file.read(most_bytes)
                os.utime(entry.name, ns=(0, 0))
                self.is_changed = True
        return written

    def restore(self) -> None:
        """Leaves nothing of one script for the next."""
        for entry in os.scandir():
            if not entry.is_dir(follow_symlinks=False):
                os.unlink(entry.name)
        for name, content in self.given.items():
            with open(name, "wb") as file:
                file.write(content)
            os.utime(name, ns=(0, 0))
        self.is_changed = False


class Program:
    """The compiled modules, and the calls that may be made on them."""

    def __init__(self, request: dict[str, Any], folder: Folder | None) -> None:
        self.request = request
        self.folder = folder
        self.files: list[str] = list(request["sources"])
        self.codes: dict[str, CodeType] = {}
        for file, source in request["sources"].items():
            self.codes[file] = compile(source, file, "exec", dont_inherit=True)
        folders: dict[str, str] = request["folders"]
        # Each file by the path at which it was handed in, and by the assignment's name for it.
        self.places = {file: file for file in self.files} | {folder + file: file for file, folder in folders.items()}
        # The folders in which an import is looked for, those nearest to a graded file first.
        above = [path[: at + 1] for path in [*folders.values(), *self.files] for at in slashes(path)]
        self.roots = [*dict.fromkeys([*folders.values(), "", *above])]
        self.own_names: set[str] = set()
        self.imported: dict[str, ModuleType] = {}
        self.modules = MODULES
        self.usable: dict[str, Any] = {}
        self.operations = [operation(text) for text in request["operations"]]
        self.shown = {name: [self.operations[at] for at in places] for name, places in request["shown"].items()}
        for name in request["imports"]:
            if name in sys.stdlib_module_names and self.locate(name) is None:
                try:
                    __import__(name)
                except Exception:  # The worker meets it again, with its line.
                    continue

    def locate(self, name: str) -> tuple[str, str] | None:
        """The path that a module's name stands for, and its file. A package need not have a file."""
        parts = name.split(".")
        is_relative = parts[0] == TOP
        is_library = parts[0] in sys.stdlib_module_names
        for root in (
            [""] if is_relative else self.roots[: len(self.request["folders"]) + 1] if is_library else self.roots
        ):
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
            folder = self.request["folders"].get(file, "") + file[: file.rfind("/") + 1]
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
        for name in self.request["graded"]:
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
            exec(self.request["prelude"], self.usable)
        return self.usable

    def encode(self, value: Any, depth: int = 0) -> str:
        """The value in the form that wire.rs reads."""
        if type(value) in PLAIN:
            return ascii(value)
        if depth == DEEPEST_VALUE:
            return "code['...']"
        if hasattr(value, "_name_") and hasattr(type(value), "__members__"):
            return f"code[{type(value).__name__ + '.' + str(value._name_)!a}]"
        for kind, tag in ((list, ""), (tuple, "tuple"), (set, "set"), (frozenset, "set")):
            if isinstance(value, kind):
                items = [ascii(it) if type(it) in PLAIN else self.encode(it, depth + 1) for it in value]
                return f"{tag}[{','.join(items)}]"
        if isinstance(value, dict):
            return f"dict[{','.join([self.encode(list(pair), depth + 1) for pair in value.items()])}]"
        for plain in (int, float, str):
            if isinstance(value, plain):
                return ascii(plain(value))
        if type(value).__module__ == "numpy" and getattr(value, "shape", None) == ():
            return self.encode(value.item(), depth + 1)
        if type(value).__module__ in ("fractions", "decimal") and hasattr(value, "as_integer_ratio"):
            if value != value or abs(value) > sys.float_info.max:
                return ascii(float(value))
            return "number[{!a},'{}/{}',{!a}]".format(repr(value), *value.as_integer_ratio(), float(value))
        name = type(value).__name__
        if type(value).__module__ in self.own_names:
            seen = [self.encode(look(value), depth + 1) for look in self.shown.get(name, ())]
            return f"object[{','.join([ascii(name), *seen])}]"
        text = repr(value)
        return f"code[{'<' + name + '>' if ' at 0x' in text else text!a}]"

    def describe(self, error: BaseException) -> str:
        """The exception's classes, its text, and the frames of the program's own files."""
        frames = []
        is_raised = False
        trace = error.__traceback__
        while trace:
            code = trace.tb_frame.f_code
            is_raised = code.co_filename in self.files and code.co_code[trace.tb_lasti] == RAISE
            if code.co_filename in self.files:
                frames.append([code.co_filename, trace.tb_lineno or 0, bool(code.co_flags & FUNCTION_FLAG)])
            trace = trace.tb_next
        try:
            text = str(error)[:300]
        except Exception:
            text = ""
        is_raised = is_raised and not text.startswith("exceptions must derive from")
        return ascii([[kind.__name__ for kind in type(error).__mro__], text, frames[:3] + frames[3:][-3:], is_raised])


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

    def __init__(self, program: Program, log: mmap.mmap, options: dict[str, Any]) -> None:
        self.program = program
        self.log = log
        self.options = options
        self.is_seeded: bool = options["is_seeded"] and "random" in program.request["imports"]
        self.most_output: int = options["output_bytes"]
        self.printed = Printed(self)
        self.constants: dict[str, Any] = {}
        self.ticks = 0
        self.lines_left = 0
        self.previous = 0
        self.reached: set[int] = set()

    def stop(self, cause: str, frame: FrameType | None = None) -> NoReturn:
        """Ends the process, because the program could catch an exception and go on."""
        frames = []
        while frame:
            code = frame.f_code
            if code.co_filename in self.program.files:
                frames.append([code.co_filename, frame.f_lineno or 0, bool(code.co_flags & FUNCTION_FLAG)])
            frame = frame.f_back
        self.log.write(f"S{[[cause], '', frames[::-1][:6], False]!a}\n".encode())
        os._exit(0)

    def tick(self, number: int, frame: FrameType | None) -> None:
        self.ticks += 1
        if self.ticks * TICK_SECONDS > self.options["cpu_seconds"]:
            sys.setrecursionlimit(sys.getrecursionlimit() + 50)
            self.stop("cpu", frame)

    def enter(self, frame: FrameType, event: str, argument: object) -> Any:
        return self.trace if frame.f_code.co_filename in self.program.files else None

    def trace(self, frame: FrameType, event: str, argument: object) -> Any:
        self.lines_left -= 1
        if not self.lines_left:
            raise TooLong
        if event == "line" and self.options["reports_lines"]:
            line = frame.f_lineno & 0x3FFF
            self.reached.add(self.program.files.index(frame.f_code.co_filename) << 28 | self.previous << 14 | line)
            self.previous = line
        return self.trace

    def decided(self, number: int, value: Any) -> Any:
        """Notes which way a marked decision of the solution went."""
        self.reached.add((2 * number + bool(value)) << 14)
        return value

    def argument(self, text: str, objects: dict[str, Any]) -> Any:
        """One of the script's objects, an expression, marshalled data or a literal."""
        if text[0] == "@":
            return objects[text[1:]]
        if text[0] == "!":
            return eval(text[1:], self.program.names())
        value = marshal.loads(bytes.fromhex(text[1:])) if text[0] == "#" else eval(text)
        if type(value) in PLAIN:
            self.constants[text] = value
        return value

    def step(self, line: str, objects: dict[str, Any]) -> bool:
        """Makes one call and logs it. Says whether the script can go on."""
        number, result, most_lines, *texts = line.split("\t")
        self.ticks = 0
        arguments = []
        known = self.constants
        can_go_on = True
        try:
            arguments = [known[text] if text in known else self.argument(text, objects) for text in texts]
            if most_lines:
                self.lines_left, self.previous = int(most_lines), 0
                sys.settrace(self.enter)
            try:
                value = self.program.operations[int(number)](*arguments)
            finally:
                if most_lines:
                    sys.settrace(None)
                    # The solution may have caught it.
                    if not self.lines_left:
                        raise TooLong
            if result and type(value).__module__ in self.program.own_names:
                objects[result] = value
                said = "D"
            else:
                said = "R" + self.program.encode(value)
                if has_one_row_many_times(value) and not any(type(it) in MUTABLE for it in arguments):
                    said += "\tT"
                can_go_on = not result
        except BaseException as error:
            said = "E" + self.program.describe(error)
            can_go_on = not result and not isinstance(error, TooLong)
        if self.printed.parts:
            said += "\tP" + ascii(self.printed.take())
        for place, argument in enumerate(arguments):
            if (
                type(argument) in MUTABLE
                and texts[place][0] != "!"
                and argument != self.argument(texts[place], objects)
            ):
                said += f"\tA[{place},{self.program.encode(argument)}]"
        if self.program.folder:
            for name, content in self.program.folder.take_written(self.most_output).items():
                # The csv module ends its lines as Windows does.
                text = content.decode(errors="replace").replace("\r\n", "\n")
                said += f"\tF{[name, text]!a}"
        if self.reached:
            said += f"\tL{sorted(self.reached)}"
            self.reached.clear()
        if len(said) > 2 * self.most_output:
            self.stop("output")
        self.log.write(said.encode() + b"\n")
        return can_go_on

    def load(self) -> bool:
        self.ticks = 0
        try:
            self.program.start_afresh()
        except BaseException as error:
            self.log.write(f"E{self.program.describe(error)}\n".encode())
            return False
        self.printed.take()
        return True

    def script(self, script: str) -> None:
        sys.stdout = self.printed
        if self.is_seeded and "random" in sys.modules:
            sys.modules["random"].seed(0)
        if self.program.folder and self.program.folder.is_changed:
            self.program.folder.restore()
        objects: dict[str, Any] = {}
        for line in filter(None, script.split("\n")):
            if not self.step(line, objects):
                break
        self.log.write(b".\n")

    def run(self, scripts: list[str]) -> None:
        most = self.options["memory_bytes"] + LOG_BYTES
        resource.setrlimit(resource.RLIMIT_AS, (most, most))
        signal.signal(signal.SIGPROF, self.tick)
        signal.setitimer(signal.ITIMER_PROF, TICK_SECONDS, TICK_SECONDS)
        sys.meta_path.insert(0, self.program)
        if self.options["reports_lines"]:
            vars(sys.modules["builtins"])["__decided__"] = self.decided
        if self.is_seeded and "random" in sys.modules:
            sys.modules["random"].seed(0)
        sys.stdout = self.printed
        # An earlier worker may have been ended in the middle of a script.
        if self.program.folder:
            self.program.folder.restore()
        if not self.load():
            return
        self.log.write(b".\n")
        state = State(self.program)
        clock = sys.modules["time"].process_time
        slow_loads = 0
        for script in scripts:
            # The time between calls is no call's, and adds up in a process that only forks.
            self.ticks = 0
            # The grader asks again for the scripts that get no answer.
            if self.log.tell() > LOG_BYTES // 2:
                self.log.write(b"full\n")
                return
            # One slow load may be the garbage collector's doing.
            if slow_loads > 1:
                if not self.in_a_copy(script):
                    return
                continue
            self.script(script)
            if not state.is_unchanged():
                started = clock()
                if not self.load():
                    return
                slow_loads = slow_loads + 1 if clock() - started > SLOW_LOAD_SECONDS else 0
                state = State(self.program) if state.is_known else state

    def in_a_copy(self, script: str) -> bool:
        """Says whether the script came to its end."""
        child = os.fork()
        if child == 0:
            signal.setitimer(signal.ITIMER_PROF, TICK_SECONDS, TICK_SECONDS)
            self.script(script)
            os._exit(0)
        os.waitpid(child, 0)
        if self.program.folder:
            self.program.folder.is_changed = True
        start = self.log.tell()
        end = self.log.find(b"\0", start)
        self.log.seek(end)
        return (b"\n" + self.log[start:end]).endswith(b"\n.\n")


def supervise(program: Program, options: dict[str, Any], scripts: list[str], channel: int) -> bytes:
    """Gives a worker's log, after a line that says how it ended and how much time it took."""
    log = mmap.mmap(-1, LOG_BYTES)
    # A worker's collector would otherwise touch, and so copy, every page of this process.
    gc.freeze()
    ended, alive = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            os.close(channel)
            Worker(program, log, options).run(scripts)
        finally:
            os._exit(0)
    os.close(alive)
    length, has_stalled = -1, False
    while not has_stalled and not select.select([ended], [], [], options["wall_seconds"])[0]:
        has_stalled = length == log.find(b"\0", 0)
        length = log.find(b"\0", 0)
    os.close(ended)
    os.kill(child, signal.SIGKILL)
    _, status, used = os.wait4(child, 0)
    seconds = used.ru_utime + used.ru_stime
    return f"{[has_stalled, status & 0x7F, seconds]}\n".encode() + log[: log.find(b"\0", 0)]


def main() -> None:
    channel = os.dup(0)
    nothing = os.open(os.devnull, os.O_RDWR)
    for standard in (0, 1, 2):
        os.dup2(nothing, standard)
    __import__("time")
    # Releases differ in how many digits they will convert.
    if hasattr(sys, "set_int_max_str_digits"):
        sys.set_int_max_str_digits(0)
    vars(builtins).update(exit=sys.exit, quit=sys.exit)
    requests = open(channel, "rb", closefd=False)
    replies = open(channel, "wb", closefd=False)
    program = None
    folder = None
    while size := requests.readline():
        heading, *scripts = requests.read(int(size)).decode().split("\n\n")
        request = eval(heading)
        if "sources" not in request:
            assert program
            reply = supervise(program, request, scripts, channel)
        else:
            if request["uses_files"] and not folder:
                folder = Folder()
            try:
                program, reply = Program(request, folder), b"None"
            except SyntaxError as error:
                reply = ascii(
                    [error.filename or "", error.lineno or 1, f"{type(error).__name__}: {error.msg}"]
                ).encode()
            except (ValueError, RecursionError, MemoryError) as error:
                reply = ascii(["", 1, f"{type(error).__name__}: {error}"]).encode()
        replies.write(b"%d\n%b" % (len(reply), reply))
        replies.flush()


main()
