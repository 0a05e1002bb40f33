"""What the sign and the phone page call, with no account and no sight of other drivers."""

from dataclasses import asdict
from datetime import timedelta
from typing import Any

from django.http import Http404, HttpRequest
from django.http.response import HttpResponseBase
from django.urls import path
from django.utils import timezone, translation
from django.utils.cache import add_never_cache_headers
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import get_object_or_404
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.throttling import SimpleRateThrottle

from parking import state
from parking.api.access import ANYONE, View
from parking.api.driver.advice import (
    IDEMPOTENCY_KEY,
    AdviceSerializer,
    NamedSpaceSerializer,
    RouteSerializer,
    VehicleSerializer,
    asked,
)
from parking.api.spaces import PlanSerializer
from parking.driver import holds, visitors
from parking.driver.answers import advice_document, route_document, space_document
from parking.driver.counts import free_counts
from parking.driver.survey import site_of
from parking.models import Lot
from parking.models.holds import Hold
from parking.plan import plan_document
from vision.errors import BadInput

ON_SIGN = timedelta(seconds=20)


class Writes(SimpleRateThrottle):
    """Slows the guessing of permit codes. The limits on holds are in `parking.driver.visitors`."""

    rate = "30/min"

    def get_cache_key(self, request: Request, view: Any) -> str | None:
        if request.method in SAFE_METHODS:
            return None
        return "".join(["driver", *view.kwargs.values(), view.visitor])[:200]


class PublicView(View):
    authentication_classes = ()
    throttle_classes = (Writes,)
    readers = writers = ANYONE
    audited = False

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        with translation.override(translation.get_language_from_request(request)):
            response = super().dispatch(request, *args, **kwargs)
        add_never_cache_headers(response)
        return response

    @property
    def visitor(self) -> str:
        return visitors.visitor_at(self.request.META["REMOTE_ADDR"])

    def lot(self) -> Lot:
        return state.current(get_object_or_404(Lot, public_key=self.kwargs["key"]))


class PublicPlan(PublicView):
    serializer_class = PlanSerializer

    def get(self, request: Request, key: str) -> Response:
        """The lot's plan, without the states of its spaces."""
        return Response(plan_document(self.lot()))


class SignQuery(serializers.Serializer):
    entrance = serializers.IntegerField(required=False, min_value=1, max_value=2**53)
    since = serializers.IntegerField(required=False, help_text="The `version` that you have.")


class DirectionSerializer(serializers.Serializer):
    space = NamedSpaceSerializer(allow_null=True)
    route = RouteSerializer(allow_null=True)
    age_s = serializers.FloatField()


class SignSerializer(serializers.Serializer):
    version = serializers.IntegerField()
    plan_version = serializers.IntegerField()
    counts = serializers.ListField(
        child=serializers.DictField(), allow_null=True, help_text="Null when they are unchanged."
    )
    directions = DirectionSerializer(
        many=True, help_text="For the last two vehicles, newest first."
    )


class Sign(PublicView):
    @extend_schema(parameters=[SignQuery], responses=SignSerializer)
    def get(self, request: Request, key: str) -> Response:
        """Free counts by zone and kind, and where the vehicles at an entrance are to go."""
        query = self.query(SignQuery)
        lot, now = self.lot(), timezone.now()
        site = site_of(lot)
        recent = lot.holds.filter(
            created_at__gt=now - ON_SIGN, outcome__in=(Hold.Outcome.OPEN, Hold.Outcome.REFUSED)
        ).exclude(source=Hold.Source.PHONE)
        if "entrance" in query:
            recent = recent.filter(entrance=query["entrance"])
        unchanged = query.get("since") == lot.version
        return Response(
            {
                "version": lot.version,
                "plan_version": lot.plan_version,
                "counts": None if unchanged else [asdict(tally) for tally in free_counts(lot)],
                "directions": [
                    {
                        "space": space_document(site, hold.space_id),
                        "route": route_document(site, hold),
                        "age_s": round((now - hold.created_at).total_seconds(), 1),
                    }
                    for hold in recent.order_by("-created_at", "-id")[:2]
                ],
            }
        )


