"""Dates and timestamps. The session's time zone is UTC."""

import datetime
from functools import partial

import pandas as pd
import pyarrow as pa

from skspark.exceptions import InputError
from skspark.sql import datatypes as dt
from skspark.sql.callbacks import in_python
from skspark.sql.casts import WHOLE_EPOCH_SECONDS, cast
from skspark.sql.datetime_parsing import time_zone
from skspark.sql.functions import date_patterns
from skspark.sql.functions.intervals import MICROSECONDS, field_of
from skspark.sql.functions.registry import call, coerce, define, function
from skspark.sql.guards import fail_on_null, if_no_nulls, null_unless_finite, sql_error
from skspark.sql.values import Value, fill, fill_as, let, literal

_USUAL_PATTERN = "yyyy-MM-dd HH:mm:ss"
_LENIENT = "try_to_timestamp gives null"
_NOW = "make_timestamp(epoch_us(now()))"
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTHS = {"month": 1, "quarter": 3, "year": 12}
_UNIT_SPELLINGS = {"yyyy": "year", "yy": "year", "mon": "month", "mm": "month", "dd": "day"}

define("year", "date", dt.INT, "year({0})")
define("quarter", "date", dt.INT, "quarter({0})")
define("month", "date", dt.INT, "month({0})")
define("day dayofmonth", "date", dt.INT, "day({0})")
define("dayofyear", "date", dt.INT, "dayofyear({0})")
define("dayofweek", "date", dt.INT, "dayofweek({0}) + 1")
define("weekday", "date", dt.INT, "isodow({0}) - 1")
define("weekofyear", "date", dt.INT, "week({0})")
define("unix_date", "date", dt.INT, "{0} - DATE '1970-01-01'")
for _name in ("hour", "minute", "second"):
    define(_name, "timestamp", dt.INT, f"{_name}({{0}})")

define("dayname", "date", dt.STRING, "strftime({0}, '%a')")
define("monthname", "date", dt.STRING, "strftime({0}, '%b')")
define("last_day", "date", dt.DATE, "last_day({0})")
define("datediff date_diff", "date date", dt.INT, "{0} - {1}")
define("date_add dateadd", "date int", dt.DATE, "{0} + {1}", display="date_add({args})")
define("date_sub", "date int", dt.DATE, "{0} - {1}")
define("add_months", "date int", dt.DATE, "{0} + to_months({1})")
define("date_from_unix_date", "int", dt.DATE, "DATE '1970-01-01' + {0}")
define("current_date curdate", "", dt.DATE, _NOW, display="current_date()")
define("current_timestamp now", "", dt.TIMESTAMP, _NOW)
define("unix_micros", "timestamp", dt.BIGINT, "epoch_us({0})")
define("unix_millis", "timestamp", dt.BIGINT, "epoch_us(date_trunc('millisecond', {0})) // 1000")
define("unix_seconds", "timestamp", dt.BIGINT, WHOLE_EPOCH_SECONDS)
define("timestamp_micros", "integer", dt.TIMESTAMP, "make_timestamp(CAST({0} AS BIGINT))")
define("timestamp_millis", "integer", dt.TIMESTAMP, "make_timestamp(CAST({0} AS BIGINT) * 1000)")


@function("timestamp_seconds", "number")
def _timestamp_seconds(seconds: Value) -> Value:
    floating = dt.is_floating(seconds.type)
    return cast(null_unless_finite(seconds) if floating else seconds, dt.TIMESTAMP)


@function("make_date", "int int int")
def _make_date(*parts: Value) -> Value:
    date = date_patterns.date_from_parts("{0}", "{1}", "{2}")
    given = fill(dt.STRING, "[{0}, {1}, {2}]", *parts)
    invalid = sql_error("make_date got a day that does not exist: ", given)
    return fill(dt.DATE, if_no_nulls(3, f"coalesce({date}, {{3}})"), *parts, invalid)


