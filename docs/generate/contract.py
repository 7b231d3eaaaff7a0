"""The feed's JSON Schemas and AsyncAPI document, from the types that make its messages."""

from typing import Any

from pydantic.json_schema import models_json_schema

from docs.generate.markdown import table
from zotak_pi.feed.messages import Event, ReplayRequest, Status
from zotak_pi.feed.payloads import PAYLOADS
from zotak_pi.feed.topics import TABLE_ID, Topic

DRAFT = "http://json-schema.org/draft-07/schema#"
"""The dialect that AsyncAPI 3 builds on."""
CHANNELS = {Topic.EVENTS: "event", Topic.STATUS: "status", Topic.REPLAY: "replay"}


def schemas() -> dict[str, dict[str, Any]]:
    models = [(each, "validation") for each in (Event, *PAYLOADS.values())]
    _, found = models_json_schema(models, ref_template="#/definitions/{model}")  # type: ignore[arg-type]
    definitions = found["$defs"]
    data_by_type = [
        {
            "if": {"properties": {"type": {"const": name}}},
            "then": {"properties": {"data": {"$ref": f"#/definitions/{payload.__name__}"}}},
        }
        for name, payload in PAYLOADS.items()
    ]
    event = definitions.pop("Event") | {"allOf": data_by_type, "definitions": definitions}
    plain = {
        "event": event,
        "status": Status.model_json_schema(),
        "replay": ReplayRequest.model_json_schema(),
    }
    return {name: {"$schema": DRAFT} | schema for name, schema in plain.items()}


def asyncapi() -> dict[str, Any]:
    channels, operations = {}, {}
    for topic, message in CHANNELS.items():
        kind = {"contentType": "application/cloudevents+json"} if topic is Topic.EVENTS else {}
        channels[topic.value] = {
            "address": topic.of("{table}"),
            "parameters": {"table": {"description": f"The table's id, matching `{TABLE_ID}`."}},
            "messages": {message: {"payload": {"$ref": f"./{message}.schema.json"}} | kind},
        }
        operations[topic.value] = {
            "action": "receive" if topic is Topic.REPLAY else "send",
            "channel": {"$ref": f"#/channels/{topic}"},
            "bindings": {"mqtt": {"qos": 1, "retain": topic is Topic.STATUS}},
        }
    return {
        "asyncapi": "3.0.0",
        "info": {
            "title": "A Zotak Poker table",
            "version": "1",
            "description": "See integrator.md.",
        },
        "defaultContentType": "application/json",
        "channels": channels,
        "operations": operations,
    }


def event_table() -> str:
    rows = (
        (f"`{name}`", payload.__doc__, ", ".join(f"`{field}`" for field in payload.model_fields))
        for name, payload in PAYLOADS.items()
    )
    return table(("Type", "Meaning", "`data`"), rows)
