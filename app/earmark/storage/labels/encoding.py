"""From a label file's bytes to text."""

from earmark.storage.labels.text import Malformed

# Unicode, and what Windows saves otherwise. Each further choice makes short files likelier to be misread.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32"),
    *(f"cp{page}" for page in range(1250, 1258)),
    *("cp932", "gb18030", "big5hkscs", "cp949"),
)
_NO_TEXT = "it holds control characters or is in an unknown encoding; save it as plain text in UTF-8"


def encoding_of(data: bytes) -> str:
    """Unicode is certain. Any other encoding is a guess, which is the surer the more text there is."""
    import chardet

    found = chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, no_match_encoding=None
    )
    if not found["encoding"]:
        raise Malformed(_NO_TEXT)
    return found["encoding"]


def decode(data: bytes, encoding: str) -> str:
    """With plain newlines."""
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        raise Malformed(_NO_TEXT, data.count(b"\n", 0, error.start) + 1) from error
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
