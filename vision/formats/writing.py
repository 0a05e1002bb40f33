"""A map as other tools read it."""

import json

import numpy as np

from vision.errors import BadInput
from vision.formats.earth import to_degrees
from vision.geometry import cross, quarter_turn, signed_areas, unit
from vision.ground import survey
from vision.maps import KINDS, Outline, SpaceMap, map_document
from vision.values import parse_number, shown

FORMATS = ("zenith", "ultralytics", "coco", "geojson")


def write_map(
    space_map: SpaceMap,
    format: str = "zenith",
    *,
    photo_name: str = "photo.jpg",
    likeness: str | None = None,
    latitude: float | None = None,
    longitude: float | None = None,
    heading: float = 0.0,
) -> bytes:
    """GeoJSON needs the place of the picture's middle, and the compass bearing of its top."""
    document: object
    if format == "zenith":
        document = map_document(space_map) | ({"likeness": likeness} if likeness else {})
    elif format == "ultralytics":
        document = [
            {"points": space.points.round().astype(int).tolist(), **_names(space)}
            for space in space_map.spaces
        ]
    elif format == "coco":
        document = _coco(space_map, photo_name)
    elif format == "geojson":
        if latitude is None or longitude is None:
            raise BadInput("GeoJSON needs the lot's latitude and longitude.")
        document = _geojson(
            space_map,
            parse_number(latitude, "The latitude", -89.9, 89.9),
            parse_number(longitude, "The longitude", -180, 180),
            parse_number(heading, "The heading", -360, 360),
        )
    else:
        raise BadInput(f"The format must be one of {', '.join(FORMATS)}, not {shown(format)}.")
    return json.dumps(document).encode()


def _names(space: Outline) -> dict:
    return {"id": space.id, "kind": space.kind, "zone": space.zone}


def _coco(space_map: SpaceMap, photo_name: str) -> dict:
    width, height = space_map.image_size
    return {
        "info": {"description": "Parking spaces"},
        "licenses": [],
        "images": [{"id": 1, "file_name": photo_name, "width": width, "height": height}],
        "categories": [
            {"id": number, "name": f"{kind} space", "supercategory": "space"}
            for number, kind in enumerate(KINDS, 1)
        ],
        "annotations": [
            {
                "id": number,
                "image_id": 1,
                "category_id": KINDS.index(space.kind) + 1,
                "segmentation": [space.points.round(2).ravel().tolist()],
                "bbox": np.round([space.points.min(0), np.ptp(space.points, 0)], 2)
                .ravel()
                .tolist(),
                "area": round(abs(float(signed_areas(space.points))), 2),
                "iscrowd": 0,
                "attributes": _names(space),
            }
            for number, space in enumerate(space_map.spaces, 1)
        ],
    }


def _geojson(space_map: SpaceMap, latitude: float, longitude: float, heading: float) -> dict:
    surveyed = survey(space_map)
    middle = np.divide(space_map.image_size, 2)
    origin, above, beside = surveyed.ground.to_metres(middle + np.array([(0, 0), (0, -1), (1, 0)]))
    up = unit(above - origin)
    # Ground points may have been given with y running either way.
    right = quarter_turn(up) * np.sign(cross(up, beside - origin))

    def ring(space: Outline) -> list:
        metres = (surveyed.ground.to_metres(space.points) - origin) @ np.stack([right, -up], axis=1)
        points = metres if signed_areas(metres) < 0 else metres[::-1]  # anticlockwise on a map
        closed = np.vstack([points, points[:1]])
        return to_degrees(closed, latitude, longitude, heading).round(8).tolist()

    features = [
        {
            "type": "Feature",
            "id": space.id,
            "geometry": {"type": "Polygon", "coordinates": [ring(space)]},
            "properties": {
                **_names(space),
                "length_m": length,
                "width_m": width,
                "scale_assumed": surveyed.ground.assumed,
            },
        }
        for space, (length, width) in zip(
            space_map.spaces, surveyed.sizes_m.round(2).tolist(), strict=True
        )
    ]
    return {"type": "FeatureCollection", "features": features}
