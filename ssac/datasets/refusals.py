"""Reads why a server refused a request, and how long it asks us to wait."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

# OpenML answers every fault with 412, and puts its own code in the body. This one means that it is overloaded.
OVERLOADED = 107
# Its JSON and XML forms are both read, whichever was asked for.
_CODE = re.compile(r'(?:"code"\s*:\s*"?|<oml:code>\s*)(\d{1,6})')
_MESSAGE = re.compile(r'"message"\s*:\s*"([^"]*)|<oml:message>([^<]*)')


def openml_error(body: bytes) -> tuple[int, str] | None:
    """OpenML's code, and the words that name it."""
    text = body.decode(errors="replace")
    if not (code := _CODE.search(text)):
        return None
    message = _MESSAGE.search(text)
    words = " ".join((message[1] or message[2] or "").split()).partition(". ")[0].rstrip(".")[:100] if message else ""
    return int(code[1]), f"OpenML's code {code[1]}{f': {words}' if words else ''}"


def retry_after(headers: Mapping[str, str]) -> float | None:
    """In seconds. A date counts from the server's own clock, since ours may be wrong."""
    value = headers.get("Retry-After", "").strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value):
        return float(value)
    if then := _date(value):
        return max(0, (then - (_date(headers.get("Date", "")) or datetime.now(UTC))).total_seconds())
    return None


def _date(text: str) -> datetime | None:
    try:
        date = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return date if date.tzinfo else date.replace(tzinfo=UTC)
