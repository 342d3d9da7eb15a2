"""The [csv] table of baton.toml: accounts and managers, from files that another system exports."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import structlog
from pydantic import TypeAdapter, ValidationError

from baton.errors import SetupError
from baton.model import Options
from handover.model.accounts import AccountOptions
from handover.model.names import OnePerson, folded
from tools.text_files import read_text

log = structlog.get_logger()
_PERSON: TypeAdapter[str] = TypeAdapter(OnePerson)
_ACCOUNT_COLUMNS = ("id", *AccountOptions.model_fields)
_SYNONYMS = {"channel": "channels", "domain": "domains", "account": "name", "e_mail": "email"}


class CsvFiles(Options):
    accounts: Path | None = None
    managers: Path | None = None


def read_accounts(file: Path) -> dict[str, AccountOptions]:
    accounts: dict[str, AccountOptions] = {}
    for where, row in _rows(file, _ACCOUNT_COLUMNS, needed=["name"]):
        id = row.pop("id", None) or re.sub(r"\W+", "_", row.get("name", "").lower()).strip("_")
        if not id or id in accounts:
            cause = f"{id} is there twice. Make one row of them" if id else "Give it a name"
            raise SetupError(f"{where}: {cause}.")
        given: dict[str, Any] = row | {
            name: re.findall(r"[^\s,;|]+", row.get(name, "")) for name in ("channels", "domains")
        }
        try:
            accounts[id] = AccountOptions.model_validate(given)
        except ValidationError as error:
            raise _wrong(where, error) from None
    return accounts


def read_managers(file: Path) -> dict[str, str]:
    """Someone with no manager may have an empty cell."""
    managers: dict[str, str] = {}
    for where, row in _rows(file, ("email", "manager"), needed=["email", "manager"]):
        if "manager" not in row:
            continue
        try:
            person, manager = map(_PERSON.validate_python, (row.get("email", ""), row["manager"]))
        except ValidationError as error:
            raise _wrong(where, error) from None
        if managers.setdefault(folded(person), manager) != manager:
            raise SetupError(f"{where}: {person} has two managers. Keep one.")
    return managers


def _rows(
    file: Path, columns: Collection[str], needed: list[str]
) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row's place in words, and its cells that are filled in."""
    text = re.sub(r"\A\s*(?:sep=.\n)?", "", unicodedata.normalize("NFKC", read_text(file)))
    delimiter = max(",;\t", key=text.partition("\n")[0].count)
    rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        names = (re.sub(r"\W+", "_", cell.strip().lower()) for cell in next(rows, []))
        header = [_SYNONYMS.get(name, name) for name in names]
        _check_header(file, header, columns, needed)
        for row in rows:
            where, cells = f"{file}, line {rows.line_num}", [cell.strip() for cell in row]
            filled = {name: cell for name, cell in zip(header, cells, strict=False) if cell}
            if "" in filled or any(cells[len(header) :]):
                raise SetupError(f"{where} has a cell under no heading. Quote any list of values.")
            if filled := {name: cell for name, cell in filled.items() if name in columns}:
                yield where, filled
    except csv.Error as error:
        raise SetupError(f"{file}, line {rows.line_num}: {error}. Save it again as CSV.") from None


def _check_header(
    file: Path, header: list[str], columns: Collection[str], needed: list[str]
) -> None:
    known = f"Its first line names the columns: {', '.join(columns)}."
    absent = [name for name in columns if name not in header]
    for name in filter(None, header):
        if name in columns and header.count(name) > 1:
            raise SetupError(f'{file} has the column "{name}" twice. {known}')
        if name not in columns and get_close_matches(name, absent, cutoff=0.7):
            raise SetupError(f'{file} has the column "{name}", which Baton does not know. {known}')
    if missing := [name for name in needed if name not in header]:
        raise SetupError(f'{file} has no column "{missing[0]}". {known}')
    if unread := [name[:40] for name in header if name and name not in columns]:
        log.warning("some columns are not read", file=str(file), columns=unread)


def _wrong(where: str, error: ValidationError) -> SetupError:
    fault = error.errors()[0]
    cause = fault["msg"].removeprefix("Value error, ")
    return SetupError(": ".join([where, *map(str, fault["loc"][:1]), f"{cause}."]))
