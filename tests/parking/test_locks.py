"""Locks that meet in two connections. Only PostgreSQL has any that could deadlock."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction

from parking import state
from parking.models import Lot


@pytest.mark.postgresql_only
def test_a_locked_lot_can_be_referred_to(transactional_db):
    """A roll-up adds rows to a lot while it holds a lock for which the lot's holder may wait."""
    lot = Lot.objects.create(name="North")

    def add_zone():
        with transaction.atomic():
            lot.zones.create(name="Roof")
        connection.close()

    with ThreadPoolExecutor(1) as pool, state.locked(lot.pk):
        pool.submit(add_zone).result(timeout=10)
    assert lot.zones.count() == 1
