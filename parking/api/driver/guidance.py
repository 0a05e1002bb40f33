"""How a lot chooses, and who is entitled to what."""

from django.urls import path
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from parking import state
from parking.api.access import EDITORS, View
from parking.models.holds import Guidance


class GuidanceSerializer(serializers.ModelSerializer):
    class Meta:
        model = Guidance
        exclude = ("lot",)
        extra_kwargs = {"permit_code": {"min_length": 6}}


class LotGuidance(View):
    serializer_class = GuidanceSerializer
    readers = writers = EDITORS

    def get(self, request: Request, lot: int) -> Response:
        """The weights of choice, the length of a hold, and the limits on phones."""
        return Response(self.get_serializer(Guidance.of(self.lot())).data)

    def patch(self, request: Request, lot: int) -> Response:
        """Change some of them. The next recommendation uses them."""
        found, changes = self.lot(), self.validated(partial=True)
        with state.locked(found.pk) as locked:
            guidance, _ = Guidance.objects.update_or_create(lot=locked, defaults=changes)
            locked.replan()  # Every process keeps these settings with the plan.
        return Response(self.get_serializer(guidance).data)


urlpatterns = [path("lots/<int:lot>/guidance/", LotGuidance.as_view())]
