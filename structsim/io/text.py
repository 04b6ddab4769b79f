"""A file's text."""

import codecs
import gzip
import zlib
from pathlib import Path

from bs4.dammit import UnicodeDammit


def read_text(path: Path) -> str:
    """The decoded, unzipped content, with "\\n" ending each line."""
    raw = path.read_bytes()
    if raw.startswith(b"\x1f\x8b"):
        try:
            raw = gzip.decompress(raw)
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise ValueError(
                f"{path.name} is cut short or damaged ({error}): fetch it again"
            ) from None
    if not raw.removeprefix(codecs.BOM_UTF8):
        return ""  # or UnicodeDammit would log a complaint
    # A byte-order mark decides, and then this order. Statistical guessers misread valid UTF-8.
    text = UnicodeDammit(raw, user_encodings=["utf-8", "windows-1252", "latin-1"]).unicode_markup
    if text is None or "\0" in text:
        raise ValueError(f"{path.name} is not a text file: save it as UTF-8 text")
    # Files that were joined end to end keep their byte-order marks.
    return text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")
