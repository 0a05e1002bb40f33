"""Turning a call that changed something into a line of the audit log."""

import re
from collections.abc import Mapping
from typing import Any

from django.core.exceptions import SuspiciousOperation
from rest_framework.exceptions import APIException
from rest_framework.request import Request
from rest_framework.views import APIView

from parking.models.audit import AuditEntry

SECRET = re.compile("likeness|password|permit_code|secret|token|url")
VERBS = {"POST": "Add", "PUT": "Change", "PATCH": "Change", "DELETE": "Delete"}
MOST_VALUES = 20


def log_change(view: APIView, request: Request, lot_id: int | None) -> None:
    sent = _body(request)
    values = {name[:40]: _shown(name, sent[name]) for name in list(sent)[:MOST_VALUES]}
    AuditEntry.objects.create(
        who=str(request.user),
        lot_id=lot_id,
        action=_action(view, request.method or "")[:100],
        path=request.path[:200],
        values={name: value for name, value in values.items() if name.isidentifier()},
    )


def _body(request: Request) -> Mapping:
    """A call that takes no body succeeds with any, so this may be the first time it is read."""
    try:
        return request.data if isinstance(request.data, Mapping) else {}
    except (APIException, RecursionError, SuspiciousOperation):
        return {}


def _action(view: APIView, method: str) -> str:
    """The first sentence of what the API reference says of the call."""
    if described := getattr(view, method.lower()).__doc__:
        return re.split(r"[.:;,](?:\s|$)", " ".join(described.split()))[0]
    model = view.get_serializer_class().Meta.model  # type: ignore[attr-defined]
    return f"{VERBS[method]} {model._meta.verbose_name}"


def _shown(name: str, value: Any) -> str:
    if SECRET.search(name.lower()):
        return "(hidden)"
    if isinstance(value, list) and len(value) <= 5 and all(isinstance(v, int | str) for v in value):
        value = ", ".join(map(str, value))
    if isinstance(value, list | dict):
        return f"({len(value)} items)"
    return "".join(filter(str.isprintable, str(value)[:100]))
