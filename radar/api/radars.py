"""Setting a radar up."""

import json
from collections.abc import Collection
from typing import Any

from django.db.models import QuerySet
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import generics, mixins, serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from parking.api.access import EDITORS, STAFF, View
from radar import installing
from radar.dsp import Samples
from radar.dsp.captures import MAX_CAPTURE_BYTES, read_frames
from radar.dsp.profiles import PAPER, read_profile
from radar.models import Radar, visible_radars
from vision.errors import BadInput
from vision.values import parse_number


class Finite(serializers.Serializer):
    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        """Larger numbers would overflow in the geometry."""
        for name, value in attrs.items():
            if isinstance(value, float):
                parse_number(value, name, -1e9, 1e9)
        return attrs


class RadarSerializer(Finite, serializers.ModelSerializer):
    profile = serializers.JSONField(
        default=json.dumps(PAPER),
        help_text="A profile, or the text of one or of TI's .cfg. By default the 72-antenna array.",
    )
    waiting = serializers.BooleanField(
        source="captures.exists", read_only=True, help_text="A frame is waiting to be analysed."
    )
    calibrated = serializers.SerializerMethodField()
    commissioned = serializers.BooleanField(read_only=True, help_text="Its readings count.")
    range_m = serializers.ListField(
        source="array.range_m", child=serializers.FloatField(), read_only=True
    )

    class Meta:
        model = Radar
        read_only_fields = ("lot", "checked", "seen_at", "fresh_until", "fault", "fault_detail")
        fields = (
            *("id", "name", "profile", "x_m", "y_m", "height_m", "heading_deg", "stale_after_s"),
            *("range_m", "waiting", "calibrated", "commissioned", *read_only_fields),
        )

    def get_calibrated(self, radar: Radar) -> bool:
        return radar.calibration is not None

    def validate_profile(self, given: object) -> str:
        text = given if isinstance(given, str) else json.dumps(given)
        text = serializers.CharField().run_validation(text)
        if read_profile(text.encode()).full_range_m is None:
            raise BadInput("This profile has no sample axis, so its radar cannot measure range.")
        return text

    def update(self, instance: Radar, validated_data: dict) -> Radar:
        installing.change(instance, **validated_data)
        return instance


class RadarView(View):
    serializer_class: type[serializers.Serializer] = RadarSerializer
    queryset = Radar.objects.none()
    lookup_url_kwarg = "radar"
    readers = STAFF
    writers: Collection[str] = EDITORS

    def get_queryset(self) -> QuerySet[Radar]:
        return visible_radars(self.grant)


class Radars(RadarView, generics.ListCreateAPIView):
    """A lot's radars. A new one watches the spaces that are in its view."""

    def get_queryset(self) -> QuerySet[Radar]:
        return super().get_queryset().filter(lot=self.lot())

    def create(self, request: Request, *args: object, **kwargs: object) -> Response:
        radar = installing.add_radar(self.lot(), **self.validated())
        return Response(self.get_serializer(radar).data, status=201)


class OneRadar(RadarView, mixins.UpdateModelMixin, generics.RetrieveDestroyAPIView):
    """One radar. Once it is moved or given another profile, it must pass its check again.

    Deleting it retires the spaces that only it sees; their history stays.
    """

    def patch(self, request: Request, radar: int) -> Response:
        return self.partial_update(request)

    def perform_destroy(self, instance: Radar) -> None:
        installing.remove_radar(instance)


class CaptureSerializer(Finite):
    capture = serializers.FileField(
        write_only=True, help_text=".npy, .npz, a DCA1000 .bin or a UART recording."
    )


def last_frame(radar: Radar, sent: dict[str, Any]) -> Samples:
    """A capture stands for one moment: its frames are too close in time to tell who stays."""
    return read_frames(sent["capture"].read(MAX_CAPTURE_BYTES + 1), radar.array)[-1]


class ReflectorSerializer(CaptureSerializer):
    range_m = serializers.FloatField(required=False, help_text="Roughly. Default: the strongest.")
    azimuth_deg = serializers.FloatField(default=0, min_value=-60, max_value=60)


class Calibration(RadarView):
    serializer_class = ReflectorSerializer
    parser_classes = (MultiPartParser,)

    def post(self, request: Request, radar: int) -> Response:
        """Calibrate a radar, from a capture of a corner reflector. It must then be checked."""
        found, sent = self.get_object(), self.validated()
        frame = last_frame(found, sent)
        installing.calibrate(found, frame, sent.get("range_m"), sent["azimuth_deg"])
        return Response(self.get_serializer(found.calibration).data)


class WatchedSerializer(serializers.Serializer):
    spaces = serializers.ListField(
        child=serializers.IntegerField(), max_length=installing.MOST_SPACES, help_text="Their ids."
    )


class Watched(RadarView):
    serializer_class = WatchedSerializer

    def put(self, request: Request, radar: int) -> Response:
        """Choose the spaces that a radar watches. One that no sensor watches is retired."""
        found, sent = self.get_object(), self.validated()
        installing.watch(found, sent["spaces"])
        return Response(sent)


class RadarRowSerializer(Finite):
    count = serializers.IntegerField(min_value=1, max_value=50)
    ahead_m = serializers.FloatField(
        min_value=0, max_value=200, help_text="From the pole's foot to the row's near edge."
    )
    right_m = serializers.FloatField(default=0, min_value=-200, max_value=200)
    width_m = serializers.FloatField(
        default=2.5, min_value=1, max_value=15, help_text="Of each space, along the row."
    )
    depth_m = serializers.FloatField(default=5, min_value=1, max_value=15)
    turn_deg = serializers.FloatField(default=0, min_value=-90, max_value=90)
    prefix = serializers.CharField(default="R", max_length=20, allow_blank=True)


class Rows(RadarView):
    serializer_class = RadarRowSerializer

    @extend_schema(responses={201: WatchedSerializer})
    def post(self, request: Request, radar: int) -> Response:
        """Add a row of spaces for a radar, where no camera looks."""
        spaces = installing.add_row(self.get_object(), installing.Row(**self.validated()))
        return Response({"spaces": [space.pk for space in spaces]}, status=201)


urlpatterns = [
    path("lots/<int:lot>/radars/", Radars.as_view()),
    path("radars/<int:radar>/", OneRadar.as_view()),
    path("radars/<int:radar>/calibration/", Calibration.as_view()),
    path("radars/<int:radar>/spaces/", Watched.as_view()),
    path("radars/<int:radar>/rows/", Rows.as_view()),
]