@function("make_timestamp", "int int int int int number")
def _make_timestamp(*parts: Value) -> Value:
    *day, hour, minute, second = parts
    micros = "CAST({3} * 1000000 AS BIGINT) + 60000000 * CAST(60 * {1} + {2} AS BIGINT)"
    template = (
        "CASE WHEN {1} BETWEEN 0 AND 23 AND {2} BETWEEN 0 AND 59 AND {3} BETWEEN 0 AND 60 "
        f"THEN {{0}} + to_microseconds({micros}) ELSE {{4}} END"
    )
    invalid = sql_error("make_timestamp got a time of day that does not exist")
    values = _make_date(*day), hour, minute, cast(second, dt.decimal(16, 6)), invalid
    return fill(dt.TIMESTAMP, if_no_nulls(4, template), *values)


@function("months_between", "timestamp timestamp boolean!", defaults=[True])
def _months_between(end: Value, start: Value, rounded: Value) -> Value:
    def seconds_into_month(place: str) -> str:
        return f"date_diff('second', date_trunc('month', {place}), date_trunc('second', {place}))"

    month_ends = "day({0}) = day(last_day({0})) AND day({1}) = day(last_day({1}))"
    fraction = f"({seconds_into_month('{0}')} - {seconds_into_month('{1}')}) / {31 * 86_400}"
    months = (
        "12 * (year({0}) - year({1})) + month({0}) - month({1}) + "
        f"CASE WHEN day({{0}}) = day({{1}}) OR {month_ends} THEN 0 ELSE {fraction} END"
    )
    template = f"floor(({months}) * 1e8 + 0.5e0) / 1e8" if rounded.constant else months
    return fill_as(dt.DOUBLE, template, end, start)


@function("next_day", "date string!")
def _next_day(date: Value, weekday: Value) -> Value:
    for number, name in enumerate(_WEEKDAYS, 1):
        if weekday.constant.lower() in (name[:2], name[:3], name):
            template = f"{{0}} + CAST(({number} + 6 - isodow({{0}})) % 7 + 1 AS INTEGER)"
            return fill(dt.DATE, template, date)
    raise InputError(f"next_day needs a day of the week, not {weekday.constant!r}")


def _truncate(unit: Value, moment: Value) -> Value:
    name = _UNIT_SPELLINGS.get(unit.constant.lower(), unit.constant.lower())
    fixed_units = ("week",) if moment.type == dt.DATE else MICROSECONDS
    if name not in _MONTHS and name not in fixed_units:
        return literal(None, moment.type)
    return fill_as(moment.type, f"date_trunc('{name}', {{0}})", moment)


function("trunc", "date string!")(lambda date, unit: _truncate(unit, date))
function("date_trunc", "string! timestamp")(_truncate)

_FIELDS = {
    "year y years yr yrs": "year",
    "quarter qtr": "quarter",
    "month mon mons months": "month",
    "week w weeks": "weekofyear",
    "day d days": "day",
    "dayofweek dow": "dayofweek",
    "doy": "dayofyear",
    "hour h hours hr hrs": "hour",
    "minute m min mins minutes": "minute",
}


@function("date_part", "string! any")
@function("extract datepart", "string! any", display="{name}({0} FROM {1})")
def _extract(field: Value, source: Value) -> Value:
    name = field.constant.lower()
    if source.type in (dt.DAYS, dt.DURATION):
        return field_of(source, name)
    moment = coerce(source, "timestamp", "extract")
    if name in ("second", "s", "sec", "seconds", "secs"):
        return fill_as(dt.decimal(8, 6), "microsecond({0}) * 0.000001", moment)
    if name in ("dayofweek_iso", "dow_iso", "yearofweek"):
        return fill_as(dt.INT, "isoyear({0})" if name == "yearofweek" else "isodow({0})", moment)
    for spellings, getter in _FIELDS.items():
        if name in spellings.split():
            return call(getter, source)
    raise InputError(f"the date field {field.constant!r} is not supported")


def _unit(unit: Value, caller: str) -> str:
    name = unit.constant.lower()
    if name not in MICROSECONDS and name not in _MONTHS:
        raise InputError(f"{caller} does not support the unit {unit.constant}")
    return name


@function("timestampadd", "string! bigint timestamp")
@function("date_add dateadd", "string! bigint timestamp", display="timestampadd({args})")
def _timestampadd(unit: Value, count: Value, moment: Value) -> Value:
    name = _unit(unit, "timestampadd")
    if name in _MONTHS:
        step = f"to_months(CAST({{0}} * {_MONTHS[name]} AS INTEGER))"
    else:
        step = f"to_microseconds({{0}} * {MICROSECONDS[name]})"
    return fill(dt.TIMESTAMP, f"{{1}} + {step}", count, moment)


