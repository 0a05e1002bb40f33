"""Giving advice, and ending it. Every function here takes a lot that is locked."""

from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from parking import rows
from parking.driver.survey import Survey, note_held, survey_of
from parking.models import Lot, SpaceState
from parking.models.holds import Hold
from vision.choice import choose
from vision.errors import BadInput
from vision.fit import Vehicle
from vision.reasons import gettext_noop

Outcome = Hold.Outcome
LONGEST_HOLD = timedelta(minutes=30)
CARRIED = (
    *("ticket", "key", "source", "visitor", "entrance_id", "access_point_id"),
    *("length_m", "width_m", "needs", "size_assumed"),
)


def open_holds(lot: Lot) -> QuerySet[Hold]:
    return Hold.objects.filter(lot=lot, outcome=Outcome.OPEN)


def latest(lot: Lot, ticket: str) -> Hold | None:
    """What a driver was last told."""
    return Hold.objects.filter(lot=lot, ticket=ticket).order_by("id").last()


def repeated(lot: Lot, key: str) -> Hold | None:
    """The answer that a request with this key has had, for as long as a hold lasts."""
    if not key:
        return None
    now = timezone.now()
    recent = Hold.objects.filter(lot=lot, created_at__gt=now - LONGEST_HOLD, expires_at__gt=now)
    return recent.filter(key=key).order_by("id").last()


def advise(
    lot: Lot,
    vehicle: Vehicle,
    *,
    entrance: int | None = None,
    access_point: int | None = None,
    key: str = "",
    **details: object,
) -> Hold:
    """Choose a space and hold it. When nothing fits, the hold has no space and says why."""
    if earlier := repeated(lot, key):
        if earlier.vehicle != vehicle:
            raise BadInput("This idempotency key was just used for another vehicle.")
        return earlier
    survey = survey_of(lot)
    survey.site.check(entrance, access_point)
    hold = Hold(
        lot=lot,
        key=key,
        entrance_id=entrance or min(survey.site.entrances, default=None),
        access_point_id=access_point,
        length_m=vehicle.length_m,
        width_m=vehicle.width_m,
        needs=sorted(vehicle.needs),
        **details,
    )
    return _offer(lot, survey, hold, [])


def send_on(lot: Lot, hold: Hold, outcome: str = Outcome.TAKEN) -> Hold:
    """End a hold, and offer its driver a space that they have not turned down."""
    end(lot, hold, outcome)
    return _offer(lot, survey_of(lot), _successor(lot, hold), _declined(hold))


def another(lot: Lot, hold: Hold) -> Hold:
    """At the driver's own request. They keep their space if there is no other."""
    if hold.outcome in (Outcome.FOLLOWED, Outcome.ELSEWHERE):
        # So the vehicle that was put down to this driver is somebody else's.
        return send_on(lot, hold)
    if hold.outcome != Outcome.OPEN:
        return _offer(lot, survey_of(lot), _successor(lot, hold), [])
    trial = _successor(lot, hold)
    if _choose(survey_of(lot), trial, _declined(hold)) is None:
        hold.reason = [(gettext_noop("No other free space fits."), {})]
        return hold
    return send_on(lot, hold, Outcome.DECLINED)


def end(
    lot: Lot, hold: Hold, outcome: str, at: datetime | None = None, parked_in: int | None = None
) -> None:
    """Also corrects the outcome of a hold that has ended."""
    if hold.outcome == Outcome.OPEN:
        _announce(lot, hold)
    hold.outcome, hold.ended_at, hold.parked_in_id = outcome, at or timezone.now(), parked_in
    hold.save(update_fields=["outcome", "ended_at", "parked_in"])


def park(lot: Lot, hold: Hold, space: int, at: datetime | None = None) -> None:
    """A driver who is slow to pull in may be sent on, and has still followed the advice."""
    advised = (
        space == hold.space_id or Hold.objects.filter(ticket=hold.ticket, space=space).exists()
    )
    outcome = Outcome.FOLLOWED if advised else Outcome.ELSEWHERE
    end(lot, hold, outcome if hold.space_id else Outcome.REFUSED, at, space)


def expire(lot: Lot, now: datetime) -> list[int | None]:
    """Returns the spaces that are still held."""
    held = []
    for hold in open_holds(lot):
        if hold.expires_at <= now:
            end(lot, hold, Outcome.EXPIRED, hold.expires_at)
        else:
            lot.wake_at(hold.expires_at)
            held.append(hold.space_id)
    return held


def _successor(lot: Lot, hold: Hold) -> Hold:
    return Hold(lot=lot, **{name: getattr(hold, name) for name in CARRIED})


def _declined(hold: Hold) -> list:
    declined = Hold.objects.filter(ticket=hold.ticket, outcome=Outcome.DECLINED)
    return list(declined.values_list("space", flat=True))


def _choose(survey: Survey, hold: Hold, unwanted: list) -> int | None:
    """Fill in the hold's space, distances and reason, and return the space's place in the site."""
    site = survey.site
    routes, walks = site.routes.get(hold.entrance_id), site.walks_m.get(hold.access_point_id)
    best, hold.reason = choose(
        survey.stock,
        site.labels,
        hold.vehicle,
        site.guidance.weights,
        0 if walks is None else walks,
        routes.drive_m if routes else 0,
        [site.index[space] for space in unwanted if space in site.index],
    )
    if hold.size_assumed:
        text = gettext_noop("The vehicle could not be measured, so it is taken to be large.")
        hold.reason.append((text, {}))
    if best is None:
        return None
    hold.space_id = site.ids[best]
    hold.drive_m = round(float(routes.drive_m[best]), 1) if routes else None
    if walks is not None:
        hold.walk_m = round(float(walks[best]), 1)
        text = gettext_noop("It is a walk of {walk} m.")
        hold.reason.insert(1, (text, {"walk": round(hold.walk_m)}))
    return best


def _offer(lot: Lot, survey: Survey, hold: Hold, unwanted: list) -> Hold:
    best = _choose(survey, hold, unwanted)
    hold.created_at = timezone.now()
    hold.expires_at = hold.created_at + timedelta(seconds=survey.site.guidance.hold_s)
    if best is None:
        hold.outcome, hold.ended_at = Outcome.REFUSED, hold.created_at
    else:
        lot.wake_at(hold.expires_at)
        _announce(lot, hold)
        note_held(lot, survey, best)
    rows.insert(hold)
    return hold


def _announce(lot: Lot, hold: Hold) -> None:
    """Whoever follows the lot by its version will now fetch this space."""
    lot.version += 1
    rows.update(SpaceState, "space_id = %s", hold.space_id, version=lot.version)
