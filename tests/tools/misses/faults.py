"""The small faults that can be planted in a kernel's source. All of them are simulated."""

import re
from collections.abc import Iterator
from typing import NamedTuple


class Fault(NamedTuple):
    """`text` in place of the source from `start` to `end`."""

    kind: str
    start: int
    end: int
    text: str

    def planted_in(self, source: str) -> str:
        return source[: self.start] + self.text + source[self.end :]

    def described_in(self, source: str) -> str:
        line = source.count("\n", 0, self.start) + 1
        return f"line {line}: `{source[self.start : self.end]}` to `{self.text}`"


OPERATORS = {
    "+": "-",
    "-": "+",
    "*": "+",
    "/": "*",
    "+=": "-=",
    "-=": "+=",
    "*=": "+=",
    "<": "<=",
    ">": ">=",
    "<=": "<",
    ">=": ">",
    "==": "!=",
    "&&": "||",
    "&": "|",
    "^": "|",
    "^=": "|=",
    ">>": "<<",
    "<<": ">>",
}

# Those whose limit is well below 64 ULPs.
BUILT_INS = "sin|cos|exp|log|sqrt|rsqrt|cbrt|tanh|erfc|pow|atan2|hypot|normalize|length"

# Comments and directives hold no code. A fault in what ends a loop tends to be a hang, which is
# plain to see and slow to prove.
LEFT_ALONE = re.compile(
    r"//.*|/\*(?s:.*?)\*/|^\s*#(?!define.*\\$).*|\bwhile \(.*|(?<=;)[^;\n]*(?=\)( \{)?$)",
    re.MULTILINE,
)


def closing(code: str, opening: int) -> int:
    """Give the position after the bracket that closes the one at `opening`."""
    depth = 0
    for at in range(opening, len(code)):
        depth += (code[at] in "([") - (code[at] in ")]")
        if depth == 0:
            return at + 1
    raise ValueError(f"the bracket at {opening} is never closed")


def operators(code: str) -> Iterator[Fault]:
    for found in re.finditer(r"(?<=\S )[-+*/<>=&^]{1,2}(?= )", code):
        if found[0] in OPERATORS:
            yield Fault("operator", *found.span(), OPERATORS[found[0]])


def indices(code: str) -> Iterator[Fault]:
    """Move a subscript to its neighbour, which is inside any array of even length."""
    for found in re.finditer(r"(?<=[\w\]])\[", code):
        end = closing(code, found.start())
        index = code[found.end() : end - 1]
        if not re.fullmatch(r"[A-Z_\d +*]*", index):  # or it may be a declaration
            yield Fault("index", found.start(), end, f"[({index}) ^ 1]")


def constants(code: str) -> Iterator[Fault]:
    for found in re.finditer(r"(?<![\w.])(\d+\.\d*(?:e-?\d+)?)(f?)(?![\w.])", code):
        value = float(found[1])
        yield Fault("constant", *found.span(), f"{value * 1.0001 or 1e-4:.9e}{found[2]}")


def built_ins(code: str) -> Iterator[Fault]:
    for found in re.finditer(rf"\b({BUILT_INS})\(", code):
        end = closing(code, found.end() - 1)
        yield Fault("built-in", found.start(), end, f"nudged({code[found.start() : end]}, 64, 0)")


def appends(code: str) -> Iterator[Fault]:
    """Lose one appended item, or store another in its place, with the count left right."""
    if not re.search(r"atomic_(inc|add)\(&?(count|next\[)", code):
        return
    for found in re.finditer(r"\bout\[([^;]*)\] = ([^;]*);", code):
        for at in (3, 40, 77):
            start = f"{{ int at_ = {found[1]}; "
            dropped = f"if (at_ != {at}) out[at_] = {found[2]}; }}"
            doubled = (
                f"if (at_ != {at + 1}) out[at_] = {found[2]}; "
                f"if (at_ == {at}) out[at_ + 1] = out[at_]; }}"
            )
            yield Fault("dropped item", *found.span(), start + dropped)
            yield Fault("doubled item", *found.span(), start + doubled)


def all_faults(source: str, kernel: str) -> list[Fault]:
    """Give the faults of one kernel, and of the functions before it."""
    code = LEFT_ALONE.sub(lambda found: " " * len(found[0]), source)
    others = re.compile(rf"^(__)?kernel void (?!{kernel}\()(?s:.*?)^\}}", re.MULTILINE)
    code = others.sub(lambda found: " " * len(found[0]), code)
    finders = (operators, indices, constants, built_ins, appends)
    return [fault for finder in finders for fault in finder(code)]
