"""Dates and timestamps from text: the forms that CAST reads, and time zone names."""

import datetime
import re
import zoneinfo

from skspark.exceptions import InputError
from skspark.sql import datatypes as dt
from skspark.sql.callbacks import in_python, per_distinct
from skspark.sql.values import Value, fill, literal

_BLANKS = "".join(map(chr, [*range(33), 127]))
_DATE = r"\+?(?P<year>\d{4,6})(?:-(?P<month>\d\d?)(?:-(?P<day>\d\d?)%s)?)?"
_TIME = (
    r"(?P<hour>\d\d?)(?::(?P<minute>\d\d?)"
    r"(?::(?P<second>\d\d?)(?:\.(?P<fraction>\d*))?(?P<zone>[^\d.].*)?)?)?"
)
_DATE_TEXT = re.compile(_DATE % "(?:[ T].*)?", re.ASCII | re.DOTALL)
_TIMESTAMP_TEXT = re.compile(_DATE % f"(?:[ T]{_TIME})?", re.ASCII)
_OFFSET = re.compile(r"(?:UTC|GMT|UT)?([+-])(\d\d?)(?::(\d\d?)|(\d\d))?", re.ASCII)
_JAVA_ABBREVIATIONS = {
    "AET": "Australia/Sydney",
    "BST": "Asia/Dhaka",
    "CST": "America/Chicago",
    "EST": "Etc/GMT+5",
    "HST": "Etc/GMT+10",
    "IST": "Asia/Kolkata",
    "JST": "Asia/Tokyo",
    "MST": "Etc/GMT+7",
    "PST": "America/Los_Angeles",
}
# The forms in which DuckDB and Spark agree, and which nearly all data has.
_USUAL = r"\d{4}-\d\d-\d\d([ T]([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d{1,6})?Z?)?"


def parse_datetime(text: Value, kind: dt.Type) -> Value:
    """Text as a date or timestamp, or null. DuckDB reads the usual forms, and Python the rest."""
    usual = f"TRY_CAST({{0}} AS {dt.duckdb_name(kind)})"
    unusual = in_python(kind, _read_date if kind == dt.DATE else _read_timestamp, [text])
    template = f"CASE WHEN regexp_full_match({{0}}, {{1}}) THEN {usual} ELSE {{2}} END"
    return fill(kind, template, text, literal(_USUAL), unusual)


def time_zone(name: str) -> datetime.tzinfo:
    """A region such as ``Europe/Paris``, or an offset such as ``+02:00``."""
    if name in ("Z", "UT"):
        return datetime.UTC
    if offset := _OFFSET.fullmatch(name):
        hours, minutes = int(offset[2]), int(offset[3] or offset[4] or 0)
        if minutes < 60 and 60 * hours + minutes <= 18 * 60:
            ahead = datetime.timedelta(hours=hours, minutes=minutes)
            return datetime.timezone(ahead if offset[1] == "+" else -ahead)
    try:
        return zoneinfo.ZoneInfo(_JAVA_ABBREVIATIONS.get(name, name))
    except ValueError, OSError, zoneinfo.ZoneInfoNotFoundError:
        raise InputError(f"{name!r} is not a time zone; name a region or an offset") from None


def _date_of(match: re.Match[str]) -> datetime.date:
    return datetime.date(int(match["year"]), int(match["month"] or 1), int(match["day"] or 1))


@per_distinct
def _read_date(text: str) -> datetime.date | None:
    match = _DATE_TEXT.fullmatch(text.strip(_BLANKS))
    try:
        return _date_of(match) if match else None
    except ValueError:
        return None


@per_distinct
def _read_timestamp(text: str) -> datetime.datetime | None:
    match = _TIMESTAMP_TEXT.fullmatch(text.strip(_BLANKS))
    if not match:
        return None
    hour, minute, second = (int(match[field] or 0) for field in ("hour", "minute", "second"))
    micros = int((match["fraction"] or "")[:6].ljust(6, "0"))
    try:
        zone = time_zone(match["zone"].strip()) if match["zone"] else datetime.UTC
        time = datetime.time(hour, minute, second, micros, zone)
        moment = datetime.datetime.combine(_date_of(match), time)
        return moment.astimezone(datetime.UTC).replace(tzinfo=None)
    except ValueError, OverflowError:
        return None
