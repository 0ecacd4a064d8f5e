"""Ids and annotators as file names."""

import re
from hashlib import blake2b
from urllib.parse import unquote

# What would leave the folder, hide the file, or be refused by Windows.
_UNSAFE = re.compile(r'[\x00-\x1f\x7f/\\:*?"<>|%]|^[._~ ]|[. ~]$|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)).', re.I)
_LONGEST_NAME = 200


def file_name(name: str) -> str:
    """The name with unsafe characters percent-encoded, which import undoes. A very long one is cut and made unique."""
    safe = _UNSAFE.sub(lambda found: f"%{ord(found[0]):02X}", name)
    if 0 < len(safe.encode()) <= _LONGEST_NAME:
        return safe
    start = safe.encode()[: _LONGEST_NAME // 2].decode(errors="ignore")
    return f"{start}-{blake2b(name.encode(), digest_size=8).hexdigest()}"


def name_in(file: str) -> str:
    """The inverse of `file_name`. Any other percent sign stays."""
    return unquote(file) if "%" in file and file_name(unquote(file)) == file else file
