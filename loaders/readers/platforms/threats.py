"""MISP and STIX."""

from termweave.loaders.readers.escaped import as_plain
from termweave.loaders.readers.platforms.declaration import Platform, joined, listed
from termweave.loaders.readers.platforms.message import Message

_IN_EVENT = ("Attribute.*", "Object.*.Attribute.*", "EventReport.*")

MISP = Platform(
    name="MISP",
    marks=("type value ^info|event_id", "content ^info ^EventReport"),
    at=" ".join(
        [
            ". response.Attribute.*",
            *(f"{event}{part}" for event in ("", "Event.", "response.*.Event.") for part in _IN_EVENT),
        ]
    ),
    text="value content",
    title="name",
    id="uuid id",
    author="^Orgc.name Event.Orgc.name",
    source="^info Event.info",
    date="timestamp ^date",
    labels="^Tag.*.name",
    omit="data",  # An attached file, in Base64.
)


def _stix_text(entity: Message) -> str:
    prose = as_plain(joined("description abstract content explanation body")(entity))
    # A pattern or a value is evidence, and stays as it is written even where it looks like HTML.
    observed = joined("pattern value hashes.? command_line key path subject")(entity)
    return f"{prose}\n\n{observed}"


STIX = Platform(
    name="STIX",
    marks=("type=(?!bundle$).+ id=[a-z0-9-]+--[0-9a-fA-F-]{36}",),
    at=". objects.*",
    notices=("type=marking-definition|extension-definition",),
    text=_stix_text,
    title="name",
    id="id",
    author=lambda entity: (
        entity.look_up("^objects.*", entity.value.get("created_by_ref"), "name") or entity.get("created_by_ref")
    ),
    date="published created first_observed",
    labels="labels.* indicator_types.* malware_types.* threat_actor_types.*",
    fields={
        "external_id": listed("external_references.*.external_id"),
        "links": listed("external_references.*.url"),
        "kill_chain_phases": listed("kill_chain_phases.*.phase_name"),
    },
    omit="payload_bin",
)

PLATFORMS = (MISP, STIX)
