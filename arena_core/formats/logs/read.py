"""Files of any kind of log, zipped or not, into one Log."""

import re
from collections.abc import Iterable, Iterator, Mapping
from io import BytesIO
from pathlib import PurePosixPath
from zipfile import ZipFile

from arena_core.domain.limits import MAX_LOG_BYTES
from arena_core.errors import InvalidInput
from arena_core.formats.logs.columns import MissingColumns, check_mapping
from arena_core.formats.logs.json_log import read_json_log
from arena_core.formats.logs.messages import Log
from arena_core.formats.logs.tables import read_delimited, read_sheets
from arena_core.formats.logs.whatsapp import form_of, read_whatsapp
from arena_core.formats.scenarios.columns import listed
from arena_core.formats.text import decode, is_office_file, plain_lines
from arena_core.i18n import _, number

LOG_ENDINGS = (".txt", ".zip", ".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".ndjson")
MAX_FILES = 20_000

File = tuple[str, bytes]  # with its name

_ZIP = b"PK\x03\x04"
_JSON_START = re.compile(r'\s*+(\{\s*+"|\[\s*+[{\[\]])')
_MOST_NESTING = 2  # a zip of the zips that iPhones make


def read_logs(files: Iterable[File], mapping: Mapping[str, str] | None = None) -> Log:
    """`mapping` gives columns, by name, a key of LOG_FIELDS. Raises only InvalidInput."""
    mapping = mapping or {}
    check_mapping(mapping)
    log, room = Log(), _Room()
    others = []
    for given, content in files:
        try:
            for name, data in _unzipped(given, content, room):
                log.files.append(given := name)
                if not _read(name, data, mapping, log):
                    others.append(name)
        except InvalidInput as error:
            error.args = (f"{given}: {error}",)
            raise
    if others:
        message = _(
            "{files}: not a WhatsApp export, a table with a message a row, or JSON messages.",
            files=", ".join(others[:5]) + ", …" * (len(others) > 5),
        )
        if not log.conversations:
            raise InvalidInput(message)
        log.note(_("Left out: {cause}", cause=message))
    if unknown := next((name for name in mapping if name not in log.columns), None):
        problem = _("is not a column. Columns found: {found}", found=listed(log.columns))
        raise InvalidInput.at({unknown: problem})
    if not log.conversations:
        raise InvalidInput(_("No message was found."))
    return log


def _read(name: str, data: bytes, mapping: Mapping[str, str], log: Log) -> bool:
    """False for prose, such as a README that lies among the logs."""
    if is_office_file(data):
        read_sheets(data, mapping, log)
    elif _JSON_START.match(text := plain_lines(decode(data, MAX_LOG_BYTES))):
        read_json_log(text, mapping, log)
    elif form := form_of(text):
        read_whatsapp(text, form, log)
    else:
        try:
            read_delimited(text, mapping, log)
        except MissingColumns as error:
            is_plain = name.lower().endswith(".txt") and "text" in error.missing
            if is_plain or len(error.columns) == 1:
                return False
            raise
    return True


class _Room:
    """What one import may still unpack."""

    def __init__(self) -> None:
        self.bytes, self.files = MAX_LOG_BYTES, MAX_FILES

    def check(self, size: int) -> None:
        if size > self.bytes or not self.files:
            raise InvalidInput(
                _(
                    "Unzipped, the logs are over the limit of {mb} MB or {files} files. Export a"
                    " shorter period, without media.",
                    mb=MAX_LOG_BYTES >> 20,
                    files=number(MAX_FILES),
                )
            )

    def take(self, size: int) -> None:
        self.check(size)
        self.bytes, self.files = self.bytes - size, self.files - 1


def _unzipped(name: str, data: bytes, room: _Room, depth: int = 0) -> Iterator[File]:
    room.take(len(data))
    if not data.startswith(_ZIP) or depth == _MOST_NESTING:
        yield name, data
        return
    try:
        with ZipFile(BytesIO(data)) as archive:
            if "[Content_Types].xml" in archive.namelist():
                yield name, data  # a workbook
                return
            for inner in _logs_in(archive.namelist()):
                part = archive.getinfo(inner)
                room.check(part.file_size)
                with archive.open(part) as stream:
                    content = stream.read(part.file_size)  # no more, whatever it really holds
                yield from _unzipped(f"{name}/{inner}", content, room, depth + 1)
    except InvalidInput:
        raise
    except Exception:  # zipfile and each of its codecs fail in ways of their own
        raise InvalidInput(_("The zip is damaged or has a password.")) from None


def _logs_in(names: list[str]) -> list[str]:
    """Beside an iPhone's _chat.txt, or in Android's own zip, the rest are attachments."""
    paths = {name: PurePosixPath(name.lower()) for name in names}
    logs = [n for n, path in paths.items() if path.suffix in LOG_ENDINGS and path.name[0] != "."]
    texts = [name for name in logs if paths[name].suffix == ".txt"]
    chats = [n for n in texts if paths[n].name == "_chat.txt" or "whatsapp" in paths[n].name]
    return chats if len(chats) == len(texts) > 0 or "_chat.txt" in chats else logs
