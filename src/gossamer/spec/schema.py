"""The JSON Schema of a spec as gossamer writes it. The reader accepts more: dialects and human spellings."""

from typing import Any

import msgspec

from gossamer.spec.model import CrawlSpec


def json_schema() -> dict[str, Any]:
    _, parts = msgspec.json.schema_components([CrawlSpec], ref_template="#/$defs/{name}")
    root = parts.pop("CrawlSpec")
    for field in root["properties"].values():
        field.pop("default", None)
    root["properties"]["$schema"] = {"type": "string"}
    root["properties"]["offlineAnalysiConfig"] = {"$ref": "#/$defs/OfflineAnalysisConfig", "deprecated": True}
    root["anyOf"] = [_has("htmlCrawlSpec", "seedURLs"), _has("apiCrawlSpec", "keywords")]
    parts["EntityPreference"]["anyOf"] = [{"required": ["entityURI"]}, {"required": ["entityName"]}]
    parts["SourceTag"]["minProperties"] = 1
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", "$id": "urn:gossamer:schema:spec"}
    plain: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(schema | root | {"$defs": parts}))
    return plain


def _has(part: str, key: str) -> dict[str, Any]:
    return {"required": [part], "properties": {part: {"required": [key], "properties": {key: {"minItems": 1}}}}}
