"""The base of every API view, and the roles that views admit."""

from collections.abc import Callable, Collection
from typing import Any, cast

from django.db.models import QuerySet
from rest_framework.generics import GenericAPIView, get_object_or_404
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.serializers import Serializer

from parking import rows, state
from parking.api.auditing import log_change
from parking.api.guards import ANYONE
from parking.models import Camera, Grant, Lot, Role
from parking.rows import Row
from vision.errors import BadInput

__all__ = ["ADMINS", "ANYONE", "EDITORS", "FEEDERS", "STAFF", "View"]

ADMINS = (Role.ADMIN,)
EDITORS = (*ADMINS, Role.OPERATOR)
STAFF = (*EDITORS, Role.MANAGER)
FEEDERS = (*EDITORS, Role.NODE)

MAX_JSON_BYTES = 16 * 2**20
MAX_PUBLIC_BYTES = 16 * 2**10


class View(GenericAPIView):
    """Nobody may call a view until it names the roles that read and that write."""

    readers: Collection[str] = ()
    writers: Collection[str] = ()
    audited = True
    """False for the traffic of sensors and drivers, and for whatever changes nothing live."""
    lot_id: int | None = None
    """The lot that the call turned out to be about, for the audit log."""

    @property
    def grant(self) -> Grant:
        return cast(Grant, self.request.user)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        size = int(request.META.get("CONTENT_LENGTH") or 0)
        if size > MAX_PUBLIC_BYTES and not request.user.is_authenticated:
            raise BadInput(f"The request is over the limit of {MAX_PUBLIC_BYTES >> 10} kB.")
        # Parsed, JSON can take twenty times its size. Files have limits of their own.
        if size > MAX_JSON_BYTES and not request.content_type.startswith("multipart/"):
            raise BadInput(f"The request is over the limit of {MAX_JSON_BYTES >> 20} MB.")

    def lot(self) -> Lot:
        """The lot in the URL, with its states current. Another's lot is a 404."""
        lot = self._find(Lot, self.kwargs["lot"], self.grant.visible_lots)
        self.lot_id = lot.pk
        return state.current(lot)

    def camera(self) -> Camera:
        camera = self._find(Camera, self.kwargs["camera"], self.grant.visible_cameras)
        self.lot_id = camera.lot_id
        return camera

    def _find(self, model: type[Row], pk: int, visible: Callable[[], QuerySet[Row]]) -> Row:
        """Every poll and frame comes through here, so the usual grant skips the ORM."""
        found = rows.first(model, "id = %s", pk) if pk < 2**63 else None
        if found and self.grant.has_all_of(found.lot_id if isinstance(found, Camera) else pk):
            return found
        return get_object_or_404(visible(), pk=pk)

    def get_object(self) -> Any:
        found = super().get_object()
        self.lot_id = found.pk if isinstance(found, Lot) else getattr(found, "lot_id", None)
        return found

    def in_my_lots(self, rows: QuerySet[Any], lot: str = "lot") -> QuerySet[Any]:
        return rows.filter(**{f"{lot}__in": self.grant.visible_lots()})

    def validated(self, **options: Any) -> dict[str, Any]:
        """The request's body, checked by the view's serializer."""
        serializer = self.get_serializer(data=self.request.data, **options)
        serializer.is_valid(raise_exception=True)
        return serializer.validated_data

    def query(self, serializer_class: type[Serializer]) -> dict[str, Any]:
        """The request's query string, checked."""
        serializer = serializer_class(data=self.request.query_params)
        serializer.is_valid(raise_exception=True)
        return dict(serializer.validated_data)

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Any:
        if self.audited and request.method not in SAFE_METHODS and response.status_code < 300:
            log_change(self, request, self.lot_id)
        return super().finalize_response(request, response, *args, **kwargs)
