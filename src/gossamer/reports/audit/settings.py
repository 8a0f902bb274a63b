"""The audit's thresholds and ignore rules, from the [audit] table of gossamer.toml."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from gossamer.errors import UsageError
from gossamer.spec.config_file import config_path, read_table
from gossamer.spec.problems import quoted, suggestion

Amount = Annotated[int, Meta(ge=0, le=10**12)]
Texts = str | list[str]


class Ignore(Struct, frozen=True, forbid_unknown_fields=True):
    """A finding is left out if it fits every part that is given."""

    check: Texts = []  # checks, kinds or severities
    url: Texts = []
    page: Texts = []
    reason: str = ""  # for whoever reads the file


class AuditSettings(Struct, frozen=True, forbid_unknown_fields=True):
    min_title_length: Amount = 10
    max_title_length: Amount = 60
    min_description_length: Amount = 50
    max_description_length: Amount = 160
    min_words: Amount = 50
    max_depth: Amount = 5
    max_response_ms: Amount = 1000
    max_image_kb: Amount = 300
    min_certificate_days: Amount = 21
    ignore: Annotated[list[str | Ignore], Meta(max_length=1000)] = []  # a string is a rule with only `check`


Config = str | os.PathLike[str] | Mapping[str, Any] | AuditSettings


def read_settings(config: Config | None = None) -> AuditSettings:
    """From a TOML file, or a mapping like its [audit] table; by default from gossamer.toml, if there is one."""
    if isinstance(config, AuditSettings):
        return config
    known = AuditSettings.__struct_fields__
    if isinstance(config, Mapping):
        source, table = "config", dict(config)
    elif path := Path(config) if config else config_path():
        source, table = f"[audit] in {path}", read_table(path, "audit", known)
    else:
        return AuditSettings()
    for key in table:
        if key not in known:
            raise UsageError(f"{source}: {quoted(key)} is not a setting. {suggestion(str(key), known)}")
    try:
        return msgspec.convert(table, AuditSettings, strict=False)
    except msgspec.ValidationError as error:
        raise UsageError(f"{source}: {str(error).replace('$.', '')}.") from error
