"""A parsed pattern, with Java's flags already applied, and functions that analyse it."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf


@dataclass(frozen=True)
class CharClass:
    """One character out of a set, which `expression` spells for the ``regex`` package."""

    expression: str
    # Whether Java expects the set to hold characters of two UTF-16 units.
    wide: bool = False


@dataclass(frozen=True)
class Anchor:
    """A position, named by a key of the tables in `translate`."""

    name: str


@dataclass(frozen=True)
class Backreference:
    group: int
    ignore_case: bool


@dataclass(frozen=True)
class Sequence:
    items: tuple[Node, ...]


@dataclass(frozen=True)
class Alternation:
    items: tuple[Node, ...]


@dataclass(frozen=True)
class Group:
    """Brackets: `opening` is what follows ``(``, and `number` is 0 unless they capture."""

    body: Node
    opening: str
    number: int = 0

    @property
    def looks_behind(self) -> bool:
        return self.opening in ("?<=", "?<!")

    @property
    def looks_around(self) -> bool:
        return self.looks_behind or self.opening in ("?=", "?!")


@dataclass(frozen=True)
class Repeat:
    """A quantifier: `mode` is empty, ``?`` (lazy) or ``+`` (possessive)."""

    body: Node
    least: int
    most: float
    mode: str

    @property
    def quantifier(self) -> str:
        return f"{{{self.least},{'' if self.most == inf else self.most}}}{self.mode}"


Node = CharClass | Anchor | Backreference | Sequence | Alternation | Group | Repeat


def children(node: Node) -> tuple[Node, ...]:
    if isinstance(node, Sequence | Alternation):
        return node.items
    return (node.body,) if isinstance(node, Group | Repeat) else ()


def walk(node: Node) -> Iterator[Node]:
    """The node and everything inside it."""
    yield node
    for child in children(node):
        yield from walk(child)


def length_range(node: Node) -> tuple[float, float]:
    """The fewest and the most characters that a match can hold."""
    match node:
        case CharClass():
            return 1, 1
        case Backreference():
            return 0, inf
        case Sequence(items):
            ranges = [length_range(item) for item in items]
            return sum(low for low, _ in ranges), sum(high for _, high in ranges)
        case Alternation(items):
            ranges = [length_range(item) for item in items]
            return min(low for low, _ in ranges), max(high for _, high in ranges)
        case Group(body) if not node.looks_around:
            return length_range(body)
        case Repeat(body, least, most):
            low, high = length_range(body)
            return low * least, high * most if high and most else 0
    return 0, 0


def unrolled_size(node: Node) -> int:
    """The number of nodes once every required repetition is written out."""
    size = 1 + sum(unrolled_size(child) for child in children(node))
    return size * max(node.least, 1) if isinstance(node, Repeat) else size


def is_atomic(node: Node) -> bool:
    """Whether the matcher never backtracks into the node once it has matched."""
    if isinstance(node, Group):
        return node.looks_around or node.opening == "?>"
    return isinstance(node, Repeat) and node.mode == "+"


def unreliable_groups(node: Node, optional: bool = False, in_atomic: bool = False) -> set[int]:
    """The groups in which Java can leave text from an attempt that it then abandoned."""
    unreliable = set()
    if isinstance(node, Group) and node.number and optional and in_atomic:
        unreliable.add(node.number)
    if isinstance(node, Repeat):
        repeats = node.most > 1
        shortest, longest = length_range(node.body)
        same_size = shortest == longest or any(isinstance(n, Backreference) for n in walk(node))
        if repeats and (shortest == 0 or (optional and same_size)):
            return {part.number for part in walk(node) if isinstance(part, Group)} - {0}
        if repeats and same_size and isinstance(node.body, Group):
            # Java steps back over equal-sized repetitions without undoing the groups inside.
            unreliable |= unreliable_groups(node.body.body, optional=True, in_atomic=True)
    if isinstance(node, Group) and node.looks_behind:
        shortest, longest = length_range(node.body)
        optional |= shortest != longest
    optional |= isinstance(node, Alternation | Repeat)
    optional |= isinstance(node, Group) and node.opening.endswith("!")
    for child in children(node):
        unreliable |= unreliable_groups(child, optional, in_atomic or is_atomic(node))
    return unreliable
