"""Who may do what, and in which lots."""

import hashlib
import secrets
from collections.abc import Collection

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models, transaction

from parking import rows
from parking.models.lots import Lot
from parking.models.sensors import Camera, Sensor
from vision.errors import BadInput


class Role(models.TextChoices):
    ADMIN = "admin"
    OPERATOR = "operator"
    MANAGER = "manager"
    NODE = "node"


class Grant(models.Model):
    """What users and tokens have in common."""

    role = models.CharField(max_length=10, choices=Role)
    all_lots = models.BooleanField(default=False)
    lots = models.ManyToManyField(Lot, blank=True, related_name="%(class)ss")

    class Meta:
        abstract = True

    @property
    def can_edit(self) -> bool:
        return self.role in (Role.ADMIN, Role.OPERATOR)

    @property
    def lot_ids(self) -> list[int]:
        return [lot.pk for lot in self.lots.all()]

    def has_all_of(self, lot_id: int) -> bool:
        """Whether it reaches that lot and every sensor there."""
        name = self._meta.model_name
        granted = f"SELECT 1 FROM parking_{name}_lots WHERE {name}_id = %s AND lot_id = %s"
        return self.all_lots or bool(rows.fetch(granted, self.pk, lot_id))

    def visible_lots(self) -> models.QuerySet[Lot]:
        return Lot.objects.all() if self.all_lots else self.lots.all()

    def visible_cameras(self) -> models.QuerySet[Camera]:
        cameras = Camera.objects.all()
        return cameras if self.all_lots else cameras.filter(lot__in=self.lots.all())

    def visible_others(self) -> models.QuerySet[Sensor]:
        """The sensors that are no cameras."""
        return Sensor.objects.filter(lot__in=self.visible_lots(), camera=None)


class User(Grant, AbstractBaseUser):
    username = models.CharField(max_length=150, unique=True)
    is_active = models.BooleanField(default=True)

    objects = BaseUserManager["User"]()
    USERNAME_FIELD = "username"


class Token(Grant):
    """Stands in for the user in an API request. Only its digest is stored."""

    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    all_cameras = models.BooleanField(default=True)
    cameras = models.ManyToManyField(Camera, blank=True, related_name="tokens")
    created_at = models.DateTimeField(auto_now_add=True)

    is_authenticated = True

    def __str__(self) -> str:
        return f"token “{self.name}”"

    def visible_cameras(self) -> models.QuerySet[Camera]:
        cameras = super().visible_cameras()
        return cameras if self.all_cameras else cameras.filter(tokens=self)

    def visible_others(self) -> models.QuerySet[Sensor]:
        return super().visible_others() if self.all_cameras else Sensor.objects.none()

    def has_all_of(self, lot_id: int) -> bool:
        return self.all_cameras and super().has_all_of(lot_id)

    @property
    def camera_ids(self) -> list[int]:
        return [camera.pk for camera in self.cameras.all()]

    @staticmethod
    def digest_of(secret: str) -> str:
        return hashlib.sha256(secret.encode()).hexdigest()

    @classmethod
    @transaction.atomic
    def issue(
        cls, name: str, role: str, lots: Collection[int] = (), cameras: Collection[int] = ()
    ) -> tuple["Token", str]:
        """A token and its secret. With no lots and no cameras, it has them all."""
        if cameras and role != Role.NODE:
            raise BadInput("Only a node's token can be limited to cameras. Limit this one to lots.")
        homes = dict(Camera.objects.filter(pk__in=cameras).values_list("pk", "lot"))
        if missing := set(cameras) - set(homes):
            raise BadInput(f"There is no camera {min(missing)}.")
        if missing := set(lots) - set(Lot.objects.in_bulk(lots)):
            raise BadInput(f"There is no lot {min(missing)}.")
        secret = f"zn_{secrets.token_urlsafe(32)}"
        token = cls.objects.create(
            name=name[:100],
            role=role,
            digest=cls.digest_of(secret),
            all_lots=not lots and not cameras,
            all_cameras=not cameras,
        )
        token.lots.set({*lots, *homes.values()})
        token.cameras.set(cameras)
        return token, secret
