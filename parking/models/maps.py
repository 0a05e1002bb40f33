"""A camera's maps, and the jobs that make them."""

from django.db import models

from parking.models.lots import Space
from parking.models.sensors import NEVER, Camera, Sensor


class ReferencePhoto(models.Model):
    """The picture that a map is drawn on, and that later frames are aligned to."""

    camera = models.ForeignKey(Camera, models.CASCADE, related_name="reference_photos")
    jpeg = models.BinaryField()
    width = models.IntegerField()
    height = models.IntegerField()
    taken_at = models.DateTimeField(
        null=True, help_text="Empty for a map file's likeness, which stands in until a frame comes."
    )


class MapRevision(models.Model):
    camera = models.ForeignKey(Camera, models.CASCADE, related_name="revisions")
    document = models.JSONField()
    space_ids = models.JSONField(default=dict, help_text="The space that each outline stood for.")
    photo = models.ForeignKey(ReferencePhoto, models.SET_NULL, null=True, related_name="revisions")
    author = models.CharField(max_length=150, blank=True)
    published_at = models.DateTimeField(auto_now_add=True)


class Placement(models.Model):
    """Where a camera was last laid on the plan."""

    camera = models.OneToOneField(Camera, models.CASCADE, primary_key=True)
    matrix = models.JSONField(help_text="3 × 3, from the camera's own metres to the plan's.")


class Outline(models.Model):
    """A space as one sensor sees it."""

    sensor = models.ForeignKey(Sensor, models.CASCADE, related_name="outlines")
    space = models.ForeignKey(Space, models.CASCADE, related_name="outlines")
    key = models.CharField(max_length=100, help_text="Its id in the sensor's map and readings.")
    points = models.JSONField()

    class Meta:
        constraints = (models.UniqueConstraint("sensor", "space", name="one_outline_a_sensor"),)


class Job(models.Model):
    """Each kind adds a `status`, of which "waiting" and "failed" are two."""

    progress = models.FloatField(default=0)
    error = models.TextField(blank=True)
    attempt = models.IntegerField(default=0)
    claimed_at = models.DateTimeField(default=NEVER, help_text="Renewed as the job goes on.")

    class Meta:
        abstract = True


class MappingJob(Job):
    class Status(models.TextChoices):
        WAITING = "waiting"
        DONE = "done"
        FAILED = "failed"

    photo = models.ForeignKey(ReferencePhoto, models.CASCADE, related_name="jobs")
    method = models.CharField(max_length=10, default="auto")
    blocks = models.JSONField(default=list)
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING, db_index=True)
    map = models.JSONField(null=True)
