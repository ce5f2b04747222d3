"""Goes into a copy of the solution, as a decorator that prints the first few calls of a function which return."""


def _overheard(function, name="", heard=None):  # type: ignore[no-untyped-def]  # The solution need not import `Any`.
    heard = set() if heard is None else heard

    def call(*arguments: object, **keywords: object) -> object:
        written = [*map(repr, arguments), *(f"{keyword}={value!r}" for keyword, value in keywords.items())]
        text = f"{name or function.__name__}({', '.join(written)})"
        result = function(*arguments, **keywords)
        if type(result) is type(call):
            # Only a call of what it returns shows anything.
            return _overheard(result, text, heard)  # type: ignore[no-untyped-call]
        if text not in heard and len(heard) < 8 and len(text) < 400:
            heard.add(text)
            print(f"\0{text}")
        return result

    return call