@function("timestampdiff", "string! timestamp timestamp")
@function("datediff date_diff", "string! timestamp timestamp", display="timestampdiff({args})")
def _timestampdiff(unit: Value, start: Value, end: Value) -> Value:
    name = _unit(unit, "timestampdiff")
    elapsed = "(epoch_us({1}) - epoch_us({0}))"
    if name in MICROSECONDS:
        return fill(dt.BIGINT, f"{elapsed} // {MICROSECONDS[name]}", start, end)
    # Spark counts whole days first, and a month once the same day of the month is reached again.
    days = f"CAST({elapsed} // {MICROSECONDS['day']} AS INTEGER)"
    last = fill(dt.DATE, f"CAST({{0}} AS DATE) + {days}", start, end)
    months = "12 * (year({1}) - year({0})) + month({1}) - month({0})"
    template = f"(32 * ({months}) + day({{1}}) - day({{0}})) // {32 * _MONTHS[name]}"
    return fill_as(dt.BIGINT, template, start, last)


@function("date_format", "timestamp string!")
def _date_format(moment: Value, pattern: Value) -> Value:
    return let(moment, partial(date_patterns.write, pattern=pattern.constant))


@function("from_unixtime", "bigint string!", defaults=[_USUAL_PATTERN])
def _from_unixtime(seconds: Value, pattern: Value) -> Value:
    return _date_format(cast(seconds, dt.TIMESTAMP), pattern)


def _parse(kind: dt.Type, strict: bool, value: Value, pattern: Value | None = None) -> Value:
    if pattern is None:
        return cast(value, kind, strict=strict)
    if value.type in (dt.DATE, dt.TIMESTAMP):
        return cast(value, kind)
    text = coerce(value, "string", "a date pattern")
    read = partial(date_patterns.read, pattern=pattern.constant)
    message = f"cannot read {text.label} as {pattern.constant!r} ({_LENIENT}); the value is "
    return cast(fail_on_null(read, text, message) if strict else read(text), kind)


for _parameters in ("any", "any string!"):
    function("to_date", _parameters)(partial(_parse, dt.DATE, True))
    function("try_to_date", _parameters)(partial(_parse, dt.DATE, False))
    function("to_timestamp", _parameters)(partial(_parse, dt.TIMESTAMP, True))
    function("try_to_timestamp", _parameters)(partial(_parse, dt.TIMESTAMP, False))


@function("unix_timestamp to_unix_timestamp", "any string!", defaults=[_USUAL_PATTERN])
def _unix_timestamp(value: Value, pattern: Value) -> Value:
    return fill(dt.BIGINT, "epoch_us({0}) // 1000000", _parse(dt.TIMESTAMP, True, value, pattern))


def _change_zone(moments: pa.Array, name: str, to_utc: bool) -> pa.Array:
    zone, index = time_zone(name), pd.DatetimeIndex(moments.to_numpy(zero_copy_only=False))
    try:
        if not to_utc:
            return pa.array(index.tz_localize(datetime.UTC).tz_convert(zone).tz_localize(None))
        result = index.tz_localize(zone, ambiguous="NaT", nonexistent="NaT").tz_convert(None)
    except NotImplementedError, OverflowError, ValueError:  # each pandas has its own
        raise InputError(f"the time zone {name} is supported for the years 1 to 9999") from None
    shifted = result.to_numpy(copy=True)
    # Around a change of clocks, Java takes the earlier offset, as Python's datetime does.
    for row in (result.isna() & index.notna()).nonzero()[0]:
        shifted[row] = index[row] - zone.utcoffset(index[row].to_pydatetime())
    return pa.array(shifted)


def _in_zone(to_utc: bool, moment: Value, zone: Value) -> Value:
    time_zone(zone.constant)
    return in_python(dt.TIMESTAMP, _change_zone, [moment], zone, literal(to_utc))


function("from_utc_timestamp", "timestamp string!")(partial(_in_zone, False))
function("to_utc_timestamp", "timestamp string!")(partial(_in_zone, True))
