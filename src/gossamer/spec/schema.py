"""The JSON Schema of a spec as gossamer writes it. The reader accepts more: dialects and human spellings."""

from typing import Any

import msgspec

from gossamer.spec.model import CrawlSpec


def components(types: list[type], ref_template: str) -> dict[str, Any]:
    _, parts = msgspec.json.schema_components(types, ref_template=ref_template)
    for key in ("crawlStartDate", "crawlEndDate") if "CrawlSpec" in parts else ():
        parts["CrawlSpec"]["properties"][key]["anyOf"].insert(1, {"type": "string", "format": "date-time"})
    return msgspec.json.decode(msgspec.json.encode(parts), type=dict[str, Any])  # the defaults as plain data


def json_schema() -> dict[str, Any]:
    parts = components([CrawlSpec], "#/$defs/{name}")
    root = parts.pop("CrawlSpec")
    for field in root["properties"].values():
        field.pop("default", None)
    root["properties"]["$schema"] = {"type": "string"}
    root["properties"]["offlineAnalysiConfig"] = {"$ref": "#/$defs/OfflineAnalysisConfig", "deprecated": True}
    root["anyOf"] = [_has("htmlCrawlSpec", "seedURLs"), _has("apiCrawlSpec", "keywords")]
    parts["EntityPreference"]["anyOf"] = [{"required": ["entityURI"]}, {"required": ["entityName"]}]
    parts["SourceTag"]["minProperties"] = 1
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", "$id": "urn:gossamer:schema:spec"}
    return {**schema, **root, "$defs": parts}


def _has(part: str, key: str) -> dict[str, Any]:
    return {"required": [part], "properties": {part: {"required": [key], "properties": {key: {"minItems": 1}}}}}
