"""Long work that survives its worker: claiming a job's row, and recording how it ended."""

import logging
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

from django.core.exceptions import ObjectDoesNotExist
from django.db.models import QuerySet
from django.utils import timezone

from parking.models.learning import Fit
from parking.models.maps import Job, MappingJob
from parking.models.sensors import NEVER
from vision.errors import BadInput

LEASE = timedelta(minutes=2)
MOST_ATTEMPTS = 3

log = logging.getLogger(__name__)

Claim = QuerySet[Any]
"""The job's row, for as long as this attempt is the latest. A late result updates nothing."""


def unclaimed(jobs: QuerySet[Any], now: datetime) -> QuerySet[Any]:
    return jobs.filter(status="waiting", claimed_at__lt=now - LEASE)


def release_claims() -> None:
    """For the only worker, as it starts: whatever is claimed was cut short."""
    for model in (MappingJob, Fit):
        model.objects.filter(status="waiting").update(claimed_at=NEVER)


def report(claim: Claim, progress: float) -> None:
    claim.update(progress=progress, claimed_at=timezone.now())


def attempt(job: Job, work: Callable[[Any, Claim], None]) -> None:
    """`work` stores its own result. A failure is stored here."""
    this = type(job)._default_manager.filter(pk=job.pk)
    # Zero rows: another worker got there first.
    if not this.filter(attempt=job.attempt).update(
        attempt=job.attempt + 1, claimed_at=timezone.now()
    ):
        return
    claim: Claim = this.filter(attempt=job.attempt + 1)
    try:
        if job.attempt >= MOST_ATTEMPTS:
            raise BadInput("The worker stopped each time that it tried this.")
        work(job, claim)
    except BadInput as error:
        claim.update(status="failed", error=str(error))
    except ObjectDoesNotExist:
        pass  # what it worked on was deleted, and the job went with it
    except Exception:
        log.exception("%s failed", job)
        claim.update(status="failed", error="It failed; see the server's log.")
