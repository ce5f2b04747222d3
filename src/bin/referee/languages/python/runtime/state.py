"""What one script may leave behind for the next: the variables of the modules, and files."""

from __future__ import annotations

import marshal
import os
import sys

from program import Module, Program
from wire import PLAIN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# A file of this size is read again only if the system says that it has changed.
LARGE_FILE = 1 << 16
Function = type(lambda: None)
# Their objects hold nothing that a script could change.
CONSTANT_LIBRARIES = {"typing", "types", "re", "__future__", "fractions", "decimal", "datetime", "_collections"}


class State:
    """What the modules hold once they are imported. As long as that is unchanged, they need not be imported again."""

    def __init__(self, program: Program) -> None:
        self.program = program
        # What is watched, and a copy of each as it was.
        self.watched: list[Any] = []
        self.copies: list[Any] = []
        self.seen: set[int] = set()
        self.is_known = all(self.watch_names(vars(module)) for module in program.imported.values())
        self.module_count = len(sys.modules)

    def keep(self, value: Any, copy: Any) -> None:
        self.watched.append(value)
        self.copies.append(copy)

    def watch_names(self, names: Any) -> bool:
        self.keep(names, dict(names))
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
            return self.watch_names(vars(value)) and all(map(self.watch, [*parts, *(value.__closure__ or ())]))
        if kind.__name__ == "cell":
            # Cells are equal if what they hold is. One that holds nothing yet equals a new one.
            contents = [value.cell_contents] if value != kind() else []
            self.keep(value, kind(*contents))
            return all(map(self.watch, contents))
        if kind.__name__ == "method" and value.__module__ == "random":
            # As `from random import choice` gives. No import would start it afresh.
            return value.__self__ is sys.modules["random"].seed.__self__
        if kind in (staticmethod, classmethod, property):
            return all(self.watch(getattr(value, part, None)) for part in ("__func__", "fget", "fset"))
        if (
            kind.__module__ in CONSTANT_LIBRARIES
            or hasattr(kind, "__members__")
            or kind.__name__.endswith("_descriptor")
        ):
            return True
        try:
            self.keep(value, marshal.loads(marshal.dumps(value)))
        except ValueError:
            return kind.__name__ == "_abc_data"
        return True

    def is_unchanged(self) -> bool:
        try:
            return self.is_known and len(sys.modules) == self.module_count and self.watched == self.copies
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
