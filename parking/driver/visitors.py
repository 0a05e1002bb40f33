"""Limits on drivers who have no account. They are counted in the database, with the lot locked."""

import math
from datetime import timedelta
from ipaddress import ip_address, ip_network

from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.translation import gettext as _
from rest_framework.exceptions import PermissionDenied, Throttled

from parking.driver.counts import free_counts
from parking.driver.holds import open_holds
from parking.models import Lot
from parking.models.holds import Guidance, Hold
from vision.fit import Vehicle

HOLDS_AT_ONCE = 2
HOLDS_AN_HOUR = 15
ASKS_AN_HOUR = 60
"""Refusals too are stored, and counted in the reports."""


def visitor_at(address: str) -> str:
    """The same for one IPv4 address or one IPv6 network, and different the next day."""
    return _hashed(address, str(timezone.now().date()))


def own_key(address: str, key: str) -> str:
    """Guessing an idempotency key must not yield somebody else's ticket."""
    return key and _hashed(address, f"key {key}")


def _hashed(address: str, text: str) -> str:
    if ":" in address and not getattr(ip_address(address), "ipv4_mapped", None):
        address = str(ip_network((address, 64), strict=False))
    return salted_hmac("visitor", f"{address} {text}").hexdigest()[:32]


def check_permit(guidance: Guidance, vehicle: Vehicle, code: str) -> None:
    wanted = guidance.permit_code.casefold()
    valid = wanted and constant_time_compare(code.casefold(), wanted)
    if vehicle.needs & guidance.permit_needs and not valid:
        raise PermissionDenied(_("That kind of space needs a valid permit code."))


def check_limits(lot: Lot, guidance: Guidance, visitor: str, swapping: Hold | None = None) -> None:
    hour = lot.holds.filter(created_at__gt=timezone.now() - timedelta(hours=1), visitor=visitor)
    if hour.exclude(space=None).count() >= HOLDS_AN_HOUR or hour.count() >= ASKS_AN_HOUR:
        raise Throttled(detail=_("You have asked for too many spaces. Try again later."))
    if swapping and swapping.outcome == Hold.Outcome.OPEN:
        return
    phones = list(open_holds(lot).filter(source=Hold.Source.PHONE).values_list("visitor"))
    if phones.count((visitor,)) >= HOLDS_AT_ONCE:
        raise Throttled(detail=_("You already hold spaces here. Use one, or give it up."))
    free = sum(tally.free for tally in free_counts(lot)) + len(phones)
    if len(phones) >= math.ceil(max(free, 1) * guidance.phone_holds / 100):
        raise Throttled(detail=_("No more spaces can be held by phone now. Follow the signs."))
