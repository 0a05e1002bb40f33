"""The map that is being edited."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from parking.api.access import EDITORS, View
from parking.maps import drafts, plans
from parking.maps.drawing import Drawing, parse_drawing
from parking.maps.identity import met_on_plan
from parking.models.drafts import Draft
from vision.errors import BadInput
from vision.ground import scale_error, survey
from vision.maps import SpaceMap
from vision.slant import suggest_view


class VersionSerializer(serializers.Serializer):
    version = serializers.IntegerField(
        default=None, help_text="The draft's, as you last saw it. Another one gives 409."
    )


class SaveSerializer(serializers.Serializer):
    version = serializers.IntegerField(help_text="As you last saw it. Another one gives 409.")
    document = serializers.DictField()


class SavedSerializer(serializers.Serializer):
    version = serializers.IntegerField()
    scale_assumed = serializers.BooleanField()
    scale_error = serializers.FloatField(help_text="Times too large, by the spaces; 1 if credible.")
    suggested_view = serializers.CharField(allow_null=True, help_text="overhead or angled")
    sizes_m = serializers.DictField(help_text="[length, width] by label.")


class DraftSerializer(SavedSerializer):
    document = serializers.DictField(
        allow_null=True, help_text="A map. `space` in an outline is the space whose history it has."
    )
    photo = serializers.IntegerField(allow_null=True)
    unpublished = serializers.BooleanField()
    behind = serializers.BooleanField(help_text="Another map went live after it was begun.")
    labels_elsewhere = serializers.ListField(child=serializers.CharField())


def measure(draft: Draft, drawing: Drawing | None) -> dict[str, Any]:
    space_map = drawing.space_map if drawing else SpaceMap((1, 1), ())
    surveyed, labels = survey(space_map), [space.id for space in space_map.spaces]
    return {
        "version": draft.version,
        "scale_assumed": surveyed.ground.assumed,
        "scale_error": round(scale_error(space_map), 2),
        "suggested_view": suggest_view(space_map) if labels else None,
        "sizes_m": dict(zip(labels, surveyed.sizes_m.round(2).tolist(), strict=True)),
    }


def describe(draft: Draft) -> dict[str, Any]:
    drawing, photo = drafts.drawing_in(draft), drafts.photo_in(draft)
    return measure(draft, drawing) | {
        "document": drawing and drawing.editable(),
        "photo": photo and photo.pk,
        "unpublished": draft.document is not None,
        "behind": draft.behind,
        "labels_elsewhere": drafts.labels_elsewhere(draft.camera),
    }


class DraftView(View):
    readers = writers = EDITORS

    def handle_exception(self, exc: Exception) -> Response:
        if isinstance(exc, drafts.Conflict):
            return Response({"detail": str(exc)}, status=409)
        return super().handle_exception(exc)


class OneDraft(DraftView):
    serializer_class = SaveSerializer
    audited = False

    @extend_schema(responses=DraftSerializer)
    def get(self, request: Request, camera: int) -> Response:
        """The draft, which is the live map until somebody changes it."""
        return Response(describe(drafts.draft_of(self.camera())))

    @extend_schema(responses=SavedSerializer)
    def put(self, request: Request, camera: int) -> Response:
        """Save the draft. Nothing goes live, and nobody else's save is overwritten."""
        found, given = self.camera(), self.validated()
        drawing = plans.at_standard_size(parse_drawing(given["document"]), found.lot)
        draft = drafts.save(found, drawing, given["version"], str(self.grant))
        return Response(measure(draft, drawing))


class Discard(DraftView):
    serializer_class = VersionSerializer

    @extend_schema(responses=DraftSerializer)
    def post(self, request: Request, camera: int) -> Response:
        """Go back to the live map."""
        return Response(describe(drafts.discard(self.camera(), self.validated()["version"])))


class PreviewSerializer(serializers.Serializer):
    document = serializers.DictField(write_only=True, help_text="A map with a `placement`.")
    placement = serializers.DictField(read_only=True, help_text="As it would be stored.")
    spaces = serializers.ListField(
        child=serializers.DictField(),
        read_only=True,
        help_text="label; shape on the plan; other, in the other camera's pixels; same_as, a space",
    )


class Preview(DraftView):
    serializer_class = PreviewSerializer
    audited = False

    def post(self, request: Request, camera: int) -> Response:
        """Where a placement would put this camera's spaces. Nothing is stored."""
        found, drawing = self.camera(), parse_drawing(self.validated()["document"])
        drawing = plans.at_standard_size(drawing, found.lot)
        drawings, places = plans.lay_out(found.lot, found, drawing)
        placement = drawings[found.pk].placement
        if placement is None:
            raise BadInput("The map has no placement.")
        met, anchor = met_on_plan(found, drawings, places), places[placement["camera"]]
        shapes = {o.id: places[found.pk].to_plan(o.points) for o in drawing.space_map.spaces}
        spaces = [
            {
                "label": label,
                "shape": shape.round(3).tolist(),
                "other": anchor.to_pixels(shape).round(1).tolist(),
                "same_as": met.get(label),
            }
            for label, shape in shapes.items()
        ]
        return Response({"placement": placement, "spaces": spaces})


urlpatterns = [
    path("cameras/<int:camera>/draft/plan/", Preview.as_view()),
    path("cameras/<int:camera>/draft/", OneDraft.as_view()),
    path("cameras/<int:camera>/draft/discard/", Discard.as_view()),
]
