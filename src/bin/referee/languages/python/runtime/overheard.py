"""Goes into a copy of the solution, as a decorator that prints the first few calls of a function which return."""


def _overheard(function):  # type: ignore[no-untyped-def]  # The solution's module need not import `Any`.
    heard: set[str] = set()

    def call(*arguments: object, **keywords: object) -> object:
        written = [*map(repr, arguments), *(f"{name}={value!r}" for name, value in keywords.items())]
        text = f"{function.__name__}({', '.join(written)})"
        result = function(*arguments, **keywords)
        if text not in heard and len(heard) < 8 and len(text) < 400:
            heard.add(text)
            print(f"\0{text}")
        return result

    return call
