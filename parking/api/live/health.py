from datetime import datetime

from django.db.models import Count, F
from django.urls import path
from django.utils import timezone
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from parking.api.access import EDITORS, STAFF, View
from parking.clock import worker_answers
from parking.live import disk, realignment
from parking.live.health import TITLES, Health, for_health, health_of, plain_health
from parking.models import Camera, Sensor


class SensorHealthSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    status = serializers.CharField(help_text=f"One of {', '.join(TITLES)}.")
    title = serializers.CharField()
    detail = serializers.CharField()
    trouble = serializers.BooleanField()
    trouble_since = serializers.DateTimeField(allow_null=True)
    seen_at = serializers.DateTimeField(allow_null=True)
    pace_s = serializers.FloatField(allow_null=True)
    stale_after_s = serializers.FloatField()
    spaces = serializers.IntegerField()


class CameraHealthSerializer(SensorHealthSerializer):
    picture_at = serializers.DateTimeField(allow_null=True)
    protocol = serializers.CharField(allow_null=True, help_text="Null if its frames are pushed.")
    node = serializers.CharField(allow_null=True, help_text="The edge node that reads it.")


class LotHealthSerializer(serializers.Serializer):
    cameras = CameraHealthSerializer(many=True)
    radars = SensorHealthSerializer(many=True)
    worker_answers = serializers.BooleanField()
    disk_free_bytes = serializers.IntegerField()
    disk_low = serializers.BooleanField()


class LotHealth(View):
    serializer_class = LotHealthSerializer
    readers = STAFF

    def get(self, request: Request, lot: int) -> Response:
        """How the lot's cameras and radars are, and the server behind them."""
        site = self.lot()
        radars = self.grant.visible_others().filter(lot=site).order_by("pk")
        radars = radars.annotate(spaces=Count("outlines")).select_related("trouble")
        cameras = self.grant.visible_cameras().filter(lot=site).order_by("pk")
        cameras = cameras.annotate(spaces=Count("outlines"), picture_at=F("picture__taken_at"))
        now, free = timezone.now(), disk.free_bytes()
        health = {
            "cameras": [_described_camera(camera, now) for camera in for_health(cameras)],
            "radars": [_described(radar, plain_health(radar, now)) for radar in radars],
            "worker_answers": worker_answers(),
            "disk_free_bytes": free,
            "disk_low": free < disk.LOW_BYTES,
        }
        return Response(self.get_serializer(health).data)


def _described(sensor: Sensor, health: Health) -> dict:
    trouble = getattr(sensor, "trouble", None)
    return {
        **{name: getattr(sensor, name) for name in ("id", "name", "seen_at", "pace_s", "spaces")},
        **vars(health),
        "title": health.title,
        "trouble_since": trouble.since if trouble and health.trouble else None,
        "stale_after_s": sensor.trust.total_seconds(),
    }


def _described_camera(camera: Camera, now: datetime) -> dict:
    connection = getattr(camera, "connection", None)
    return {
        **_described(camera, health_of(camera, now)),
        **{name: getattr(camera, name) for name in ("picture_at", "node")},
        "protocol": connection and connection.url.partition(":")[0],
    }


class Realignment(View):
    readers = writers = EDITORS

    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, camera: int) -> Response:
        """The map of a camera that has moved, as it would lie on the latest picture."""
        return Response(realignment.proposal(self.camera()))

    @extend_schema(request=None, responses=OpenApiTypes.OBJECT)
    def post(self, request: Request, camera: int) -> Response:
        """Publish that map. Spaces keep their history; any that left the picture are retired."""
        return Response(realignment.realign(self.camera(), str(self.grant)).document)


urlpatterns = [
    path("lots/<int:lot>/health/", LotHealth.as_view()),
    path("cameras/<int:camera>/realignment/", Realignment.as_view()),
]
