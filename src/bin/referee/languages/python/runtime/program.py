"""Imports the code that is graded, and turns what it gives into values."""

from __future__ import annotations

import sys

from wire import PLAIN, Encoded, encoded_text, listed, record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType, FrameType, ModuleType
    from typing import Any

# The limit on what one call gives. Only a student or an example may come near it.
MOST_ITEMS = 500_000
DEEPEST_VALUE = 40
CONTAINERS: dict[type, str] = {list: "l", tuple: "(", set: "<", frozenset: "<", dict: "{"}
FUNCTION_FLAG = 1
# The package that stands for the submission's folder, so that a relative import has one to start from.
TOP = "__submission__"
RAISE = compile("raise", "", "exec").co_code[-2]
Module = type(sys)
# The exceptions that stand for a fault of their own, with its name.
FAULTS = {
    "TooLong": "cpu",
    "TooLarge": "output",
    "SystemExit": "exit",
    "Lost": "unavailable",
    "MemoryError": "memory",
    "RecursionError": "memory-error stack-overflow",
}

# The graded modules as they are now, which is where every operation looks for them.
MODULES: list[ModuleType] = []
# What an operation may use. A worker adds its own helpers.
SCOPE: dict[str, Any] = {"modules": MODULES}
OPERATIONS: dict[str, Callable[..., Any]] = {}


def operation(text: str) -> Callable[..., Any]:
    if text not in OPERATIONS:
        OPERATIONS[text] = eval(text, SCOPE)
    return OPERATIONS[text]


def slashes(path: str) -> list[int]:
    return [at for at in reversed(range(len(path))) if path[at] == "/"]


class Lost(BaseException):
    """Raised by what stands in the place of a function that does not compile."""


class TooLarge(BaseException):
    """Ends the encoding of a result that has too many items."""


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
        # A longer list or table is too large, which is seen before any of it is encoded.
        self.longest = MOST_ITEMS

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

    def encode_items(self, tag: str, container: Any, depth: int) -> bytes:
        if tag == "{":
            return listed(tag, [self.encode(list(pair), depth + 1) for pair in container.items()])
        self.items += len(container)
        if len(container) > self.longest or self.items > MOST_ITEMS:
            raise TooLarge
        items = []
        for item in container:
            if plain := PLAIN.get(type(item)):
                items.append(plain(item))
            else:
                # It is about to be counted again.
                self.items -= 1
                items.append(self.encode(item, depth + 1))
        return listed(tag, items)

    def encode(self, value: Any, depth: int = 0) -> bytes:
        self.items += 1
        if self.items > MOST_ITEMS:
            raise TooLarge
        kind = type(value)
        if kind in PLAIN:
            return PLAIN[kind](value)
        if kind is Encoded:
            return bytes(value)
        if depth == DEEPEST_VALUE:
            return record("C", "...")
        if kind in CONTAINERS:
            return self.encode_items(CONTAINERS[kind], value, depth)
        if hasattr(value, "_name_") and hasattr(kind, "__members__"):
            return record("C", f"{kind.__name__}.{value._name_}")
        for base, tag in CONTAINERS.items():
            if isinstance(value, base):
                return self.encode_items(tag, value, depth)
        for plain in (int, float, str):
            if isinstance(value, plain):
                return PLAIN[plain](plain(value))
        if type(value).__module__ == "numpy" and getattr(value, "shape", None) == ():
            return self.encode(value.item(), depth + 1)
        if self.packages and self.packages.is_table(value):
            if value.size > self.longest:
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
