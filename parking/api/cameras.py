from base64 import b64encode

from django.db.models import QuerySet
from django.http import HttpResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from parking import frames, maps, state
from parking.api.access import EDITORS, FEEDERS, STAFF, View
from parking.models import Camera, Picture
from vision.photos import MAX_PHOTO_BYTES


class CameraSerializer(serializers.ModelSerializer):
    waiting = serializers.BooleanField(
        source="frame.waiting", read_only=True, help_text="A frame is waiting to be analysed."
    )

    class Meta:
        model = Camera
        read_only_fields = ("lot", "revision", "seen_at", "fresh_until", "fault", "fault_detail")
        fields = ("id", "name", "view", "detector", "stale_after_s", "waiting", *read_only_fields)

    def update(self, instance: Camera, validated_data: dict) -> Camera:
        with state.locked(instance.lot_id) as lot:
            state.adjust(lot, instance, validated_data)
        frames.look_again(instance)
        return instance


class CameraView(View):
    serializer_class = CameraSerializer
    queryset = Camera.objects.none()
    lookup_url_kwarg = "camera"
    readers, writers = STAFF, EDITORS

    def get_queryset(self) -> QuerySet[Camera]:
        return self.grant.visible_cameras().select_related("frame").defer("frame__data")


class Cameras(CameraView, generics.ListCreateAPIView):
    """A lot's cameras."""

    def get_queryset(self) -> QuerySet[Camera]:
        return super().get_queryset().filter(lot=self.lot())

    def create(self, request: Request, *args: object, **kwargs: object) -> Response:
        camera = maps.add_camera(self.lot(), **self.validated())
        return Response(self.get_serializer(camera).data, status=201)


class OneCamera(CameraView, generics.RetrieveUpdateDestroyAPIView):
    """One camera. Deleting it retires the spaces that only it sees; their history stays."""

    def perform_destroy(self, instance: Camera) -> None:
        maps.remove_camera(instance)


class PhotoField(serializers.FileField):
    def to_internal_value(self, data: object) -> bytes:  # type: ignore[override]
        return super().to_internal_value(data).read(MAX_PHOTO_BYTES + 1)  # type: ignore[arg-type]


class FrameSerializer(serializers.Serializer):
    image = PhotoField(write_only=True)
    taken_at = serializers.DateTimeField(required=False, write_only=True, help_text="Default: now.")
    still = serializers.BooleanField(
        default=False,
        write_only=True,
        help_text="A single photo, not one of a stream: it shows at once.",
    )
    newest = serializers.BooleanField(read_only=True, help_text="If false, it was dropped.")


class Frames(View):
    serializer_class = FrameSerializer
    parser_classes = (MultiPartParser,)
    writers = FEEDERS
    audited = False

    @extend_schema(responses={202: FrameSerializer})
    def post(self, request: Request, camera: int) -> Response:
        """Send a frame to be analysed. It replaces any older one that is still waiting."""
        sender, frame = self.camera(), self.validated()
        newest = frames.submit(sender, frame["image"], frame.get("taken_at"), still=frame["still"])
        return Response({"newest": newest}, status=202)


def jpeg_response(jpeg: bytes | memoryview) -> HttpResponse:
    return HttpResponse(jpeg, "image/jpeg", headers={"Cache-Control": "private, no-store"})


class LatestPicture(View):
    readers = STAFF

    @extend_schema(responses={(200, "image/jpeg"): OpenApiTypes.BINARY})
    def get(self, request: Request, camera: int) -> HttpResponse:
        """The latest frame that was analysed, masked and aligned to the map."""
        return jpeg_response(generics.get_object_or_404(Picture, camera=self.camera()).jpeg)


class SceneSerializer(serializers.Serializer):
    image_size = serializers.ListField(child=serializers.IntegerField(), allow_null=True)
    taken_at = serializers.DateTimeField(allow_null=True)
    outlines = serializers.ListField(child=serializers.DictField(), help_text="space, key, points")
    vehicles = serializers.ListField(child=serializers.DictField())
    jpeg = serializers.CharField(allow_null=True, help_text="The picture, in base 64.")


class SceneQuery(serializers.Serializer):
    picture_after = serializers.DateTimeField(
        required=False, help_text="Send the picture too, if it was taken after this."
    )


class Scene(View):
    readers = STAFF

    @extend_schema(parameters=[SceneQuery], responses=SceneSerializer)
    def get(self, request: Request, camera: int) -> Response:
        """What to draw over the latest picture, in the pixels of the map.

        A picture that comes in this answer is the very one in which its vehicles were found.
        """
        found, after = self.camera(), self.query(SceneQuery).get("picture_after")
        pictures = Picture.objects.filter(camera=found)
        picture = (pictures if after else pictures.defer("jpeg")).first()
        jpeg = picture.jpeg if picture and after and picture.taken_at > after else b""
        return Response(
            {
                "image_size": found.revision and found.revision.document["image_size"],
                "taken_at": picture and picture.taken_at,
                "outlines": list(found.outlines.values("space", "key", "points")),
                "vehicles": picture.vehicles if picture else [],
                "jpeg": b64encode(jpeg).decode() or None,
            },
            headers={"Cache-Control": "private, no-store"},
        )


urlpatterns = [
    path("lots/<int:lot>/cameras/", Cameras.as_view()),
    path("cameras/<int:camera>/", OneCamera.as_view()),
    path("cameras/<int:camera>/frames/", Frames.as_view()),
    path("cameras/<int:camera>/picture/", LatestPicture.as_view(), name="picture"),
    path("cameras/<int:camera>/scene/", Scene.as_view()),
]
