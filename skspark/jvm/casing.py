"""Java's ``String.toLowerCase``."""

from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from skspark.jvm.strings import from_utf8_buffers, utf8_buffers

_TURKIC = [("I\u0307", "i"), ("İ", "i"), ("I", "ı")]
# Lithuanian keeps the dot of an i or j that takes an accent above it.
_LITHUANIAN = [
    (r"([IJĮ])([\x{300}-\x{314}])", "\\1\u0307\\2"),
    ("Ì", "i\u0307\u0300"),
    ("Í", "i\u0307\u0301"),
    ("Ĩ", "i\u0307\u0303"),
]
_LANGUAGE_RULES = {"tr": _TURKIC, "az": _TURKIC, "lt": _LITHUANIAN}


def lower_case(texts: pa.LargeStringArray, language: str = "en") -> pa.LargeStringArray:
    """Each text in lower case, by the rules of a language; nulls stay.

    >>> lower_case(pa.array(["ΟΔΟΣ", "İZMİR"], pa.large_string()), "tr").to_pylist()
    ['οδος', 'izmir']
    """
    for pattern, replacement in _LANGUAGE_RULES.get(language, ()):
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    offsets, data = utf8_buffers(texts)
    if not texts.null_count and data.max(initial=0) < 0x80:
        # Arrow's ascii_lower corrupts an array whose first offset is not 0.
        return from_utf8_buffers(offsets, np.frombuffer(data.tobytes().lower(), np.uint8))
    # Arrow maps one character to one, whatever its neighbours. That is wrong for these two only.
    special = pc.match_substring_regex(texts, "[İΣ]").fill_null(False)
    if special.true_count:
        rewritten = [
            _words().sub(_mark_final_sigma, text) if "Σ" in text else text
            for text in pc.replace_substring(texts.filter(special), "İ", "i\u0307").to_pylist()
        ]
        texts = pc.replace_with_mask(texts, special, pa.array(rewritten, texts.type))
    return pc.utf8_lower(texts)


def _mark_final_sigma(found: Any) -> str:
    """A capital sigma is final if it is the last of several cased letters in its word."""
    before, sigma, after = found[0].rpartition("Σ")
    if sigma and _has_case(before) and not _has_case(after):
        return f"{before}ς{after}"
    return found[0]


def _has_case(text: str) -> bool:
    return text.lower() != text.upper()


@cache
def _words() -> Any:
    """Words as Java finds them: hyphens, quotes and full stops between letters do not end one."""
    import regex

    marks = r"[\p{Mn}\p{Me}\p{Cf}]*+"
    letters = rf"(?:[[\p{{L}}\p{{Mc}}]--[\u3005\u3041-\u30fe\u4e00-\u9fa5]]{marks})++"
    digits = rf"(?:\p{{N}}{marks})++"
    word = rf"""{letters}(?:[\p{{Pd}}\p{{Pc}}\u2027"'.]\p{{Cf}}*+{letters})*+"""
    number = rf"""{digits}(?:["',.\u066b]\p{{Cf}}*+{digits})*+"""
    return regex.compile(f"(?:{word}|{number})++", regex.V1)
