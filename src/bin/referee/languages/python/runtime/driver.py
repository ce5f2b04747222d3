"""Calls Python functions for the grader. It is told what to call, and never what to expect.

The first process only compiles. For each request it forks a worker, which runs the code and logs each call to shared
memory, so that the log outlives a crash.

Every import in these files is paid for by every submission, so there are few.
"""

from __future__ import annotations

import _signal as signal  # type: ignore[import-not-found]  # `signal` imports `enum`, which is slow.
import builtins
import gc
import os
import select
import sys

from program import Program
from state import Folder
from wire import END_FRAME, FRAME, IMPORTING, IN_SCRIPT, LOG_FRAME, Log, Request, record
from worker import Worker


def run_worker(program: Program, request: Request, folder: Folder | None, channel: int) -> tuple[bytes, float]:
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
            log, seconds = run_worker(program, request, folder, channel)
        replies.write(FRAME.pack(LOG_FRAME, len(log)) + log + FRAME.pack(END_FRAME, int(seconds * 1e6)))
        replies.flush()
