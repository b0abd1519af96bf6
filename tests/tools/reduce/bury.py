"""Buries a case's kernel in live code, for the reducer to dig out again.

All the added code is unsigned arithmetic on the work-item's id and one more input, so it is well
defined, and all of it reaches an output.
"""

import json
import random
import re
from pathlib import Path

STYLES = ("beside", "feeding", "structs")
ADDED_LINES = 230
SALTS = 32
PLACINGS = 5  # triggers are fragile, so the seed also decides between which statements it all goes


class Filler:
    """Seeded statements over a set of `uint` places."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.helpers = []
        self.serial = 0

    def name(self, stem):
        self.serial += 1
        return f"{stem}{self.serial}"

    def number(self):
        return f"{self.random.randrange(3, 5000)}u"

    def value(self, places, depth=2):
        pick = self.random.choice
        if depth == 0:
            return pick([*places, *places, self.number()])
        a, b = self.value(places, depth - 1), self.value(places, depth - 1)
        forms = [
            f"({a} {pick('+-*^|')} {b})",
            f"({a} + ({b} >> {self.random.randrange(1, 9)}))",
            f"rotate({a}, {b})",
            f"({a} < {b} ? {pick(places)} : {self.number()})",
            f"({a} ^ TABLE[{b} % 8u])",
            f"MIX({a}, {pick(places)})",
        ]
        if self.helpers:
            forms += [f"{pick(self.helpers)}({a}, {b})"] * 2
        return pick(forms)

    def update(self, places):
        target = self.random.choice(places)
        return f"{target} {self.random.choice('+^-')}= {self.value(places)};"

    def statement(self, places):
        kind = self.random.randrange(7)
        if kind == 0:
            i = self.name("i")
            step = f"{self.random.choice(places)} += {self.value([*places, i])};"
            return [f"for (uint {i} = 0; {i} < ROUNDS; {i}++) {{", f"    {step}", "}"]
        if kind == 1:
            test = f"if ({self.random.choice(places)} & {self.number()}) {{"
            yes, no = self.update(places), self.update(places)
            return [test, f"    {yes}", "} else {", f"    {no}", "}"]
        if kind == 2:
            lines = [f"switch ({self.random.choice(places)} % 3u) {{"]
            for label in ("case 0:", "case 1:", "default:"):
                lines += [label, f"    {self.update(places)}", "    break;"]
            return [*lines, "}"]
        return [self.update(places)]

    def function(self, head, places, count, tail=()):
        body = [line for _ in range(count) for line in self.statement(places)]
        return [head, "{", *(f"    {line}" for line in [*body, *tail]), "}", ""]

    def helper(self):
        name = self.name("stir")
        lines = self.function(f"uint {name}(uint a, uint b)", ["a", "b"], 2, ["return a ^ b;"])
        self.helpers.append(name)
        return lines


def beside(filler):
    """Statements that update a few variables."""
    places = [f"acc{i}" for i in range(5)]
    start = [f"uint {name} = salt[(gid + {i}u) % {SALTS}u];" for i, name in enumerate(places)]
    return [], start, lambda: filler.statement(places), lambda: " ^ ".join(places)


def feeding(filler):
    """A chain of declarations, each made from the one before."""
    chain = ["link"]

    def more():
        value = f"{chain[-1]} + {filler.value(chain[-4:])}"
        chain.append(filler.name("link"))
        return [f"const uint {chain[-1]} = {value};"]

    return [], [f"const uint link = salt[gid % {SALTS}u];"], more, lambda: chain[-1]


def structs(filler):
    """A struct that stages take by pointer, through macros."""
    top = [
        "typedef struct { uint seed, total; uint4 lanes; uint history[4]; } State;",
        "#define STAGE(name) name(&state)",
        "",
    ]
    fields = ["seed", "total", "lanes.y", "lanes.w", "history[1]", "history[3]"]

    def more():
        name = filler.name("stage")
        top.extend(filler.function(f"static void {name}(State *s)", [f"s->{f}" for f in fields], 3))
        return [f"STAGE({name});", *filler.statement([f"state.{f}" for f in fields])]

    start = [f"State state = {{salt[gid % {SALTS}u], 1u, (uint4)(gid), {{1u, 2u, 3u, 4u}}}};"]
    return top, start, more, lambda: " + ".join(f"state.{f}" for f in fields)


def split_kernel(source, kernel):
    """The text up to the kernel's last parameter, its outermost statements, and what follows."""
    head = re.search(rf"kernel void {kernel}\([^)]*", source)
    at = start = source.index("{", head.end()) + 1
    statements, depth = [], 0
    while depth >= 0:
        depth += (source[at] in "({") - (source[at] in ")}")
        at += 1
        goes_on = re.match(r"\s*(else|[;,])", source[at:])
        if depth == 0 and source[at - 1] in ";}" and not goes_on:
            statements.append(source[start:at].strip())
            start = at
    return source[: head.end()], statements, source[at:]


def mix_into_outputs(statement, noise):
    statement = re.sub(r"^(out\[.*\]) = (.*);$", rf"\1 = (\2) + (int)(({noise}) & 63u);", statement)
    return statement.replace("sums[item]);", f"sums[item] + (({noise}) & 7u));")


def bury_source(source, kernel, style, seed):
    filler = Filler(seed)
    top = [
        "#define MIX(a, b) (((a) << 3) + ((b) >> 2))",
        "constant uint TABLE[8] = {3, 141, 59, 26, 535, 89, 79, 323};",
        "",
    ]
    for _ in range(4):
        top += filler.helper()
    more_top, start, more, noise = {f.__name__: f for f in (beside, feeding, structs)}[style](
        filler
    )
    head, statements, rest = split_kernel(source, kernel)
    body = ["const uint gid = get_global_id(0);", *start]
    last = len(statements)
    gaps = [range(last), [0, last - 1], [0], [last], [last - 1]][seed % PLACINGS]
    for gap, statement in enumerate([*statements, None]):
        share = sum(each <= gap for each in gaps)
        while len(top + more_top + body) < ADDED_LINES * share // len(gaps):
            body += more()
        if statement:
            body.append(statement if style == "beside" else mix_into_outputs(statement, noise()))
    body.append(f"extra[gid] = {noise()};")
    head += ", global uint *extra, global const uint *salt)"
    return "\n".join([*top, *more_top, head, "{", *(f"    {line}" for line in body), "}" + rest])


def bury(case_path: Path, folder: Path, style: str, seed: int) -> Path:
    """Writes the buried case into `folder`, and returns its path."""
    case = json.loads(case_path.read_text())
    source = (case_path.parent / case["source"]).read_text()
    name = f"{case_path.stem}_{style}"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.cl").write_text(bury_source(source, case["kernel"], style, seed))
    case.pop("expect", None)
    case["source"] = f"{name}.cl"
    case["options"] = f"{case.get('options', '')} -DROUNDS=3u".strip()
    case["args"]["extra"] = {"count": case["global"][0], "fill": 0}
    case["args"]["salt"] = {"count": SALTS, "random": [0, 1 << 30]}
    path = folder / f"{name}.json"
    path.write_text(json.dumps(case, indent=2) + "\n")
    return path