class VisitorVehicleSerializer(VehicleSerializer):
    permit_code = serializers.CharField(default="", allow_blank=True)


class VisitorRecommendations(PublicView):
    serializer_class = VisitorVehicleSerializer

    @extend_schema(parameters=[IDEMPOTENCY_KEY], responses=AdviceSerializer)
    def post(self, request: Request, key: str) -> Response:
        """Hold a space without an account. Past the limits on visitors, the answer is 429."""
        found, visitor = self.lot(), self.visitor
        vehicle, details = asked(self)
        guidance = site_of(found).guidance
        visitors.check_permit(guidance, vehicle, details.pop("permit_code"))
        details["key"] = visitors.own_key(request.META["REMOTE_ADDR"], details["key"])
        with state.locked(found.pk) as lot:
            if not holds.repeated(lot, details["key"]):
                visitors.check_limits(lot, guidance, visitor)
            hold = holds.advise(lot, vehicle, source=Hold.Source.PHONE, visitor=visitor, **details)
        return Response(advice_document(site_of(lot), hold))


class TicketView(PublicView):
    def lot(self) -> Lot:
        lots = Lot.objects.filter(holds__ticket=self.kwargs["ticket"]).distinct()
        return state.current(get_object_or_404(lots))

    def hold(self, lot: Lot) -> Hold:
        if hold := holds.latest(lot, self.kwargs["ticket"]):
            return hold
        raise Http404

    def recent_hold(self, lot: Lot) -> Hold:
        hold = self.hold(lot)
        if hold.created_at < timezone.now() - 2 * holds.LONGEST_HOLD:
            raise BadInput(_("This visit is over. Start again."))
        return hold


class Ticket(TicketView):
    serializer_class = AdviceSerializer

    def get(self, request: Request, ticket: str) -> Response:
        """What this driver was last told, and where the vehicle is parked."""
        lot = self.lot()
        return Response(advice_document(site_of(lot), self.hold(lot)))

    def delete(self, request: Request, ticket: str) -> Response:
        """Give the space up."""
        with state.locked(self.lot().pk) as lot:
            if (hold := self.hold(lot)).outcome == Hold.Outcome.OPEN:
                holds.end(lot, hold, Hold.Outcome.CANCELLED)
        return Response(status=204)


class Another(TicketView):
    @extend_schema(request=None, responses=AdviceSerializer)
    def post(self, request: Request, ticket: str) -> Response:
        """Ask for another space, also when the vehicle that parked in yours is not you."""
        with state.locked(self.lot().pk) as lot:
            hold = self.recent_hold(lot)
            if hold.visitor:
                visitors.check_limits(lot, site_of(lot).guidance, hold.visitor, swapping=hold)
            hold = holds.another(lot, hold)
        return Response(advice_document(site_of(lot), hold))


class ParkedSerializer(serializers.Serializer):
    space = serializers.IntegerField()


class Parked(TicketView):
    serializer_class = ParkedSerializer

    @extend_schema(responses=AdviceSerializer)
    def post(self, request: Request, ticket: str) -> Response:
        """Say where the vehicle is parked. It ends the hold, and changes no space's state."""
        found, space = self.lot(), self.validated()["space"]
        with state.locked(found.pk) as lot:
            if space not in site_of(lot).index:
                raise BadInput(_("This lot has no such space."))
            holds.park(lot, hold := self.recent_hold(lot), space)
        return Response(advice_document(site_of(lot), hold))


urlpatterns = [
    path("public/<slug:key>/plan/", PublicPlan.as_view()),
    path("public/<slug:key>/sign/", Sign.as_view()),
    path("public/<slug:key>/recommendations/", VisitorRecommendations.as_view()),
    path("tickets/<slug:ticket>/", Ticket.as_view()),
    path("tickets/<slug:ticket>/another/", Another.as_view()),
    path("tickets/<slug:ticket>/parked/", Parked.as_view()),
]
