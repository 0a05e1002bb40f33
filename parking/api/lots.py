from django.db import transaction
from django.db.models import QuerySet
from django.urls import path
from rest_framework import generics, serializers
from rest_framework.exceptions import PermissionDenied

from parking import maps
from parking.api.access import ADMINS, EDITORS, STAFF, View
from parking.models import Lot

STANDARD_SIZE = ("standard_width_m", "standard_length_m")


class LotSerializer(serializers.ModelSerializer):
    class Meta:
        model = Lot
        read_only_fields = ("id", "public_key", "simulated", "as_of")
        fields = (
            *read_only_fields,
            "name",
            "time_zone",
            "address",
            "latitude",
            "longitude",
            "heading_deg",
            *STANDARD_SIZE,
        )

    def update(self, instance: Lot, validated_data: dict) -> Lot:
        """Write only these fields: the state machine is writing others of the same row."""
        Lot.objects.filter(pk=instance.pk).update(**validated_data)
        return Lot.objects.get(pk=instance.pk)


class LotView(View):
    serializer_class = LotSerializer
    queryset = Lot.objects.none()
    lookup_url_kwarg = "lot"
    readers, writers = STAFF, EDITORS

    def get_queryset(self) -> QuerySet[Lot]:
        return self.grant.visible_lots()


class Lots(LotView, generics.ListCreateAPIView):
    """The lots that you have access to."""

    def perform_create(self, serializer: serializers.BaseSerializer) -> None:
        if not self.grant.all_lots:
            raise PermissionDenied("Your access is limited to given lots, so you cannot add one.")
        self.lot_id = serializer.save().pk


class OneLot(LotView, generics.RetrieveUpdateDestroyAPIView):
    """One lot. Only an admin can delete it, and its history goes with it."""

    deleters = ADMINS

    def perform_update(self, serializer: serializers.BaseSerializer) -> None:
        before = serializer.instance
        lot = serializer.save()
        if any(getattr(lot, name) != getattr(before, name) for name in STANDARD_SIZE):
            maps.republish(lot, str(self.grant))

    def perform_destroy(self, instance: Lot) -> None:
        with transaction.atomic():
            # Locked, or a worker adds rows to it as they are deleted.
            Lot.objects.select_for_update().get(pk=instance.pk).delete()
        self.lot_id = None


urlpatterns = [path("lots/", Lots.as_view()), path("lots/<int:lot>/", OneLot.as_view())]
