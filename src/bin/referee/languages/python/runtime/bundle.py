"""Prints one compiled file that holds the driver. It is given the name and source of each module, the main one last."""

import importlib.util
import marshal
import sys

# The modules are forgotten before the main one runs, since a student's may have the same names.
START = """
import marshal, sys
*parts, (_, driver) = marshal.loads({!r})
for name, code in parts:
    sys.modules[name] = type(sys)(name)
    exec(code, vars(sys.modules[name]))
exec(driver)
for name, _ in parts:
    del sys.modules[name]
main()
"""

codes = [(name, compile(source, name, "exec")) for name, source in zip(sys.argv[1::2], sys.argv[2::2])]
start = compile(START.format(marshal.dumps(codes)), "start", "exec")
print(list(importlib.util.MAGIC_NUMBER + bytes(12) + marshal.dumps(start)))
