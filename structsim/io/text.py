"""A file's text."""

import gzip
import zlib
from pathlib import Path

import charset_normalizer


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
    encodings = ["utf_8", "utf_16", "cp1252"]
    best = charset_normalizer.from_bytes(raw, cp_isolation=encodings, threshold=1.0).best()
    if best is None or "\0" in (text := str(best)):
        raise ValueError(f"{path.name} is not a text file: save it as UTF-8 text")
    return text.replace("\r\n", "\n").replace("\r", "\n")
