"""A radar, the frames that wait for it, what it remembers, and its site's labels."""

from django.db import models

from parking.models import Grant, Sensor, Space
from parking.models.lots import between
from parking.models.sensors import NEVER
from radar.dsp.mounts import Mount
from radar.dsp.profiles import Profile, read_profile
from radar.occupancy.network import MODEL
from vision.classifiers.tuned import fingerprint


class Radar(Sensor):
    """Its outlines are keyed by the space's id. They hold the space's corners on the plan as they
    were when it was aimed, so a camera that stretches the plan does not move them."""

    profile = models.TextField(help_text="JSON, or the text of TI's .cfg.")
    x_m = models.FloatField(default=0, validators=between(-1e5, 1e5))
    y_m = models.FloatField(default=0, validators=between(-1e5, 1e5))
    height_m = models.FloatField(default=6, validators=between(2, 50))
    heading_deg = models.FloatField(
        default=0, validators=between(0, 360), help_text="Clockwise from up on the plan."
    )
    calibration = models.JSONField(null=True)
    checked = models.JSONField(null=True, help_text="How the latest check on site came out.")
    layer = models.JSONField(null=True, help_text="The last layer, as fitted to this site.")

    @property
    def mount(self) -> Mount:
        return Mount(self.x_m, self.y_m, self.height_m, self.heading_deg)

    @property
    def array(self) -> Profile:
        return read_profile(self.profile.encode())

    @property
    def commissioned(self) -> bool:
        """A check says nothing of any other network than the one that took it."""
        checked = self.checked or {}
        return bool(checked.get("passed")) and checked["network"] == fingerprint(MODEL)


def visible_radars(grant: Grant) -> models.QuerySet[Radar]:
    return Radar.objects.filter(pk__in=grant.visible_others())


class Capture(models.Model):
    """A frame that waits. This row is the job of analysing it."""

    radar = models.ForeignKey(Radar, models.CASCADE, related_name="captures")
    taken_at = models.DateTimeField()
    samples = models.BinaryField(help_text="Antennas × samples, as complex64.")


class Memory(models.Model):
    """What one frame leaves for the next. A worker claims it to analyse the radar's captures."""

    radar = models.OneToOneField(Radar, models.CASCADE, primary_key=True)
    claimed_at = models.DateTimeField(default=NEVER)
    taken_at = models.DateTimeField(null=True)
    site_db = models.FloatField(null=True)
    spaces = models.JSONField(default=list, help_text="A `Belief` for each outline in view.")
    crops = models.BinaryField(default=b"")
    background = models.BinaryField(default=b"")
    jpeg = models.BinaryField(default=b"")


class Label(models.Model):
    """A space's crop, with what a person or a camera saw there at that moment."""

    radar = models.ForeignKey(Radar, models.CASCADE, related_name="labels")
    space = models.ForeignKey(Space, models.CASCADE, related_name="+")
    at = models.DateTimeField()
    occupied = models.BooleanField()
    by_camera = models.BooleanField()
    crop = models.BinaryField()
