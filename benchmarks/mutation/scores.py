"""The results of a sample, the verdicts on its survivors, and the score that they give."""

import tomllib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import msgspec

_VERDICTS = Path(__file__).with_name("survivors.toml")
_CAUGHT = ("killed", "false-alarm")
_APART = ("breaks-import", "breaks-generator", "times-out")
EQUIVALENT = "equivalent"


class Row(msgspec.Struct, omit_defaults=True):
    id: str
    was: str
    now: str
    fate: str
    by: str
    by_golden: bool = False

    @property
    def part(self) -> str:
        folders = self.id.partition(":")[0].split("/")[:-1]
        return "/".join(folders[:2])


def read_verdicts() -> dict[str, str]:
    """The kind of each survivor, by its id."""
    kinds = tomllib.loads(_VERDICTS.read_text())
    return {id: kind for kind, reasons in kinds.items() for id in reasons}


def read_rows(path: Path) -> dict[str, Row]:
    """A later row for a mutant replaces an earlier one."""
    rows = msgspec.json.Decoder(Row).decode_lines(path.read_bytes() if path.exists() else b"")
    return {row.id: row for row in rows}


def append(path: Path, row: Row) -> None:
    with path.open("ab") as file:
        file.write(msgspec.json.encode(row) + b"\n")


def _tally(rows: list[Row], verdicts: dict[str, str]) -> Counter[str]:
    return Counter(
        verdicts.get(row.id, "unlabelled") if row.fate == "survives" else row.fate for row in rows
    )


def _score(tally: Counter[str]) -> str:
    caught = sum(tally[fate] for fate in _CAUGHT)
    counted = tally.total() - sum(tally[fate] for fate in (*_APART, EQUIVALENT))
    return f"{caught} of {counted} ({caught / counted:.1%})" if counted else "none counted"


def summary(rows: list[Row], verdicts: dict[str, str]) -> Iterator[str]:
    tally = _tally(rows, verdicts)
    for name, count in tally.most_common():
        yield f"{count:5} {name}"
    yield f"{sum(row.by_golden for row in rows)} were first killed by a golden case"
    for part in sorted({row.part for row in rows}):
        yield f"{part}: {_score(_tally([row for row in rows if row.part == part], verdicts))}"
    yield f"caught, of those that are neither equivalent nor counted apart: {_score(tally)}"
