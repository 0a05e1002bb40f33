"""Maps as other tools save them."""

from django.http import HttpResponse
from django.urls import path
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import NotFound, PermissionDenied
from rest_framework.parsers import MultiPartParser
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response

from parking.api.access import STAFF, View
from parking.api.maps.drafts import DraftView
from parking.maps import drafts, plans
from parking.maps.files import SeveralPhotos, read_drawing
from vision.formats import FORMATS, MAX_MAP_BYTES, write_map


class ImportSerializer(serializers.Serializer):
    file = serializers.FileField(allow_empty_file=True)
    photo_name = serializers.CharField(
        default=None, allow_blank=True, help_text="One of the `photos` that a refusal lists."
    )


class Import(DraftView):
    serializer_class = ImportSerializer
    parser_classes = (MultiPartParser,)
    audited = False

    @extend_schema(responses=OpenApiTypes.OBJECT)
    def post(self, request: Request, camera: int) -> Response:
        """Read a Zenith, Ultralytics, COCO, VIA, LabelMe, CVAT or PKLot file as a map for this
        camera's picture. Nothing is stored: put the answer to `map/` or into the draft."""
        current, given = drafts.drawing_in(drafts.draft_of(self.camera())), self.validated()
        size = current.space_map.image_size if current else None
        data = given["file"].read(MAX_MAP_BYTES + 1)
        try:
            return Response(read_drawing(data, size, given["photo_name"] or None).document())
        except SeveralPhotos as error:
            return Response({"detail": str(error), "photos": error.names}, status=400)


class ExportQuery(serializers.Serializer):
    format = serializers.ChoiceField(FORMATS, default="zenith")
    draft = serializers.BooleanField(default=False, help_text="The draft, not the live map.")


class Export(View):
    readers = STAFF

    @extend_schema(parameters=[ExportQuery], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, camera: int) -> HttpResponse:
        """The map as a file. GeoJSON puts the picture's middle at the lot's coordinates."""
        found, query = self.camera(), self.query(ExportQuery)
        format, lot = query["format"], found.lot
        if query["draft"] and not self.grant.can_edit:
            raise PermissionDenied("Only those who edit maps may see a draft.")
        if query["draft"]:
            drawing = drafts.drawing_in(drafts.draft_of(found))
        else:
            drawing = plans.live_drawing(found)
        if drawing is None:
            raise NotFound("This camera has no map yet.")
        if format == "zenith":
            data = JSONRenderer().render(drawing.document())
        else:
            data = write_map(
                drawing.space_map,
                format,
                latitude=lot.latitude,
                longitude=lot.longitude,
                heading=lot.heading_deg,
            )
        ending = "geojson" if format == "geojson" else f"{format}.json"
        disposition = content_disposition_header(True, f"{slugify(found.name) or 'map'}.{ending}")
        return HttpResponse(data, "application/json", headers={"Content-Disposition": disposition})


urlpatterns = [
    path("cameras/<int:camera>/map/import/", Import.as_view()),
    path("cameras/<int:camera>/map/export/", Export.as_view()),
]
