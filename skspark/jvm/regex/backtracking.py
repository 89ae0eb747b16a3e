"""Java's ``Matcher`` for any pattern: one text at a time, under a time limit."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from time import process_time
from typing import Any

from skspark.exceptions import LimitError
from skspark.jvm.regex.parser import Syntax
from skspark.jvm.regex.scanner import refusal
from skspark.jvm.regex.translate import SUPPLEMENTARY, Form, compile_pattern, from_units, to_units
from skspark.jvm.regex.tree import Anchor, Group, length_range, walk

# Each text earns an allowance of processor time. Matching is stopped once it is this far over.
GRACE_SECONDS = 3.0
_SECONDS_PER_TEXT = 1e-3
_SECONDS_PER_CHARACTER = 2e-5


@dataclass(slots=True)
class Search:
    """A pattern applied to one text."""

    compiled: Any
    text: str
    in_units: bool
    can_be_empty: bool
    deadline: float

    def contains(self) -> bool:
        return self._find(0) is not None

    def extract(self, group: int) -> str:
        found = self._find(0)
        return (found and found[group]) or ""

    def find_all(self, group: int) -> list[str]:
        if self.can_be_empty or group or self.compiled.groups:
            return [found[group] or "" for found in self._all_matches()]
        return self.compiled.findall(self.text, timeout=self._time_left())

    def split(self, limit: int) -> list[str]:
        pieces: list[str] = []
        position = 0
        for found in self._all_matches():
            if len(pieces) + 1 == limit:
                break
            start, end = found.span()
            if end:  # an empty match at the very start cuts nothing off
                pieces.append(self.text[position:start])
                position = end
        pieces.append(self.text[position:])
        while limit == 0 and position and pieces and not pieces[-1]:
            pieces.pop()
        return pieces

    def replace(self, parts: list[str | int]) -> str:
        if self.in_units:
            parts = [to_units(part) if isinstance(part, str) else part for part in parts]
        pieces = []
        position = 0
        for found in self._all_matches():
            pieces.append(self.text[position : found.start()])
            pieces += [part if isinstance(part, str) else found[part] or "" for part in parts]
            position = found.end()
        return "".join(pieces) + self.text[position:]

    def _all_matches(self) -> Iterator[Any]:
        if self.can_be_empty:
            return self._stepping_matches()
        return self.compiled.finditer(self.text, timeout=self._time_left())

    def _stepping_matches(self) -> Iterator[Any]:
        # After an empty match Java moves on, where Python would look for a longer one there.
        position = 0
        while position <= len(self.text) and (found := self._find(position)):
            yield found
            position = found.end() + (found.start() == found.end())

    def _find(self, position: int) -> Any:
        return self.compiled.search(self.text, position, timeout=self._time_left())

    def _time_left(self) -> float:
        seconds = self.deadline - process_time()
        if seconds <= 0:
            raise TimeoutError
        return seconds


class Matcher:
    """A pattern, compiled on first use for each form of text that it meets."""

    def __init__(self, syntax: Syntax) -> None:
        self._syntax = syntax
        self._compiled: dict[Form, Any] = {}
        self._can_be_empty = length_range(syntax.root)[0] == 0
        self._can_split_surrogates = self._can_be_empty or any(
            (isinstance(node, Anchor) and node.name.endswith("boundary"))
            or (isinstance(node, Group) and node.looks_around)
            for node in walk(syntax.root)
        )

    def map(self, operation: Callable[[Search], Any], texts: list[str]) -> list[Any]:
        """Apply `operation` to a search of each text."""
        results = []
        deadline = process_time() + GRACE_SECONDS
        for text in texts:
            form = self._form(text)
            if form not in self._compiled:
                self._compiled[form] = compile_pattern(self._syntax, form)
                deadline = process_time() + GRACE_SECONDS
            deadline = min(deadline, process_time() + GRACE_SECONDS)
            deadline += _SECONDS_PER_TEXT + _SECONDS_PER_CHARACTER * len(text)
            in_units = form is Form.UNITS
            subject = to_units(text) if in_units else text
            search = Search(self._compiled[form], subject, in_units, self._can_be_empty, deadline)
            try:
                result = operation(search)
            except TimeoutError, MemoryError:
                raise refusal(
                    self._syntax.pattern,
                    f"it backtracks too much on the text {text[:40]!r}; remove nested or "
                    "overlapping repeats, or make them possessive, as in a++",
                    LimitError,
                ) from None
            results.append(_result_from_units(result) if in_units else result)
        return results

    def _form(self, text: str) -> Form:
        if text.isascii():
            return Form.ASCII
        in_units = self._can_split_surrogates and SUPPLEMENTARY.search(text)
        return Form.UNITS if in_units else Form.CODE_POINTS


def _result_from_units(result: bool | str | list[str]) -> bool | str | list[str]:
    if isinstance(result, list):
        return [from_units(piece) for piece in result]
    return from_units(result) if isinstance(result, str) else result
