"""Everything that an operator draws in a camera's picture: the map, and what the lot adds to it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from vision.errors import BadInput
from vision.geometry import Points
from vision.maps import SpaceMap, map_document, parse_map
from vision.values import (
    parse_list,
    parse_name,
    parse_number,
    parse_object,
    parse_point,
    parse_points,
    parse_polygon,
    shown,
)

FEATURES = {"entrances": "Entrance", "access_points": "Access point", "aisles": "Aisle"}
MOST_FEATURES = 500
MOST_MATCHES = 50

Document = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Drawing:
    space_map: SpaceMap
    space_ids: dict[str, int]
    """By label, the lot's spaces that outlines claim to be."""
    features: dict[str, list[Document]]
    placement: Document | None

    def document(self) -> Document:
        """Without the claims, and without the keys that hold nothing."""
        extras = {**self.features, "placement": self.placement}
        return map_document(self.space_map) | {key: value for key, value in extras.items() if value}

    def editable(self) -> Document:
        """With the claims, and with every key, so that what is empty is meant to be."""
        document = {"privacy_masks": [], **self.document(), **self.features}
        for space in document["spaces"]:
            if space["id"] in self.space_ids:
                space["space"] = self.space_ids[space["id"]]
        return document | {"placement": self.placement}


def parse_drawing(document: object) -> Drawing:
    space_map, given = parse_map(document), parse_object(document, "A map")
    claims = {
        outline.id: _row_id(space["space"], f'"space" of space "{outline.id}"')
        for outline, space in zip(space_map.spaces, given["spaces"], strict=True)
        if space.get("space") is not None
    }
    features = {
        key: [
            _feature(key, value, f"{title} {number}")
            for number, value in enumerate(parse_list(given.get(key, []), key, MOST_FEATURES), 1)
        ]
        for key, title in FEATURES.items()
    }
    placement = _placement(given["placement"]) if "placement" in given else None
    return Drawing(space_map, claims, features, placement)


def resized(drawing: Drawing, size: tuple[int, int]) -> Drawing:
    factors = np.divide(size, drawing.space_map.image_size)
    return moved(drawing, lambda points: points * factors, size)


def moved(drawing: Drawing, move: Callable[[Points], Points], size: tuple[int, int]) -> Drawing:
    """The same things in another picture. Spaces that fall outside it are left out."""

    def listed(points: list) -> list:
        return move(np.array(points, np.float64)).round(2).tolist()

    def feature(old: Document) -> Document:
        new = old | {k: listed(old[k]) for k in ("point", "points", "measuring_zone") if k in old}
        if "inward" in old:
            ahead = listed(np.add(old["point"], old["inward"]).tolist())
            new["inward"] = np.subtract(ahead, new["point"]).round(2).tolist()
        return new

    space_map, placement = drawing.space_map.moved(move, size), drawing.placement
    inside = (o for o in space_map.spaces if ((o.points > 0) & (o.points < size)).all(1).any())
    space_map = replace(space_map, spaces=tuple(inside))
    if placement:
        matches = [match | {"pixel": listed(match["pixel"])} for match in placement["matches"]]
        placement = placement | {"matches": matches}
    features = {key: list(map(feature, items)) for key, items in drawing.features.items()}
    return Drawing(space_map, drawing.space_ids, features, placement)


def _row_id(value: object, what: str) -> int:
    return int(parse_number(value, what, 1, 2**53))


def _feature(key: str, value: object, what: str) -> Document:
    given = parse_object(value, what)
    found: Document = {"name": parse_name(given.get("name", ""), f"The name of {what}", 100)}
    if "id" in given:
        found["id"] = _row_id(given["id"], f"The id of {what}")
    if key == "aisles":
        one_way = given.get("one_way", False)
        if one_way not in (True, False):
            raise BadInput(f"one_way of {what} must be true or false, not {shown(one_way)}.")
        points = parse_points(given.get("points"), what, least=2)
        if np.ptp(points, axis=0).max() < 1:
            raise BadInput(f"{what} has no length.")
        return found | {"points": points.round(2).tolist(), "one_way": bool(one_way)}
    found["point"] = parse_point(given.get("point"), what).round(2).tolist()
    if key == "entrances" and "measuring_zone" in given:
        zone = parse_polygon(given["measuring_zone"], f"The measuring zone of {what}")
        found["measuring_zone"] = zone.round(2).tolist()
    if key == "entrances" and "inward" in given:
        found["inward"] = parse_point(given["inward"], f"inward of {what}").round(2).tolist()
        if not any(found["inward"]):
            raise BadInput(f"inward of {what} points nowhere.")
    return found


def _placement(value: object) -> Document:
    given = parse_object(value, "The placement")
    keys = [key for key in ("camera", "revision") if key in given]
    found: Document = {key: _row_id(given[key], f"The {key} of the placement") for key in keys}
    listed = parse_list(given.get("matches"), "The list of matching points", MOST_MATCHES)
    matches = [parse_object(match, "A matching point") for match in listed]
    far = "plan" if matches and "plan" in matches[0] else "other"
    ends = [
        parse_points([match.get(end) for match in matches], "The placement", least=2).round(2)
        for end in ("pixel", far)
    ]
    if min(np.ptp(points, axis=0).max() for points in ends) < 1:
        raise BadInput("The matching points of the placement are all at one place.")
    pairs = zip(*(points.tolist() for points in ends), strict=True)
    return found | {"matches": [{"pixel": pixel, far: there} for pixel, there in pairs]}
