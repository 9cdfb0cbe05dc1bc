"""Markdown tables."""


def duration(nanoseconds: float) -> str:
    for unit, size in (("s", 1e9), ("ms", 1e6), ("us", 1e3)):
        if abs(nanoseconds) >= size:
            return f"{nanoseconds / size:.2f} {unit}"
    return f"{nanoseconds:.1f} ns"


def markdown(headings: list[str], rows: list[list[str]]) -> str:
    """A short row is filled with empty cells."""
    lines = [row + [""] * (len(headings) - len(row)) for row in (headings, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def show(title: str, headings: list[str], rows: list[list[str]]) -> None:
    print(f"{title}\n\n{markdown(headings, rows)}\n", flush=True)
