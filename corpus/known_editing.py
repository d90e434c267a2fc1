"""Changes a known-failure file, and keeps its author's comments, reasons and layout."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
import tomlkit
from msgspec.structs import replace

from llconform.cases.stored import reading, stored_text, write_whole
from llconform.corpus.known import KNOWN_FORMAT, Extent, KnownFailure, decode_known


def edit_known(
    path: Path,
    *,
    added: Sequence[KnownFailure] = (),
    removed: Collection[int] = (),
    measured: Mapping[int, Mapping[str, Extent]] | None = None,
    reasons: Mapping[str, str] | None = None,
) -> None:
    """Entries are named by their positions. `reasons` are shared ones that `added` may name."""
    with reading(path):
        exists = path.exists() or path.is_symlink()
        if exists and not (added or removed or measured):
            return
        document: Any = tomlkit.parse(stored_text(path) if exists else "")
        document["format"] = KNOWN_FORMAT
        for name, text in (reasons or {}).items():
            document.setdefault("reasons", tomlkit.table()).setdefault(name, text)
        entries = document.setdefault("failure", tomlkit.aot())
        for position, explains in (measured or {}).items():
            _set_extents(entries[position], explains)
        for position in sorted(removed, reverse=True):
            _remove(entries, position)
        for entry in added:
            entries.append(_table(entry, inline=not isinstance(entries, tomlkit.items.AoT)))
        text = tomlkit.dumps(document)
        decode_known(text)
        write_whole(path.resolve(), text.encode())  # A link to the file stays a link.


def _remove(entries: Any, position: int) -> None:
    """To TOML, the comments above an entry are the end of the one before it."""
    if isinstance(entries, tomlkit.items.AoT) and position + 1 < len(entries):
        above_next = _take_closing_comments(entries[position])
        if position:
            _take_closing_comments(entries[position - 1])
            entries[position - 1].value.body.extend(above_next)
        else:
            text = "".join(item.as_string() for _, item in above_next).lstrip("\n")
            entries[1].trivia.indent = text + entries[1].trivia.indent
    del entries[position]


def _take_closing_comments(table: Any) -> list[Any]:
    body = table.value.body
    if body and isinstance(body[-1][1], tomlkit.items.Table):
        return _take_closing_comments(body[-1][1])
    taken: list[Any] = []
    while body and body[-1][0] is None:
        taken.insert(0, body.pop())
    return taken


def _table(entry: KnownFailure, inline: bool) -> Any:
    table = tomlkit.inline_table() if inline else tomlkit.table()
    table.trivia.indent = "" if inline else "\n"
    table.update(msgspec.to_builtins(replace(entry, explains={})))
    if "'" not in entry.case and entry.case.isprintable():
        table["case"] = tomlkit.string(entry.case, literal=True)
    _set_extents(table, entry.explains)
    return table


def _set_extents(entry: Any, explains: Mapping[str, Extent]) -> None:
    if not explains:
        return
    is_inline = isinstance(entry, tomlkit.items.InlineTable)
    below = [] if is_inline else _take_closing_comments(entry)
    rows = tomlkit.inline_table() if is_inline else tomlkit.table()
    for requirement, extent in explains.items():
        row = tomlkit.inline_table()
        row.update(msgspec.to_builtins(extent))
        rows[requirement] = row
    entry.pop("explains", None)
    entry["explains"] = rows
    rows.value.body.extend(below)
